package value

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Kept is the part of an encoding that stays in memory.
type Kept struct {
	values []reflect.Value
	shapes []*shape // The types found in interfaces.
}

// Size returns the memory that holds the kept values, without what they refer to.
func (k Kept) Size() int64 {
	total := int64(cap(k.values)) * int64(unsafe.Sizeof(reflect.Value{}))
	for _, v := range k.values {
		total += int64(v.Type().Size())
	}
	return total
}

// Encode returns the bytes of the rows, which for flat rows are the rows' own memory. Pointers, maps, and long
// strings and slices that the rows share are still shared after decoding.
func Encode(rows batch.Batch) ([]byte, Kept) {
	if rows.Type.Flat {
		return rows.Bytes(), Kept{}
	}
	e := encoder{data: make([]byte, 0, rows.Len*int(rows.Type.Size))}
	e.run(shapeOf(rows.Type.Go, stored), rows.Base, rows.Len, 0)
	e.later.drain(func(s *shape, p unsafe.Pointer) { e.run(s, p, 1, 0) })
	return e.data, e.kept
}

type encoder struct {
	data []byte
	kept Kept
	seen map[reference]int
	// numbered counts the references written, of which an anchor may repeat an earlier one.
	numbered int
	later    backlog
	// foreign is nil unless the encoding leaves the process.
	foreign Foreign
}

// A reference is written as one of these, or as earlier plus the number of one already written.
const (
	null = iota
	fresh
	earlier
)

func (e *encoder) number(n int) { e.data = binary.AppendUvarint(e.data, uint64(n)) }

func (e *encoder) run(s *shape, p unsafe.Pointer, n, depth int) {
	if s.kind == flat {
		e.data = append(e.data, unsafe.Slice((*byte)(p), n*int(s.size))...)
		return
	}
	for i := range n {
		e.value(s, unsafe.Add(p, i*int(s.size)), depth+1)
	}
}

func (e *encoder) value(s *shape, p unsafe.Pointer, depth int) {
	if s.kind == opaque || depth > maxDepth {
		if e.foreign != nil {
			e.standIn(s, p, depth)
		} else {
			e.keep(s, p)
		}
		return
	}
	switch s.kind {
	case flat, opaque:
		e.run(s, p, 1, depth)
	case text:
		v := *(*string)(p)
		if e.number(len(v)); len(v) < sharedBytes || e.refer(textReference(s, v)) {
			e.data = append(e.data, v...)
		}
	case slice:
		if h := (*batch.Header)(p); h.Base == nil {
			e.number(null)
		} else {
			if e.number(h.Len + 1); !s.tracks(h.Len, depth) || e.refer(reference{h.Base, s.typ, h.Len}) {
				e.run(s.elem, h.Base, h.Len, depth)
			}
		}
	case array:
		e.run(s.elem, p, s.length, depth)
	case record:
		if e.foreign != nil && s.typ == timeType {
			p = withoutClock(p)
		}
		for _, f := range s.fields {
			e.value(f.shape, unsafe.Add(p, f.offset), depth)
		}
	case pointer:
		e.pointer(s, *(*unsafe.Pointer)(p), depth)
	case coded:
		e.coded(s, p)
	case mapping:
		if e.refer(s.target(*(*unsafe.Pointer)(p))) {
			e.number(s.value(p).Len())
			s.entries(p, func(key, value unsafe.Pointer) {
				e.run(s.key, key, 1, depth)
				e.run(s.elem, value, 1, depth)
			})
		}
	case boxed:
		if e.foreign != nil {
			e.exportBoxed(s, p, depth)
			return
		}
		inner, at := s.unbox(p)
		if inner != nil && !slices.Contains(e.kept.shapes, inner) {
			e.kept.shapes = append(e.kept.shapes, inner)
		}
		e.number(slices.Index(e.kept.shapes, inner) + 1)
		if inner != nil {
			e.run(inner, at, 1, depth)
		}
	}
}

// keep leaves a value in memory. A pointer that comes again, as a time zone does, is kept once.
func (e *encoder) keep(s *shape, p unsafe.Pointer) {
	if s.typ.Kind() != reflect.Pointer || e.refer(reference{to: *(*unsafe.Pointer)(p), as: s.typ}) {
		held := reflect.New(s.typ).Elem()
		held.Set(s.value(p))
		e.kept.values = append(e.kept.values, held)
	}
}

func (e *encoder) pointer(s *shape, to unsafe.Pointer, depth int) {
	if !e.refer(s.target(to)) {
		return
	}
	for _, a := range s.anchors {
		e.remember(a.within(to))
	}
	if e.foreign != nil || !e.later.takes(s.elem, to, depth) {
		e.run(s.elem, to, 1, depth)
	}
}

// coded writes null for the zero value, fresh for one that is kept, or else earlier plus the length of its encoding.
func (e *encoder) coded(s *shape, p unsafe.Pointer) {
	if s.value(p).IsZero() {
		e.number(null)
		return
	}
	switch data, err := s.marshal(p); {
	case err == nil:
		e.number(earlier + len(data))
		e.data = append(e.data, data...)
	case e.foreign != nil:
		panic(refusal{fmt.Errorf("a %v cannot encode itself: %w", s.typ, err)})
	default:
		e.number(fresh)
		e.keep(s, p)
	}
}

// refer writes a reference, and reports whether its content must follow.
func (e *encoder) refer(r reference) bool {
	if r.to == nil {
		e.number(null)
		return false
	}
	if n, ok := e.seen[r]; ok {
		e.number(earlier + n)
		return false
	}
	e.remember(r)
	e.number(fresh)
	return true
}

func (e *encoder) remember(r reference) {
	if e.seen == nil {
		e.seen = map[reference]int{}
	}
	e.seen[r], e.numbered = e.numbered, e.numbered+1
}
