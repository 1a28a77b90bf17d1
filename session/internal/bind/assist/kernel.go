// Package assist does compiled work for the interpreted bodies of generic functions, which cannot instantiate
// compiled generic code. Slices, maps and functions are passed as they are, and single values by address.
//
// A function that changes its first argument has a name that begins with Mutate. The linker relies on that.
package assist

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
)

// kernel is package slices instantiated for one ordered kind. Types of a kind share their layout and their calling
// convention, so it serves the named ones too.
type kernel interface {
	sort(s reflect.Value)
	sortFunc(s reflect.Value, compare any, stable bool)
	isSorted(s reflect.Value) bool
	min(s reflect.Value, result any)
	max(s reflect.Value, result any)
	search(s reflect.Value, target any) (int, bool)
	compare(a, b reflect.Value) int
	equal(a, b reflect.Value) bool
	index(s reflect.Value, target any) int
	compact(s reflect.Value) int
	reverse(s reflect.Value)
	appendSeq(to, seq any)
	predicate(f any) func(unsafe.Pointer) bool
}

// kernels holds nil for a kind that is not ordered.
var kernels = [reflect.UnsafePointer + 1]kernel{
	reflect.Int: of[int]{}, reflect.Int8: of[int8]{}, reflect.Int16: of[int16]{}, reflect.Int32: of[int32]{},
	reflect.Int64: of[int64]{}, reflect.Uint: of[uint]{}, reflect.Uint8: of[uint8]{}, reflect.Uint16: of[uint16]{},
	reflect.Uint32: of[uint32]{}, reflect.Uint64: of[uint64]{}, reflect.Uintptr: of[uintptr]{},
	reflect.Float32: of[float32]{}, reflect.Float64: of[float64]{}, reflect.String: of[string]{},
}

func open(slice any) (reflect.Value, kernel) {
	s := reflect.ValueOf(slice)
	return s, kernels[s.Type().Elem().Kind()]
}

// funcAs views a function as one of another type with the same calling convention.
func funcAs[F any](f any) F {
	word := goruntime.Word(f)
	return *(*F)(unsafe.Pointer(&word))
}

type of[E cmp.Ordered] struct{}

func (of[E]) view(s reflect.Value) []E { return unsafe.Slice((*E)(s.UnsafePointer()), s.Len()) }
func (of[E]) at(address any) *E        { return (*E)(goruntime.Word(address)) }

func (k of[E]) sort(s reflect.Value)            { slices.Sort(k.view(s)) }
func (k of[E]) isSorted(s reflect.Value) bool   { return slices.IsSorted(k.view(s)) }
func (k of[E]) min(s reflect.Value, result any) { *k.at(result) = slices.Min(k.view(s)) }
func (k of[E]) max(s reflect.Value, result any) { *k.at(result) = slices.Max(k.view(s)) }
func (k of[E]) compare(a, b reflect.Value) int  { return slices.Compare(k.view(a), k.view(b)) }
func (k of[E]) equal(a, b reflect.Value) bool   { return slices.Equal(k.view(a), k.view(b)) }
func (k of[E]) compact(s reflect.Value) int     { return len(slices.Compact(k.view(s))) }
func (k of[E]) reverse(s reflect.Value)         { slices.Reverse(k.view(s)) }

func (k of[E]) index(s reflect.Value, target any) int { return slices.Index(k.view(s), *k.at(target)) }

func (k of[E]) search(s reflect.Value, target any) (int, bool) {
	return slices.BinarySearch(k.view(s), *k.at(target))
}

func (k of[E]) sortFunc(s reflect.Value, compare any, stable bool) {
	if f := funcAs[func(a, b E) int](compare); stable {
		slices.SortStableFunc(k.view(s), f)
	} else {
		slices.SortFunc(k.view(s), f)
	}
}

func (of[E]) appendSeq(to, seq any) {
	s := (*[]E)(goruntime.Word(to))
	*s = slices.AppendSeq(*s, funcAs[iter.Seq[E]](seq))
}

func (of[E]) predicate(f any) func(unsafe.Pointer) bool {
	test := funcAs[func(E) bool](f)
	return func(p unsafe.Pointer) bool { return test(*(*E)(p)) }
}

// Compiled reports whether its caller is native code, for which a plain loop is quicker than a call to this package.
// A plugin has its own version.
func Compiled() bool { return false }
