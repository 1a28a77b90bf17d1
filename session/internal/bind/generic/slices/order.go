package slices

import (
	"cmp"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Sort stands for slices.Sort.
func Sort[S ~[]E, E cmp.Ordered](s S) { assist.MutateSort(s) }

// SortFunc stands for slices.SortFunc.
func SortFunc[S ~[]E, E any](s S, compare func(a, b E) int) { sortFunc(s, compare, false) }

// SortStableFunc stands for slices.SortStableFunc.
func SortStableFunc[S ~[]E, E any](s S, compare func(a, b E) int) { sortFunc(s, compare, true) }

func sortFunc[E any](s []E, compare func(a, b E) int, stable bool) {
	assist.MutateSortFunc(s, compare, func(i, j int) bool { return compare(s[i], s[j]) < 0 }, stable)
}

// IsSorted stands for slices.IsSorted.
func IsSorted[S ~[]E, E cmp.Ordered](s S) bool { return assist.IsSorted(s) }

// IsSortedFunc stands for slices.IsSortedFunc.
func IsSortedFunc[S ~[]E, E any](s S, compare func(a, b E) int) bool {
	last := len(s) - 1
	for last > 0 && compare(s[last], s[last-1]) >= 0 {
		last--
	}
	return last <= 0
}

// Compare stands for slices.Compare.
func Compare[S ~[]E, E cmp.Ordered](a, b S) int { return assist.Compare(a, b) }

// CompareFunc stands for slices.CompareFunc.
func CompareFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](a S1, b S2, compare func(E1, E2) int) int {
	for i := range min(len(a), len(b)) {
		if order := compare(a[i], b[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// Min stands for slices.Min.
func Min[S ~[]E, E cmp.Ordered](s S) (least E) {
	assist.Min(s, &least)
	return least
}

// Max stands for slices.Max.
func Max[S ~[]E, E cmp.Ordered](s S) (greatest E) {
	assist.Max(s, &greatest)
	return greatest
}

// MinFunc stands for slices.MinFunc.
func MinFunc[S ~[]E, E any](s S, compare func(a, b E) int) E {
	if len(s) == 0 {
		panic("slices.MinFunc: empty list")
	}
	least := s[0]
	for _, v := range s[1:] {
		if compare(v, least) < 0 {
			least = v
		}
	}
	return least
}

// MaxFunc stands for slices.MaxFunc.
func MaxFunc[S ~[]E, E any](s S, compare func(a, b E) int) E {
	if len(s) == 0 {
		panic("slices.MaxFunc: empty list")
	}
	greatest := s[0]
	for _, v := range s[1:] {
		if compare(v, greatest) > 0 {
			greatest = v
		}
	}
	return greatest
}

// BinarySearch stands for slices.BinarySearch.
func BinarySearch[S ~[]E, E cmp.Ordered](s S, target E) (int, bool) {
	if !assist.Compiled() {
		return search(s, target)
	}
	low := 0
	for high := len(s); low < high; {
		if middle := low + (high-low)/2; cmp.Less(s[middle], target) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(s) && cmp.Compare(s[low], target) == 0
}

// search keeps the target of native code off the heap.
func search[E cmp.Ordered](s []E, target E) (int, bool) { return assist.BinarySearch(s, &target) }

// BinarySearchFunc stands for slices.BinarySearchFunc.
func BinarySearchFunc[S ~[]E, E, T any](s S, target T, compare func(E, T) int) (int, bool) {
	low := 0
	for high := len(s); low < high; {
		if middle := low + (high-low)/2; compare(s[middle], target) >= 0 {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low, low < len(s) && compare(s[low], target) == 0
}
