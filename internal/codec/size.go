package codec

import (
	"unsafe"

	"github.com/sluice/sluice/internal/batch"
)

// Size returns the bytes taken by the rows and by all that they refer to.
func Size(rows batch.Batch) int64 {
	m := meter{total: int64(rows.Len) * int64(rows.Type.Size)}
	if !rows.Type.Flat {
		m.run(shapeOf(rows.Type.Go), rows.Base, rows.Len, 0)
	}
	return m.total
}

type meter struct {
	total int64
	seen  map[reference]bool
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

// run adds what n consecutive values refer to.
func (m *meter) run(s *shape, p unsafe.Pointer, n, depth int) {
	for i := 0; i < n && s.kind != flat && depth < maxDepth; i++ {
		m.value(s, unsafe.Add(p, i*int(s.size)), depth+1)
	}
}

// own adds n consecutive values and what they refer to.
func (m *meter) own(s *shape, p unsafe.Pointer, n, depth int) {
	m.total += int64(n) * int64(s.size)
	m.run(s, p, n, depth)
}

func (m *meter) value(s *shape, p unsafe.Pointer, depth int) {
	switch s.kind {
	case flat, opaque:
	case text:
		m.total += int64(len(*(*string)(p)))
	case slice:
		// Remembering each small slice would cost more than sometimes counting one twice.
		if h := (*batch.Header)(p); h.Len*int(s.elem.size) < 4096 || m.first(reference{h.Base, s}) {
			m.own(s.elem, h.Base, h.Len, depth)
		}
	case array:
		m.run(s.elem, p, s.length, depth)
	case record:
		for _, f := range s.fields {
			if f.kind != flat {
				m.value(f.shape, unsafe.Add(p, f.offset), depth)
			}
		}
	case pointer:
		if to := *(*unsafe.Pointer)(p); m.first(reference{to, s}) {
			m.own(s.elem, to, 1, depth)
		}
	case mapping:
		if m.first(reference{*(*unsafe.Pointer)(p), s}) {
			const header = 48
			m.total += header
			s.entries(p, func(key, value unsafe.Pointer) {
				m.total += int64(s.key.size+s.elem.size) / 2 // A map's table is about two thirds full.
				m.own(s.key, key, 1, depth)
				m.own(s.elem, value, 1, depth)
			})
		}
	case boxed:
		if inner, at := s.unbox(p); inner != nil {
			m.own(inner, at, 1, depth)
		}
	}
}
