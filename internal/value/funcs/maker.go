// Package funcs records how function values were made, so that another process can make them again.
package funcs

import (
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/sluice/sluice/internal/goruntime"
)

var makers sync.Map

// Remember records, for as long as the function f lives, the value whose method Make returns its like.
func Remember(f, maker any) {
	word := goruntime.Word(f)
	if word == nil || goruntime.Static(word) {
		return
	}
	key := weak.Make((*byte)(word))
	if _, known := makers.LoadOrStore(key, maker); !known {
		runtime.AddCleanup((*byte)(word), func(key weak.Pointer[byte]) { makers.Delete(key) }, key)
	}
}

// MakerOf returns what was remembered for a function value that is not static, or nil.
func MakerOf(word unsafe.Pointer) any {
	maker, _ := makers.Load(weak.Make((*byte)(word)))
	return maker
}

// Interpreted returns the object behind a function that an interpreter made, or nil.
func Interpreted(f any) any { return goruntime.CallableOf(goruntime.Word(f)) }
