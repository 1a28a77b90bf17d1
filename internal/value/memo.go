package value

import (
	"bytes"
	"unsafe"
)

// memo maps what has been copied to its copy. Most rows refer to few things, and need no map.
type memo struct {
	count int
	keys  [8]reference
	found [8]unsafe.Pointer
	rest  map[reference]unsafe.Pointer
}

func (m *memo) find(r reference) unsafe.Pointer {
	for i := range m.keys[:m.count] {
		if m.keys[i].to == r.to && m.keys[i] == r {
			return m.found[i]
		}
	}
	if m.rest == nil {
		return nil
	}
	return m.rest[r]
}

func (m *memo) add(r reference, to unsafe.Pointer) {
	if m.count < len(m.keys) {
		m.keys[m.count], m.found[m.count] = r, to
		m.count++
		return
	}
	if m.rest == nil {
		m.rest = map[reference]unsafe.Pointer{}
	}
	m.rest[r] = to
}

func (m *memo) reset() { m.count, m.rest = 0, nil }

// backlog holds the values that a walk has put off, so that a long list does not make it recurse as deep.
type backlog []pending

type pending struct {
	shape *shape
	at    unsafe.Pointer
}

func (b *backlog) takes(s *shape, p unsafe.Pointer, depth int) bool {
	const deepest = 200
	if depth >= deepest {
		*b = append(*b, pending{s, p})
	}
	return depth >= deepest
}

func (b *backlog) drain(visit func(*shape, unsafe.Pointer)) {
	for len(*b) > 0 {
		next := (*b)[len(*b)-1]
		*b = (*b)[:len(*b)-1]
		visit(next.shape, next.at)
	}
}

// twins pairs the large slices of numbers that a function has lately had with the engine's equals of them. One that
// the function returns unchanged needs no further copy, so rows that share it go on sharing it.
type twins struct {
	next  int
	pairs [8]struct {
		theirs, ours unsafe.Pointer
		size         int
	}
}

func (t *twins) add(theirs, ours unsafe.Pointer, size int) {
	pair := &t.pairs[t.next%len(t.pairs)]
	pair.theirs, pair.ours, pair.size = theirs, ours, size
	t.next++
}

func (t *twins) find(theirs unsafe.Pointer, size int) unsafe.Pointer {
	for _, pair := range t.pairs {
		if pair.theirs == theirs && pair.size == size && bytes.Equal(unsafe.Slice((*byte)(theirs), size), unsafe.Slice((*byte)(pair.ours), size)) {
			return pair.ours
		}
	}
	return nil
}
