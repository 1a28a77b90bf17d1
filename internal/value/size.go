package value

import (
	"math/bits"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Size returns the bytes of the rows and of all that they refer to. It ignores spare capacity, so rows have the same
// size before and after a trip to disk.
func Size(rows batch.Batch) int64 { return new(meter).measure(rows) }

// Footprint returns the heap that the rows keep alive once they are detached.
func Footprint(rows batch.Batch) int64 { return (&meter{heap: true}).measure(rows) }

type meter struct {
	heap     bool // Whether to count spare capacity and the allocator's rounding.
	pointers int  // How many pointers lead to the value at hand. Detach stops at the first.
	total    int64
	seen     map[reference]bool
}

func (m *meter) measure(rows batch.Batch) int64 {
	m.total = int64(rows.Len) * int64(rows.Type.Size)
	if rows.Type.Flat {
		return m.total
	}
	s := shapeOf(rows.Type.Go, stored)
	if bytes, ok := shortTexts(s, rows, 0); ok {
		return m.total + bytes
	}
	m.run(s, rows.Base, rows.Len, 0)
	return m.total
}

// shortTexts is the quick way for the commonest rows. If a part of each refers to nothing but strings too short to be
// shared, it returns their bytes.
func shortTexts(s *shape, rows batch.Batch, offset uintptr) (bytes int64, ok bool) {
	switch s.kind {
	case text:
		longest := 0
		for i := range rows.Len {
			n := len(*(*string)(unsafe.Add(rows.At(i), offset)))
			bytes, longest = bytes+int64(n), max(longest, n)
		}
		return bytes, longest < sharedBytes
	case record:
		for _, f := range s.fields {
			more, ok := shortTexts(f.shape, rows, offset+f.offset)
			if bytes += more; !ok {
				return 0, false
			}
		}
		return bytes, true
	default:
		return 0, s.kind == flat
	}
}

func (m *meter) first(r reference) bool {
	if r.to == nil || m.seen[r] {
		return false
	}
	if m.seen == nil {
		m.seen = map[reference]bool{}
	}
	m.seen[r] = true
	return true
}

// object adds one allocation. Go's size classes are about an eighth of a power of two apart, and then a page.
func (m *meter) object(bytes int) {
	if m.heap && bytes > 0 {
		step := min(max(8, 1<<bits.Len(uint(bytes-1))/16), 8<<10)
		bytes = (bytes + step - 1) / step * step
	}
	m.total += int64(bytes)
}

// run adds what n consecutive values refer to.
func (m *meter) run(s *shape, p unsafe.Pointer, n, depth int) {
	for i := 0; i < n && s.kind != flat && depth < maxDepth; i++ {
		m.value(s, unsafe.Add(p, i*int(s.size)), depth+1)
	}
}

func (m *meter) value(s *shape, p unsafe.Pointer, depth int) {
	switch s.kind {
	case flat, opaque:
	case coded:
		data, _ := s.marshal(p) // What has no encoding is not counted.
		m.object(len(data))
	case text:
		if v := *(*string)(p); len(v) < sharedBytes && m.pointers == 0 {
			m.total += int64(len(v))
		} else if len(v) < sharedBytes || m.first(textReference(s, v)) {
			m.object(len(v))
		}
	case slice:
		m.slice(s, (*batch.Header)(p), depth)
	case array:
		m.run(s.elem, p, s.length, depth)
	case record:
		for _, f := range s.fields {
			if f.kind != flat {
				m.value(f.shape, unsafe.Add(p, f.offset), depth)
			}
		}
	case pointer:
		if to := *(*unsafe.Pointer)(p); m.first(s.target(to)) {
			m.object(int(s.elem.size))
			m.pointers++
			m.run(s.elem, to, 1, depth)
			m.pointers--
		}
	case mapping:
		if m.first(s.target(*(*unsafe.Pointer)(p))) {
			m.mapping(s, p, depth)
		}
	case boxed:
		if inner, at := s.unbox(p); inner != nil {
			if inner.kind != pointer && inner.kind != mapping {
				m.object(int(inner.size))
			}
			m.run(inner, at, 1, depth)
		}
	}
}

func (m *meter) slice(s *shape, h *batch.Header, depth int) {
	if s.tracks(h.Len, depth) && !m.first(reference{h.Base, s.typ, h.Len}) {
		return
	}
	room := h.Len
	if m.heap && (m.pointers > 0 || standsAlone(s, h)) {
		room = h.Cap
	}
	m.object(room * int(s.elem.size))
	m.run(s.elem, h.Base, h.Len, depth)
}

// mapping follows the runtime's layout: a power of two of slots, at most seven eighths full, each with a control byte.
func (m *meter) mapping(s *shape, p unsafe.Pointer, depth int) {
	const header, group = 48, 8
	m.total += header
	n, slots := s.value(p).Len(), group
	if n == 0 {
		return
	}
	if n > group {
		slots = 1 << bits.Len(uint(n*8/7-1))
	}
	align := max(s.key.typ.Align(), s.elem.typ.Align())
	m.object(slots * (1 + (int(s.key.size+max(1, s.elem.size))+align-1)/align*align))
	if s.key.kind != flat || s.elem.kind != flat {
		s.entries(p, func(key, value unsafe.Pointer) {
			m.run(s.key, key, 1, depth)
			m.run(s.elem, value, 1, depth)
		})
	}
}
