package rt

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rtype"
)

// The runtime ends the process when it notices a map being written and used at once. Lowered code therefore takes a
// lock, chosen by the map's address, and turns such a collision into a failure of the cell.
type mapLock struct {
	// state counts the readers in its low bits. The others name the map that is being written, if any.
	state atomic.Uint64
	_     [56]byte
}

const readerBits = 19

var mapLocks [1 << 10]mapLock

func lockOf(m unsafe.Pointer) *atomic.Uint64 {
	return &mapLocks[uint64(uintptr(m))*0x9e3779b97f4a7c15>>54].state
}

func writerOf(m unsafe.Pointer) uint64 { return uint64(uintptr(m)) >> 3 << readerBits }

// BeginRead precedes a lookup that native code makes by itself.
func BeginRead(m unsafe.Pointer) { beginRead(m, "concurrent map read and map write") }

func beginRead(m unsafe.Pointer, collision string) {
	for lock := lockOf(m); lock.Add(1)>>readerBits != 0; {
		yieldTo(lock.Add(^uint64(0)), m, collision)
	}
}

// EndRead follows BeginRead.
func EndRead(m unsafe.Pointer) { lockOf(m).Add(^uint64(0)) }

// BeginWrite also refuses a nil map, so that the write cannot panic.
func BeginWrite(m unsafe.Pointer) {
	if m == nil {
		(*(*map[int]int)(unsafe.Pointer(&m)))[0] = 0
	}
	if !lockOf(m).CompareAndSwap(0, writerOf(m)) {
		awaitWrite(m)
	}
}

func awaitWrite(m unsafe.Pointer) {
	lock := lockOf(m)
	for state := lock.Load(); state>>readerBits != 0 || !lock.CompareAndSwap(state, state+writerOf(m)); state = lock.Load() {
		yieldTo(state, m, "concurrent map writes")
	}
	for lock.Load() != writerOf(m) {
		runtime.Gosched()
	}
}

// EndWrite follows BeginWrite.
func EndWrite(m unsafe.Pointer) { lockOf(m).Add(-writerOf(m)) }

// yieldTo waits for the writer of another map that shares the lock.
func yieldTo(state uint64, m unsafe.Pointer, collision string) {
	if m != nil && state>>readerBits<<readerBits == writerOf(m) {
		Abort(Panicked, "fatal error: "+collision)
	}
	runtime.Gosched()
}

// Map holds the operations of a map type. Keys and elements are passed by address, and none is kept.
type Map struct{ Type reflect.Type }

// Make is the built-in make.
func (t Map) Make(hint int) unsafe.Pointer {
	CheckAllocation(hint, t.Type.Key().Size()+t.Type.Elem().Size())
	return reflect.MakeMapWithSize(t.Type, max(hint, 0)).UnsafePointer()
}

// Find returns the address of m[key], and whether it is present.
func (t Map) Find(m, key unsafe.Pointer) (unsafe.Pointer, bool) {
	BeginRead(m)
	defer EndRead(m)
	return goruntime.MapAccess(goruntime.Descriptor(t.Type), m, key)
}

// Entry returns the address of m[key], which it adds if need be.
func (t Map) Entry(m, key unsafe.Pointer) unsafe.Pointer {
	BeginWrite(m)
	defer EndWrite(m)
	return goruntime.MapAssign(goruntime.Descriptor(t.Type), m, key)
}

// Lookup stores m[key] in elem and reports whether it was present.
func (t Map) Lookup(m, key, elem unsafe.Pointer) bool {
	BeginRead(m)
	defer EndRead(m)
	found, ok := goruntime.MapAccess(goruntime.Descriptor(t.Type), m, key)
	if ok {
		goruntime.Move(goruntime.Descriptor(t.Type.Elem()), elem, found)
	} else {
		rtype.At(t.Type.Elem(), elem).SetZero()
	}
	return ok
}

// Update is m[key] = elem.
func (t Map) Update(m, key, elem unsafe.Pointer) {
	BeginWrite(m)
	defer EndWrite(m)
	goruntime.Move(goruntime.Descriptor(t.Type.Elem()), goruntime.MapAssign(goruntime.Descriptor(t.Type), m, key), elem)
}

// Delete is the built-in delete.
func (t Map) Delete(m, key unsafe.Pointer) {
	if m != nil {
		BeginWrite(m)
		defer EndWrite(m)
	}
	goruntime.MapDelete(goruntime.Descriptor(t.Type), m, key)
}

// Clear is the built-in clear.
func (t Map) Clear(m unsafe.Pointer) {
	if m != nil {
		BeginWrite(m)
		defer EndWrite(m)
		goruntime.FromWord(t.Type, m).Clear()
	}
}

// Len is the built-in len.
func (t Map) Len(m unsafe.Pointer) int { return len(*(*map[int]int)(unsafe.Pointer(&m))) }

// MapIterator is the state of a range over a map.
type MapIterator struct {
	entry goruntime.MapIterator
	m     unsafe.Pointer
}

// Range begins a range over a map.
func (t Map) Range(m unsafe.Pointer) *MapIterator { return &MapIterator{m: m} }

// Advance returns the addresses of the next key and element. The key is nil after the last.
func (t Map) Advance(it *MapIterator) (key, elem unsafe.Pointer) {
	beginRead(it.m, "concurrent map iteration and map write")
	if it.entry.Key == nil {
		goruntime.MapFirst(goruntime.Descriptor(t.Type), it.m, &it.entry)
	} else {
		goruntime.MapNext(&it.entry)
	}
	EndRead(it.m)
	return it.entry.Key, it.entry.Elem
}

// Next stores the next entry in key and elem, either of which may be nil, and reports whether there was one.
func (t Map) Next(it *MapIterator, key, elem unsafe.Pointer) bool {
	foundKey, foundElem := t.Advance(it)
	if foundKey != nil && key != nil {
		goruntime.Move(goruntime.Descriptor(t.Type.Key()), key, foundKey)
	}
	if foundKey != nil && elem != nil {
		goruntime.Move(goruntime.Descriptor(t.Type.Elem()), elem, foundElem)
	}
	return foundKey != nil
}
