package assist

import (
	"reflect"
	"sort"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// MutateSort is slices.Sort.
func MutateSort(slice any) {
	s, k := open(slice)
	k.sort(s)
}

// MutateSortFunc is slices.SortFunc or slices.SortStableFunc. Package sort has the same two algorithms, so it makes
// the same comparisons and leaves equal elements in the same order.
func MutateSortFunc(slice, compare any, less func(i, j int) bool, stable bool) {
	s, k := open(slice)
	if k != nil {
		k.sortFunc(s, compare, stable)
		return
	}
	if closure := closureOf(reflect.ValueOf(compare)); closure != nil && closure.Code.Native() == nil {
		// While compare is interpreted, going round less saves a second interpreted call.
		shape, at, compiled := rtype.Shape(s.Type().Elem()), elements(s), less
		less = func(i, j int) bool {
			if closure.Code.Native() != nil {
				return compiled(i, j)
			}
			return closure.Call([]reflect.Value{rtype.At(shape, at(i)), rtype.At(shape, at(j))})[0].Int() < 0
		}
	}
	if stable {
		sort.SliceStable(slice, less)
	} else {
		sort.Slice(slice, less)
	}
}

// closureOf returns the cell's function behind f, if any. Calling that saves a round trip through reflect.
func closureOf(f reflect.Value) *rt.Closure {
	if f.IsNil() {
		return nil
	}
	return rt.ClosureOf(goruntime.Word(f.Interface()))
}

func call(f reflect.Value, args ...reflect.Value) reflect.Value {
	if f.IsNil() {
		rt.NilPanic()
	}
	return f.Call(args)[0]
}

// IsSorted is slices.IsSorted.
func IsSorted(slice any) bool {
	s, k := open(slice)
	return k.isSorted(s)
}

// Min stores slices.Min in result.
func Min(slice, result any) {
	s, k := open(slice)
	k.min(s, result)
}

// Max stores slices.Max in result.
func Max(slice, result any) {
	s, k := open(slice)
	k.max(s, result)
}

// BinarySearch is slices.BinarySearch.
func BinarySearch(slice, target any) (int, bool) {
	s, k := open(slice)
	return k.search(s, target)
}

// Compare is slices.Compare.
func Compare(a, b any) int {
	s, k := open(a)
	return k.compare(s, reflect.ValueOf(b))
}

// elements returns the function that gives the address of an element.
func elements(s reflect.Value) func(int) unsafe.Pointer {
	base, size := s.UnsafePointer(), int(s.Type().Elem().Size())
	return func(i int) unsafe.Pointer { return rt.Offset(base, i, size) }
}

// Equal is slices.Equal.
func Equal(a, b any) bool {
	s, k := open(a)
	t := reflect.ValueOf(b)
	if k != nil {
		return k.equal(s, t)
	}
	if s.Len() != t.Len() {
		return false
	}
	equal, left, right := goruntime.Equal(s.Type().Elem()), elements(s), elements(t)
	for i := range s.Len() {
		if !equal(left(i), right(i)) {
			return false
		}
	}
	return true
}

// Index is slices.Index.
func Index(slice, target any) int {
	s, k := open(slice)
	if k != nil {
		return k.index(s, target)
	}
	equal, at, wanted := goruntime.Equal(s.Type().Elem()), elements(s), goruntime.Word(target)
	for i := range s.Len() {
		if equal(wanted, at(i)) {
			return i
		}
	}
	return -1
}

// MutateCompact is slices.Compact, and returns the new length.
func MutateCompact(slice any) int {
	s, k := open(slice)
	if k != nil {
		return k.compact(s)
	}
	equal, at, kept := goruntime.Equal(s.Type().Elem()), elements(s), 0
	for i := range s.Len() {
		if i == 0 || !equal(at(i), at(i-1)) {
			if kept != i {
				s.Index(kept).Set(s.Index(i))
			}
			kept++
		}
	}
	s.Slice(kept, s.Len()).Clear()
	return kept
}

// MutateReverse is slices.Reverse.
func MutateReverse(slice any) {
	s, k := open(slice)
	if k != nil {
		k.reverse(s)
		return
	}
	swap := reflect.Swapper(slice)
	for i := range s.Len() / 2 {
		swap(i, s.Len()-1-i)
	}
}

// AppendSeq appends a sequence to the slice at the address to, if its elements are ordered, and reports whether so.
func AppendSeq(to, seq any) bool {
	k := kernels[reflect.TypeOf(to).Elem().Elem().Kind()]
	if k != nil {
		k.appendSeq(to, seq)
	}
	return k != nil
}

// predicate returns a func(E) bool as a function of the address of an E.
func predicate(f any) func(unsafe.Pointer) bool {
	test := reflect.ValueOf(f)
	elem := test.Type().In(0)
	if k := kernels[elem.Kind()]; k != nil {
		return k.predicate(f)
	}
	return func(p unsafe.Pointer) bool { return call(test, rtype.At(elem, p)).Bool() }
}

// YieldElements runs slices.Values.
func YieldElements(slice, yield any) {
	s := reflect.ValueOf(slice)
	more, at := predicate(yield), elements(s)
	for i := range s.Len() {
		if !more(at(i)) {
			return
		}
	}
}
