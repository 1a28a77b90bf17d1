package assist

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
)

// lockedMap reaches a map under the locks that cells take, since an unlocked collision would end the process.
type lockedMap struct {
	rt.Map
	m unsafe.Pointer
}

func locked(m any) lockedMap { return lockedMap{rt.Map{Type: reflect.TypeOf(m)}, goruntime.Word(m)} }

// entries yields the addresses of a copy of each key and element. The next entry overwrites them.
func (l lockedMap) entries() iter.Seq2[unsafe.Pointer, unsafe.Pointer] {
	return func(yield func(key, elem unsafe.Pointer) bool) {
		key, elem := reflect.New(l.Type.Key()).UnsafePointer(), reflect.New(l.Type.Elem()).UnsafePointer()
		for it := l.Range(l.m); l.Next(it, key, elem); {
			if !yield(key, elem) {
				return
			}
		}
	}
}

// MutateCopyMap is maps.Copy.
func MutateCopyMap(dst, src any) {
	to := locked(dst)
	for key, elem := range locked(src).entries() {
		to.Update(to.m, key, elem)
	}
}

// EqualMaps is maps.Equal.
func EqualMaps(a, b any) bool {
	left, right := locked(a), locked(b)
	if left.Len(left.m) != right.Len(right.m) {
		return false
	}
	equal, other := goruntime.Equal(left.Type.Elem()), reflect.New(left.Type.Elem()).UnsafePointer()
	for key, elem := range left.entries() {
		if !right.Lookup(right.m, key, other) || !equal(elem, other) {
			return false
		}
	}
	return true
}

// YieldKeys runs maps.Keys.
func YieldKeys(m, yield any) {
	more := predicate(yield)
	for key := range locked(m).entries() {
		if !more(key) {
			return
		}
	}
}

// YieldValues runs maps.Values.
func YieldValues(m, yield any) {
	more := predicate(yield)
	for _, elem := range locked(m).entries() {
		if !more(elem) {
			return
		}
	}
}
