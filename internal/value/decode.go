package value

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Decode rebuilds the n rows that Encode was given. The caller vouches that data is intact.
func Decode(t *batch.Type, n int, data []byte, kept Kept) batch.Batch {
	rows := t.Make(n)
	d := decoder{data: data, kept: kept}
	d.run(shapeOf(t.Go, stored), rows.Base, n, 0)
	d.later.drain(func(s *shape, p unsafe.Pointer) { d.run(s, p, 1, 0) })
	return rows
}

type decoder struct {
	data  []byte
	kept  Kept
	seen  []unsafe.Pointer
	later backlog
	page  string // A copy of the next bytes of data, from which short strings are cut without allocating.
	end   int    // The length that data will have at the end of page.
	// foreign is nil unless the encoding came from another process.
	foreign Foreign
}

func (d *decoder) number() int {
	n, width := binary.Uvarint(d.data)
	d.data = d.data[width:]
	return int(n)
}

func (d *decoder) text() string {
	n := d.number()
	if n == 0 {
		return ""
	}
	if n >= sharedBytes {
		return d.longText(n)
	}
	if d.page == "" || len(d.data)-n < d.end {
		d.page = string(d.data[:min(len(d.data), sharedBytes)])
		d.end = len(d.data) - len(d.page)
	}
	start := len(d.page) - (len(d.data) - d.end)
	d.data = d.data[n:]
	return d.page[start : start+n]
}

func (d *decoder) longText(n int) string {
	if known := d.number(); known >= earlier {
		return unsafe.String((*byte)(d.seen[known-earlier]), n)
	}
	v := string(d.data[:n])
	d.data, d.seen = d.data[n:], append(d.seen, unsafe.Pointer(unsafe.StringData(v)))
	return v
}

func (d *decoder) slice(s *shape, h *batch.Header, n, depth int) {
	tracked := s.tracks(n, depth)
	if tracked {
		if known := d.number(); known >= earlier {
			*h = batch.Header{Base: d.seen[known-earlier], Len: n, Cap: n}
			return
		}
	}
	if *h = (batch.Header{Base: s.rows.Make(n).Base, Len: n, Cap: n}); tracked {
		d.seen = append(d.seen, h.Base)
	}
	d.run(s.elem, h.Base, n, depth)
}

func (d *decoder) run(s *shape, p unsafe.Pointer, n, depth int) {
	if s.kind == flat {
		d.data = d.data[copy(unsafe.Slice((*byte)(p), n*int(s.size)), d.data):]
		return
	}
	for i := range n {
		d.value(s, unsafe.Add(p, i*int(s.size)), depth+1)
	}
}

func (d *decoder) make(s *shape, depth int) reflect.Value {
	made := reflect.New(s.typ)
	d.run(s, made.UnsafePointer(), 1, depth)
	return made.Elem()
}

func (d *decoder) value(s *shape, p unsafe.Pointer, depth int) {
	if s.kind == opaque || depth > maxDepth {
		if d.foreign != nil {
			d.restore(s, p, depth)
		} else {
			d.takeKept(s, p)
		}
		return
	}
	switch s.kind {
	case flat, opaque:
		d.run(s, p, 1, depth)
	case text:
		*(*string)(p) = d.text()
	case slice:
		if n := d.number() - 1; n >= 0 {
			d.slice(s, (*batch.Header)(p), n, depth)
		}
	case array:
		d.run(s.elem, p, s.length, depth)
	case record:
		for _, f := range s.fields {
			d.value(f.shape, unsafe.Add(p, f.offset), depth)
		}
	case pointer, mapping:
		d.refer(s, p, depth)
	case coded:
		d.coded(s, p)
	case boxed:
		if d.foreign != nil {
			d.importBoxed(s, p, depth)
		} else if n := d.number(); n != null {
			s.value(p).Set(d.make(d.kept.shapes[n-1], depth))
		}
	}
}

func (d *decoder) takeKept(s *shape, p unsafe.Pointer) {
	if s.typ.Kind() == reflect.Pointer {
		switch n := d.number(); {
		case n == null:
			return
		case n >= earlier:
			*(*unsafe.Pointer)(p) = d.seen[n-earlier]
			return
		}
		d.seen = append(d.seen, d.kept.values[0].UnsafePointer())
	}
	s.value(p).Set(d.kept.values[0])
	d.kept.values = d.kept.values[1:]
}

func (d *decoder) coded(s *shape, p unsafe.Pointer) {
	switch n := d.number(); n {
	case null:
	case fresh:
		d.takeKept(s, p)
	default:
		if err := s.unmarshal(p, d.data[:n-earlier]); err != nil {
			panic(refusal{fmt.Errorf("a %v cannot decode itself: %w", s.typ, err)})
		}
		d.data = d.data[n-earlier:]
	}
}

func (d *decoder) refer(s *shape, p unsafe.Pointer, depth int) {
	switch n := d.number(); {
	case n == null:
	case n >= earlier:
		*(*unsafe.Pointer)(p) = d.seen[n-earlier]
	case s.kind == pointer:
		to := reflect.New(s.elem.typ).UnsafePointer()
		*(*unsafe.Pointer)(p), d.seen = to, append(d.seen, to)
		for _, a := range s.anchors {
			d.seen = append(d.seen, unsafe.Add(to, a.offset))
		}
		if d.foreign != nil || !d.later.takes(s.elem, to, depth) {
			d.run(s.elem, to, 1, depth)
		}
	default:
		count := d.number()
		m := reflect.MakeMapWithSize(s.typ, count)
		s.value(p).Set(m)
		d.seen = append(d.seen, m.UnsafePointer())
		for range count {
			m.SetMapIndex(d.make(s.key, depth), d.make(s.elem, depth))
		}
	}
}
