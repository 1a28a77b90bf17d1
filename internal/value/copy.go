package value

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/batch"
)

// Clone returns a deep copy of the rows. What they share with each other they still share.
func Clone(rows batch.Batch) batch.Batch {
	clone := rows.Clone()
	if rows.Type.Mutable {
		new(copier).whole(shapeOf(rows.Type.Go, stored), clone.Base, clone.Len)
	}
	return clone
}

// Own makes each row a deep copy of itself, for a function to update. It fails if that would update an object which
// can only be shared.
func Own(rows batch.Batch) (err error) {
	if !rows.Type.Mutable {
		return nil
	}
	c := copier{sealed: func(t reflect.Type) {
		err = fmt.Errorf("a total cannot hold a %v, since there is no safe way to copy one; "+
			"keep its data in a type of your own, or give it MarshalBinary and UnmarshalBinary", t)
	}}
	for s, i := shapeOf(rows.Type.Go, stored), 0; i < rows.Len; i++ {
		c.whole(s, rows.At(i), 1)
	}
	return err
}

// Captures copies the variables that a function captures. What they share with each other they still share.
type Captures struct {
	// Kept is told of each value that is not copied, and may replace it.
	Kept func(t reflect.Type, at unsafe.Pointer)
	// Boxed is told of the type of each value in an interface.
	Boxed func(t reflect.Type)
	// Range iterates over a map that another goroutine may be writing.
	Range func(t reflect.Type, m, key, elem unsafe.Pointer) (next func() bool)

	copier copier
}

// Detach makes the value at an address refer to copies of the data that it refers to. Kept may call it.
func (c *Captures) Detach(t reflect.Type, at unsafe.Pointer) {
	c.copier.captures = c
	c.copier.value(shapeOf(t, captured), at, 0)
	c.copier.finish()
}

// Variable returns the address of a copy of a variable, or the same address if the variable is shared.
func (c *Captures) Variable(t reflect.Type, address unsafe.Pointer) unsafe.Pointer {
	if SharedByCapture(t) {
		c.Kept(reflect.PointerTo(t), unsafe.Pointer(&address))
		return address
	}
	c.copier.captures = c
	c.copier.pointer(&shape{kind: pointer, elem: shapeOf(t, captured), anchors: anchorsOf(t)}, &address, 0)
	c.copier.finish()
	return address
}

// copier makes values refer to copies of what they refer to.
type copier struct {
	copies   memo
	later    backlog
	bytes    int // How much it has allocated.
	captures *Captures
	sealed   func(reflect.Type)
	twins    *twins
	// returning says that the values come from a function, and will not be written again.
	returning bool
}

// whole copies n values that are to share nothing with those copied before.
func (c *copier) whole(s *shape, p unsafe.Pointer, n int) {
	c.content(s, p, n, 0)
	c.finish()
	c.copies.reset()
}

func (c *copier) finish() {
	if len(c.later) > 0 {
		c.later.drain(func(s *shape, p unsafe.Pointer) { c.value(s, p, 0) })
	}
}

func (c *copier) visits(s *shape) bool { return s.deep || c.sealed != nil && s.kind > text }

func (c *copier) value(s *shape, p unsafe.Pointer, depth int) {
	switch s.kind {
	case flat, text:
	case slice:
		c.slice(s, (*batch.Header)(p), depth)
	case array:
		for i := 0; i < s.length && c.visits(s.elem); i++ {
			c.value(s.elem, unsafe.Add(p, i*int(s.elem.size)), depth)
		}
	case record:
		for _, f := range s.fields {
			if c.visits(f.shape) {
				c.value(f.shape, unsafe.Add(p, f.offset), depth)
			}
		}
	case pointer:
		c.pointer(s, (*unsafe.Pointer)(p), depth)
	case mapping:
		c.mapping(s, (*unsafe.Pointer)(p), depth)
	case boxed:
		c.boxed(s, p, depth)
	case coded:
		if !s.value(p).IsZero() {
			c.recode(s, p)
		}
	case opaque:
		c.kept(s, p)
	}
}

// content copies what n values in new memory refer to: now, or when the stack is less deep.
func (c *copier) content(s *shape, p unsafe.Pointer, n, depth int) {
	for i := 0; i < n && c.visits(s); i++ {
		if at := unsafe.Add(p, i*int(s.size)); !c.later.takes(s, at, depth) {
			c.value(s, at, depth+1)
		}
	}
}

