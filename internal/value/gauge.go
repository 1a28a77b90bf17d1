package value

import (
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Gauge says where a batch should end: after batch.Rows rows, or sooner if they hold about batch.Bytes. It weighs the
// first rows and then a sample, so the answer depends on the rows alone, and not on how many were added at a time.
// The zero value is ready for rows of any one type.
type Gauge struct {
	rows  int
	bytes int64
	step  int
	shape *shape
}

const (
	weighedFirst = 8
	weighedEvery = 13
	// maxStep is the most rows that are made unseen, should they all be far larger than those before.
	maxStep = 64
)

// Add counts rows until the batch is full, and returns how many it has counted.
func (g *Gauge) Add(rows batch.Batch) int {
	if rows.Len == 0 || g.Full() {
		return 0
	}
	first, end := g.rows, min(g.rows+rows.Len, rows.Type.Rows())
	if !rows.Type.Flat && g.shape == nil {
		g.shape = shapeOf(rows.Type.Go, stored)
	}
	for at := nextWeighed(first); at < end && !rows.Type.Flat; at = nextWeighed(at + 1) {
		bytes := heft(g.shape, rows.At(at-first), 0)
		if at >= weighedFirst {
			bytes *= weighedEvery
		}
		if g.bytes += bytes; g.bytes >= batch.Bytes {
			end = at + 1
		}
	}
	if g.rows = end; end == rows.Type.Rows() {
		g.rows = batch.Rows
	}
	return end - first
}

func nextWeighed(at int) int {
	if at < weighedFirst {
		return at
	}
	return (at + weighedEvery - 1) / weighedEvery * weighedEvery
}

// Full reports whether the batch should end.
func (g *Gauge) Full() bool { return g.rows >= batch.Rows || g.bytes >= batch.Bytes }

// Reset starts the next batch.
func (g *Gauge) Reset() {
	if g.bytes >= batch.Bytes {
		g.step = 0
	}
	g.rows, g.bytes = 0, 0
}

// Step returns how many rows of a type may be made before they are added to a batch that is not full. It grows for as
// long as they turn out small.
func (g *Gauge) Step(row *batch.Type) int {
	if row.Flat {
		return row.Rows() - g.rows
	}
	g.step = min(max(1, 2*g.step), maxStep)
	return min(g.step, row.Rows()-g.rows)
}

// heft estimates the bytes that a value refers to, from a few of its parts.
func heft(s *shape, p unsafe.Pointer, depth int) (bytes int64) {
	const deepest, mostEntries = 5, 1 << 10
	switch s.kind {
	case flat, opaque, coded:
	case text:
		return int64(len(*(*string)(p)))
	case record:
		for _, f := range s.fields {
			if f.kind != flat {
				bytes += heft(f.shape, unsafe.Add(p, f.offset), depth)
			}
		}
	case array:
		return heftOfRun(s.elem, p, s.length, depth)
	case slice:
		h := (*batch.Header)(p)
		if bytes = int64(h.Len) * int64(s.elem.size); depth < deepest {
			bytes += heftOfRun(s.elem, h.Base, h.Len, depth+1)
		}
	case pointer:
		if to := *(*unsafe.Pointer)(p); to != nil && depth < deepest {
			return int64(s.elem.size) + heft(s.elem, to, depth+1)
		}
	case mapping:
		n := s.value(p).Len()
		// A sample of a map would differ from run to run, so it is read whole or not at all.
		if bytes = int64(n) * int64(s.key.size+s.elem.size); s.elem.kind != flat && depth < deepest && n <= mostEntries>>(2*depth) {
			bytes += heftOfEntries(s, p, depth+1)
		}
	case boxed:
		if inner, at := s.unbox(p); inner != nil && depth < deepest {
			return int64(inner.size) + heft(inner, at, depth+1)
		}
	}
	return bytes
}

func heftOfEntries(s *shape, p unsafe.Pointer, depth int) (bytes int64) {
	s.entries(p, func(_, value unsafe.Pointer) { bytes += heft(s.elem, value, depth) })
	return bytes
}

func heftOfRun(s *shape, p unsafe.Pointer, n, depth int) (bytes int64) {
	sampled := min(n, 3)
	if sampled == 0 || s.kind == flat {
		return 0
	}
	for i := range sampled {
		bytes += heft(s, unsafe.Add(p, i*(n-1)/max(1, sampled-1)*int(s.size)), depth)
	}
	return min(bytes, batch.Bytes) * int64(n) / int64(sampled)
}
