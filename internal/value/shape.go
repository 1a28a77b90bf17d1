package value

import (
	"cmp"
	"hash/maphash"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

type kind uint8

const (
	flat kind = iota
	text
	slice
	array
	record
	pointer
	mapping
	boxed
	coded  // Turned into bytes by its own methods.
	opaque // Assigned as it is.
)

// purpose is what a value is walked for. Each reads the same rule.
type purpose uint8

const (
	stored   purpose = iota // As a row, a zero or a broadcast.
	lent                    // To or from a function, which needs no copy of a shared row.
	captured                // By a function, which shares what is guarded.
	exported                // To another process.
	purposes
)

// maxDepth bounds the recursion of a walk.
const maxDepth = 10_000

// shape is a type prepared for walking.
type shape struct {
	kind    kind
	purpose purpose
	// deep says that a copy takes more than an assignment.
	deep      bool
	typ       reflect.Type
	size      uintptr
	length    int
	key, elem *shape
	rows      *batch.Type // The elements of a slice.
	fields    []field
	coding    *coding
	// anchors are the parts of what a pointer points to that may be pointed to in turn, as the root of a list is.
	anchors []anchor
}

type field struct {
	*shape
	offset uintptr
}

type anchor struct {
	typ    reflect.Type
	offset uintptr
}

var shapes [purposes]sync.Map

func shapeOf(t reflect.Type, p purpose) *shape {
	known, ok := shapes[p].Load(t)
	if !ok {
		known, _ = shapes[p].LoadOrStore(t, builder{map[reflect.Type]*shape{}, p}.build(t))
	}
	return known.(*shape)
}

type builder struct {
	begun   map[reflect.Type]*shape
	purpose purpose
}

// kept returns the shape of a value that is not looked into. Whoever copies captures is told of each.
func (b builder) kept(t reflect.Type) *shape {
	return &shape{kind: opaque, purpose: b.purpose, deep: b.purpose == captured, typ: t, size: t.Size()}
}

func (b builder) build(t reflect.Type) *shape {
	if s := b.begun[t]; s != nil {
		return s
	}
	s := b.kept(t)
	b.begun[t] = s
	switch k := t.Kind(); {
	case b.keeps(t):
	case batch.TypeOf(t).Flat && (b.purpose != exported || !holds(t, seedType)) && (b.purpose != captured || lockClass(t) == Data):
		s.kind, s.deep = flat, false
	case k == reflect.String:
		s.kind, s.deep = text, false
	case k == reflect.Slice:
		s.kind, s.deep, s.rows = slice, true, batch.TypeOf(t.Elem())
		s.elem = b.build(t.Elem())
	case k == reflect.Array:
		s.kind, s.deep, s.length = array, true, t.Len()
		s.elem = b.build(t.Elem())
		s.deep = s.elem.deep
	case k == reflect.Pointer:
		s.kind, s.deep, s.anchors = pointer, true, anchorsOf(t.Elem())
		s.elem = b.build(t.Elem())
	case k == reflect.Map:
		s.kind, s.deep = mapping, true
		s.key, s.elem = b.build(t.Key()), b.build(t.Elem())
	case k == reflect.Interface:
		s.kind, s.deep = boxed, true
	case k == reflect.Struct:
		b.structure(s, RuleOf(t))
	}
	return s
}

var seedType = reflect.TypeFor[maphash.Seed]()

// keeps reports whether a value of type t is shared, or for another process needs a stand-in.
func (b builder) keeps(t reflect.Type) bool {
	switch {
	case t == errorType, b.purpose == lent && t.Kind() != reflect.Interface && t.Implements(reflect.TypeFor[sharedRow]()):
		return true
	case t.Kind() == reflect.Pointer:
		return !b.follows(t.Elem())
	case b.purpose == exported:
		return t == batchType || t == seedType
	case b.purpose == captured && t.Kind() == reflect.Slice:
		return SharedByCapture(t.Elem())
	}
	return b.purpose == captured && IsOpaque(t) && RuleOf(t).Class == Guarded
}

// follows reports whether what a pointer points to is walked.
func (b builder) follows(t reflect.Type) bool {
	switch r := RuleOf(t); b.purpose {
	case exported:
		return r.Class != Live && !IsShared(t) && t != locationType
	case captured:
		return r.Copied() && r.Class != Guarded && t.Size() > 0
	default:
		return r.Copied() && t.Size() > 0
	}
}

func (b builder) structure(s *shape, r Rule) {
	closed := r.closed && (b.purpose != exported || !r.Rebuildable())
	switch {
	case r.Class == Live:
		return
	case r.Class == Coded, closed && b.purpose == exported:
		if s.coding = codingOf(s.typ, allCodings); s.coding != nil {
			s.kind, s.deep = coded, true
			return
		}
	}
	if closed && !slices.ContainsFunc(slices.Collect(s.typ.Fields()), reflect.StructField.IsExported) {
		return
	}
	s.kind, s.deep = record, true // Until it is known, as it is not for a field that leads back here.
	deep := false
	for f := range s.typ.Fields() {
		if b.purpose == exported && f.Tag.Get("ship") == "-" {
			continue
		}
		part := b.kept(f.Type)
		if !closed || f.IsExported() || isPlain(f.Type, map[reflect.Type]bool{}) {
			part = b.build(f.Type)
		}
		s.fields, deep = append(s.fields, field{part, f.Offset}), deep || part.deep
	}
	s.deep = deep
	// An object must be met before a pointer into it is.
	slices.SortStableFunc(s.fields, func(f, g field) int { return cmp.Compare(len(g.anchors), len(f.anchors)) })
}

// holds reports whether a t has a part of the given type within its own bytes.
func holds(t, part reflect.Type) bool {
	return t == part || (t.Kind() == reflect.Struct || t.Kind() == reflect.Array) &&
		slices.ContainsFunc(partsOf(t), func(t reflect.Type) bool { return holds(t, part) })
}

// anchorsOf returns the structs within a t to which what it leads to has pointers.
func anchorsOf(t reflect.Type) (anchors []anchor) {
	reached := map[reflect.Type]bool{}
	for todo := []reflect.Type{t}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; !reached[next] && (next.Kind() != reflect.Pointer || RuleOf(next.Elem()).Copied()) {
			reached[next], todo = true, append(todo, partsOf(next)...)
		}
	}
	var search func(t reflect.Type, offset uintptr)
	search = func(t reflect.Type, offset uintptr) {
		for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
			f := t.Field(i)
			if f.Type.Kind() == reflect.Struct && f.Type.Size() > 0 && reached[reflect.PointerTo(f.Type)] {
				anchors = append(anchors, anchor{f.Type, offset + f.Offset})
			}
			search(f.Type, offset+f.Offset)
		}
	}
	search(t, 0)
	return anchors
}

