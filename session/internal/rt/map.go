package rt

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rtype"
)

// The runtime ends the process when it notices a map being written and used at once. Lowered code therefore takes a
// lock, chosen by the map's address, and turns such a collision into a failure of the cell.
type mapLock struct {
	sync.RWMutex
	writing atomic.Uintptr
	_       [32]byte
}

var mapLocks [251]mapLock

func lockOf(m unsafe.Pointer) *mapLock { return &mapLocks[uintptr(m)%uintptr(len(mapLocks))] }

func readLock(m unsafe.Pointer) *mapLock {
	lock := lockOf(m)
	lock.refuseIfWriting(m, "concurrent map read and map write")
	lock.RLock()
	return lock
}

func writeLock(m unsafe.Pointer) *mapLock {
	lock := lockOf(m)
	lock.refuseIfWriting(m, "concurrent map writes")
	lock.Lock()
	lock.writing.Store(uintptr(m))
	return lock
}

func (l *mapLock) refuseIfWriting(m unsafe.Pointer, message string) {
	if m != nil && l.writing.Load() == uintptr(m) {
		Abort(Panicked, "fatal error: "+message)
	}
}

func (l *mapLock) release() {
	l.writing.Store(0)
	l.Unlock()
}

// BeginRead precedes a lookup that native code makes by itself.
func BeginRead(m unsafe.Pointer) { readLock(m) }

// EndRead follows BeginRead.
func EndRead(m unsafe.Pointer) { lockOf(m).RUnlock() }

// BeginWrite also refuses a nil map, so that the write cannot panic.
func BeginWrite(m unsafe.Pointer) {
	if m == nil {
		(*(*map[int]int)(unsafe.Pointer(&m)))[0] = 0
	}
	writeLock(m)
}

// EndWrite follows BeginWrite.
func EndWrite(m unsafe.Pointer) { lockOf(m).release() }

// Map holds the operations of a map type. Keys and elements are passed by address.
type Map struct{ Type reflect.Type }

// Make is the built-in make.
func (t Map) Make(hint int) unsafe.Pointer {
	CheckAllocation(hint, t.Type.Key().Size()+t.Type.Elem().Size())
	return reflect.MakeMapWithSize(t.Type, max(hint, 0)).UnsafePointer()
}

// Lookup stores m[key] in elem and reports whether it was present.
func (t Map) Lookup(m, key, elem unsafe.Pointer) bool {
	defer readLock(m).RUnlock()
	found := goruntime.FromWord(t.Type, m).MapIndex(rtype.At(t.Type.Key(), key))
	if to := rtype.At(t.Type.Elem(), elem); found.IsValid() {
		to.Set(found)
	} else {
		to.SetZero()
	}
	return found.IsValid()
}

// Update is m[key] = elem.
func (t Map) Update(m, key, elem unsafe.Pointer) {
	defer writeLock(m).release()
	goruntime.FromWord(t.Type, m).SetMapIndex(rtype.At(t.Type.Key(), key), rtype.At(t.Type.Elem(), elem))
}

// Delete is the built-in delete.
func (t Map) Delete(m, key unsafe.Pointer) {
	defer writeLock(m).release()
	goruntime.FromWord(t.Type, m).SetMapIndex(rtype.At(t.Type.Key(), key), reflect.Value{})
}

// Clear is the built-in clear.
func (t Map) Clear(m unsafe.Pointer) {
	defer writeLock(m).release()
	goruntime.FromWord(t.Type, m).Clear()
}

// Len is the built-in len.
func (t Map) Len(m unsafe.Pointer) int { return goruntime.FromWord(t.Type, m).Len() }

// MapIterator is the state of a range over a map.
type MapIterator struct {
	m       unsafe.Pointer
	entries reflect.MapIter
}

// Range begins a range over a map.
func (t Map) Range(m unsafe.Pointer) *MapIterator {
	it := &MapIterator{m: m}
	it.entries.Reset(goruntime.FromWord(t.Type, m))
	return it
}

// Next stores the next entry in key and elem, either of which may be nil, and reports whether there was one.
func (t Map) Next(it *MapIterator, key, elem unsafe.Pointer) bool {
	lockOf(it.m).refuseIfWriting(it.m, "concurrent map iteration and map write")
	lockOf(it.m).RLock()
	defer lockOf(it.m).RUnlock()
	if !it.entries.Next() {
		return false
	}
	if key != nil {
		rtype.At(t.Type.Key(), key).SetIterKey(&it.entries)
	}
	if elem != nil {
		rtype.At(t.Type.Elem(), elem).SetIterValue(&it.entries)
	}
	return true
}
