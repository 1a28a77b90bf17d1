package goruntime

import (
	"iter"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// MapEntries yields copies of the keys and elements of a map that another goroutine may be writing.
//
// The runtime ends the process when an iterator finds a write in progress, and no lock of ours is known to every
// writer. So the iterator is given private copies of the map's header and tables, which nobody writes, over the
// map's own slots. Entries added or removed meanwhile may or may not appear, as in any range over a map. One that
// is being added may show a zero element, or raise a nil dereference that can be recovered.
func MapEntries(m reflect.Value) iter.Seq2[reflect.Value, reflect.Value] {
	if !mapsAreKnown() {
		return m.Seq2()
	}
	return func(yield func(key, elem reflect.Value) bool) {
		for _, part := range partsOf((*mapHeader)(m.UnsafePointer())) {
			for it := reflect.NewAt(m.Type(), unsafe.Pointer(&part)).Elem().MapRange(); it.Next(); {
				if !yield(untorn(m.Type().Key(), it, reflect.Value.SetIterKey), untorn(m.Type().Elem(), it, reflect.Value.SetIterValue)) {
					return
				}
			}
		}
	}
}

// mapHeader is Map in internal/runtime/maps. With no directory, dir points to a single group of slots.
type mapHeader struct {
	used   uint64
	seed   uintptr
	dir    unsafe.Pointer
	dirLen int64
	// state has a byte each for globalDepth, globalShift, writing and tombstonePossible.
	state    uint32
	clearSeq uint64
}

const mapWriting = 0xff << 16

// mapTable is table in internal/runtime/maps. Its capacity and groups never change: growing makes new tables.
type mapTable struct {
	used, capacity uint16
	_              uint16 // growthLeft
	_              uint8  // localDepth
	index          int
	groups         unsafe.Pointer
	lengthMask     uint64
}

// mapsAreKnown checks the layouts above against a real map. A program that uses package display may be built with any
// later Go.
var mapsAreKnown = sync.OnceValue(func() bool {
	if !supported() {
		return false
	}
	m := make(map[int]int, 9)
	m[1] = 1
	h := (*mapHeader)(reflect.ValueOf(m).UnsafePointer())
	if h.used != 1 || h.dirLen != 1 || h.state&mapWriting != 0 {
		return false
	}
	t := *(**mapTable)(h.dir)
	return t.used == 1 && t.index == 0 && uint64(t.capacity) == 8*(t.lengthMask+1)
})

// partsOf returns a map for each table of h, as they were at a moment between two writes.
func partsOf(h *mapHeader) []*mapHeader {
	// A write that has panicked leaves its mark for good.
	for start := time.Now(); h != nil && time.Since(start) < 5*time.Second; runtime.Gosched() {
		dir, n := atomic.LoadPointer(&h.dir), atomic.LoadInt64(&h.dirLen)
		settled := func() bool {
			return atomic.LoadUint32(&h.state)&mapWriting == 0 && atomic.LoadPointer(&h.dir) == dir && atomic.LoadInt64(&h.dirLen) == n
		}
		switch {
		case !settled():
			continue
		case dir == nil:
			return nil
		case n == 0:
			return []*mapHeader{{used: 1, dir: dir}}
		}
		live := unsafe.Slice((**mapTable)(dir), n)
		tables := slices.Clone(live)
		if !settled() || !slices.Equal(tables, live) {
			continue
		}
		var parts []*mapHeader
		for _, t := range slices.Compact(tables) {
			frozen := &mapTable{capacity: t.capacity, groups: t.groups, lengthMask: t.lengthMask}
			parts = append(parts, &mapHeader{used: 1, dir: unsafe.Pointer(&frozen), dirLen: 1})
		}
		return parts
	}
	return nil
}

// untorn reads a slot until two readings agree, since half of an old string or interface and half of a new one would
// point anywhere.
func untorn(t reflect.Type, it *reflect.MapIter, read func(reflect.Value, *reflect.MapIter)) reflect.Value {
	a, b := reflect.New(t), reflect.New(t)
	bytesOf := func(p reflect.Value) string { return unsafe.String((*byte)(p.UnsafePointer()), t.Size()) }
	read(a.Elem(), it)
	for range 100 {
		if read(b.Elem(), it); bytesOf(a) == bytesOf(b) {
			break
		}
		a, b = b, a
	}
	return a.Elem()
}