// reference identifies what a pointer, a map, a slice or a string refers to.
type reference struct {
	to     unsafe.Pointer
	as     reflect.Type
	length int
}

func textReference(s *shape, v string) reference {
	return reference{unsafe.Pointer(unsafe.StringData(v)), s.typ, len(v)}
}

// target identifies what a pointer or a map of this shape refers to.
func (s *shape) target(to unsafe.Pointer) reference {
	if s.kind == pointer {
		return reference{to: to, as: s.elem.typ, length: -1}
	}
	return reference{to: to, as: s.typ}
}

func (a anchor) within(object unsafe.Pointer) reference {
	return reference{to: unsafe.Add(object, a.offset), as: a.typ, length: -1}
}

// sharedBytes is the size from which a string or a slice that occurs twice stays one. Remembering each smaller one
// would cost more than sometimes having two.
const sharedBytes = 512

// tracks reports whether a slice of n elements is remembered. One that lies deep may be part of a cycle.
func (s *shape) tracks(n, depth int) bool {
	return n*int(s.elem.size) >= sharedBytes || n > 0 && depth > 4 && s.elem.kind != flat
}

func (s *shape) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(s.typ, p).Elem() }

// entries visits a copy of each key and value of the map at p.
func (s *shape) entries(p unsafe.Pointer, visit func(key, value unsafe.Pointer)) {
	key, value := reflect.New(s.key.typ), reflect.New(s.elem.typ)
	for it := s.value(p).MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		visit(key.UnsafePointer(), value.UnsafePointer())
	}
}

// unbox returns a copy of the value in the interface at p, or a nil shape if there is none.
func (s *shape) unbox(p unsafe.Pointer) (*shape, unsafe.Pointer) {
	inner := s.value(p).Elem()
	if !inner.IsValid() {
		return nil, nil
	}
	held := reflect.New(inner.Type())
	held.Elem().Set(inner)
	return shapeOf(inner.Type(), s.purpose), held.UnsafePointer()
}
