package assist

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

// Weaken is weak.Make. It returns the one word of a weak.Pointer.
func Weaken(p unsafe.Pointer) unsafe.Pointer {
	w := weak.Make((*byte)(p))
	return *(*unsafe.Pointer)(unsafe.Pointer(&w))
}

// Strengthen is the Value of the weak.Pointer with the given word.
func Strengthen(word unsafe.Pointer) unsafe.Pointer {
	return unsafe.Pointer((*weak.Pointer[byte])(unsafe.Pointer(&word)).Value())
}

// AddCleanup is runtime.AddCleanup for a cleanup that already holds its argument. The address of the argument is
// passed so that the runtime can refuse one that keeps p alive.
func AddCleanup(p unsafe.Pointer, cleanup func(), argument any) runtime.Cleanup {
	var held unsafe.Pointer
	if v := reflect.ValueOf(argument).Elem(); v.Kind() == reflect.Pointer || v.Kind() == reflect.UnsafePointer {
		held = v.UnsafePointer()
	}
	// Stopping a cell ends the goroutines that run its code, which must not be the runtime's own.
	return runtime.AddCleanup((*byte)(p), func(unsafe.Pointer) { go cleanup() }, held)
}

type typedValue struct {
	static reflect.Type
	value  any
}

var (
	internedMu sync.Mutex
	interned   = map[typedValue]weak.Pointer[byte]{}
	zeroSized  byte
)

// Intern returns the one address of all values equal to the one at the given address, which it may keep.
func Intern(address any) unsafe.Pointer {
	v := reflect.ValueOf(address)
	key := typedValue{v.Type(), v.Elem().Interface()}
	if v.Type().Elem().Size() == 0 {
		return unsafe.Pointer(&zeroSized)
	}
	internedMu.Lock()
	defer internedMu.Unlock()
	if known := interned[key].Value(); known != nil {
		return unsafe.Pointer(known)
	}
	// A key that holds NaN could never be found or deleted.
	if same := key; same == key {
		p := (*byte)(v.UnsafePointer())
		interned[key] = weak.Make(p)
		runtime.AddCleanup(p, forget, key)
	}
	return v.UnsafePointer()
}

func forget(key typedValue) {
	internedMu.Lock()
	defer internedMu.Unlock()
	if interned[key].Value() == nil {
		delete(interned, key)
	}
}
