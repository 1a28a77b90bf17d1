package value

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Detach gives the rows their own copy of what may be a window on something larger, so that keeping a word does not
// keep the page of text that it was cut from. It writes only to the rows themselves, and leaves alone what lies behind
// a pointer, whose identity may matter.
func Detach(rows batch.Batch) {
	if rows.Type.Flat {
		return
	}
	s := shapeOf(rows.Type.Go, stored)
	if _, short := shortTexts(s, rows, 0); short {
		rows.Detach()
	} else {
		new(detacher).run(s, rows.Base, rows.Len, 0)
	}
}

// standsAlone reports whether a slice is large and fills its array, and so is not worth a copy.
func standsAlone(s *shape, h *batch.Header) bool {
	return s.elem.kind == flat && h.Len*int(s.elem.size) >= 16<<10 && h.Cap-h.Len <= h.Len/4
}

type detacher struct {
	copies map[reference]unsafe.Pointer
	arena  strings.Builder
	texts  int // The bytes given to strings so far.
}

func (d *detacher) run(s *shape, p unsafe.Pointer, n, depth int) {
	for i := 0; i < n && s.kind != flat && depth < maxDepth; i++ {
		d.value(s, unsafe.Add(p, i*int(s.size)), depth+1)
	}
}

func (d *detacher) value(s *shape, p unsafe.Pointer, depth int) {
	switch s.kind {
	case flat, opaque, coded, pointer:
	case text:
		*(*string)(p) = d.text(s, *(*string)(p))
	case slice:
		if h := (*batch.Header)(p); h.Base != nil && !standsAlone(s, h) {
			d.slice(s, h, depth)
		}
	case array:
		d.run(s.elem, p, s.length, depth)
	case record:
		for _, f := range s.fields {
			d.value(f.shape, unsafe.Add(p, f.offset), depth)
		}
	case mapping:
		if *(*unsafe.Pointer)(p) != nil {
			d.mapping(s, p, depth)
		}
	case boxed:
		if inner, at := s.unbox(p); inner != nil {
			d.run(inner, at, 1, depth)
			s.value(p).Set(inner.value(at))
		}
	}
}

func (d *detacher) remember(r reference, to unsafe.Pointer) {
	if d.copies == nil {
		d.copies = map[reference]unsafe.Pointer{}
	}
	d.copies[r] = to
}

func (d *detacher) text(s *shape, v string) string {
	switch n := len(v); {
	case n == 0:
		return ""
	case n >= sharedBytes:
		r := textReference(s, v)
		if d.copies[r] == nil {
			d.remember(r, unsafe.Pointer(unsafe.StringData(strings.Clone(v))))
		}
		return unsafe.String((*byte)(d.copies[r]), n)
	case d.arena.Cap()-d.arena.Len() < n:
		d.arena.Reset()
		d.arena.Grow(max(n, d.texts/8)) // At most an eighth goes unused.
	}
	d.texts += len(v)
	d.arena.WriteString(v)
	return d.arena.String()[d.arena.Len()-len(v):]
}

func (d *detacher) slice(s *shape, h *batch.Header, depth int) {
	old, tracked := batch.Batch{Type: s.rows, Base: h.Base, Len: h.Len}, s.tracks(h.Len, depth)
	r := reference{h.Base, s.typ, h.Len}
	if h.Cap = h.Len; tracked && d.copies[r] != nil {
		h.Base = d.copies[r]
		return
	}
	if h.Base = old.Clone().Base; tracked {
		d.remember(r, h.Base)
	}
	d.run(s.elem, h.Base, h.Len, depth)
}

// mapping copies even a map of numbers, whose table may be that of all the entries it once had.
func (d *detacher) mapping(s *shape, p unsafe.Pointer, depth int) {
	r := s.target(*(*unsafe.Pointer)(p))
	if d.copies[r] == nil {
		m := reflect.MakeMapWithSize(s.typ, s.value(p).Len())
		d.remember(r, m.UnsafePointer())
		s.entries(p, func(key, value unsafe.Pointer) {
			d.run(s.key, key, 1, depth)
			d.run(s.elem, value, 1, depth)
			m.SetMapIndex(s.key.value(key), s.elem.value(value))
		})
	}
	*(*unsafe.Pointer)(p) = d.copies[r]
}