func (c *copier) kept(s *shape, p unsafe.Pointer) {
	switch {
	case c.captures != nil:
		c.captures.Kept(s.typ, p)
	case c.sealed != nil && s.typ.Kind() == reflect.Pointer && *(*unsafe.Pointer)(p) != nil && RuleOf(s.typ.Elem()).Class == Sealed:
		c.sealed(s.typ)
	}
}

func (c *copier) recode(s *shape, p unsafe.Pointer) {
	data, err := s.marshal(p)
	if c.bytes += len(data); err == nil {
		err = s.unmarshal(p, data)
	}
	if err != nil {
		panic(fmt.Errorf("a %v cannot be copied through its own encoding: %w", s.typ, err))
	}
}

func (c *copier) slice(s *shape, h *batch.Header, depth int) {
	if h.Cap = h.Len; h.Len == 0 || s.elem.size == 0 {
		return
	}
	r, size := reference{h.Base, s.typ, h.Len}, h.Len*int(s.elem.size)
	tracked := s.tracks(h.Len, depth)
	if tracked {
		if known := c.copies.find(r); known != nil {
			h.Base = known
			return
		}
	}
	twinned := tracked && c.twins != nil && s.elem.kind == flat
	if twinned && c.returning {
		if same := c.twins.find(h.Base, size); same != nil {
			h.Base = same
			return
		}
	}
	h.Base, c.bytes = batch.Batch{Type: s.rows, Base: h.Base, Len: h.Len}.Clone().Base, c.bytes+size
	if tracked {
		c.copies.add(r, h.Base)
	}
	if twinned && c.returning {
		c.twins.add(r.to, h.Base, size)
	} else if twinned {
		c.twins.add(h.Base, r.to, size)
	}
	c.content(s.elem, h.Base, h.Len, depth)
}

func (c *copier) pointer(s *shape, word *unsafe.Pointer, depth int) {
	old := *word
	if old == nil {
		return
	}
	if *word = c.copies.find(s.target(old)); *word != nil {
		return
	}
	made := reflect.New(s.elem.typ)
	made.Elem().Set(s.elem.value(old))
	*word, c.bytes = made.UnsafePointer(), c.bytes+int(s.elem.size)
	c.copies.add(s.target(old), *word)
	for _, a := range s.anchors {
		c.copies.add(a.within(old), unsafe.Add(*word, a.offset))
	}
	c.content(s.elem, *word, 1, depth)
}

func (c *copier) mapping(s *shape, word *unsafe.Pointer, depth int) {
	old := *word
	if old == nil {
		return
	}
	if *word = c.copies.find(s.target(old)); *word != nil {
		return
	}
	from := s.value(unsafe.Pointer(&old))
	to := reflect.MakeMapWithSize(s.typ, from.Len())
	*word, c.bytes = to.UnsafePointer(), c.bytes+from.Len()*int(s.key.size+s.elem.size)
	c.copies.add(s.target(old), *word)
	put := func(key, elem unsafe.Pointer) {
		c.value(s.key, key, depth+1)
		c.value(s.elem, elem, depth+1)
		to.SetMapIndex(s.key.value(key), s.elem.value(elem))
	}
	if c.captures == nil {
		s.entries(unsafe.Pointer(&old), put)
		return
	}
	key, elem := reflect.New(s.key.typ).UnsafePointer(), reflect.New(s.elem.typ).UnsafePointer()
	for next := c.captures.Range(s.typ, old, key, elem); next(); {
		put(key, elem)
	}
}

// boxed keeps the word that describes the value's type, and replaces the other.
func (c *copier) boxed(s *shape, p unsafe.Pointer, depth int) {
	held := s.value(p).Elem()
	if !held.IsValid() {
		return
	}
	if c.captures != nil {
		c.captures.Boxed(held.Type())
	}
	inner, word := shapeOf(held.Type(), s.purpose), &(*goruntime.Iface)(p).Data
	switch {
	case !c.visits(inner):
	case goruntime.Direct(inner.typ):
		c.value(inner, unsafe.Pointer(word), depth+1)
	default:
		made := reflect.New(inner.typ)
		made.Elem().Set(held)
		*word, c.bytes = made.UnsafePointer(), c.bytes+int(inner.size)
		c.content(inner, *word, 1, depth)
	}
}
