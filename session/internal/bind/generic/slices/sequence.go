package slices

import (
	"cmp"
	"iter"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// All stands for slices.All.
func All[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i := 0; i < len(s) && yield(i, s[i]); {
			i++
		}
	}
}

// Backward stands for slices.Backward.
func Backward[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i := len(s) - 1; i >= 0 && yield(i, s[i]); {
			i--
		}
	}
}

// Values stands for slices.Values.
func Values[S ~[]E, E any](s S) iter.Seq[E] {
	return func(yield func(E) bool) {
		if !assist.Compiled() {
			assist.YieldElements(s, yield)
			return
		}
		for i := 0; i < len(s) && yield(s[i]); {
			i++
		}
	}
}

// Chunk stands for slices.Chunk.
func Chunk[S ~[]E, E any](s S, n int) iter.Seq[S] {
	if n <= 0 {
		panic("cannot be less than 1")
	}
	return func(yield func(S) bool) {
		for rest := s; len(rest) > 0; {
			size := min(n, len(rest))
			if !yield(rest[:size:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// AppendSeq stands for slices.AppendSeq.
func AppendSeq[S ~[]E, E any](s S, seq iter.Seq[E]) S {
	if !assist.AppendSeq(&s, seq) {
		for v := range seq {
			s = append(s, v)
		}
	}
	return s
}

// Collect stands for slices.Collect.
func Collect[E any](seq iter.Seq[E]) []E { return AppendSeq[[]E](nil, seq) }

// Sorted stands for slices.Sorted.
func Sorted[E cmp.Ordered](seq iter.Seq[E]) []E {
	all := Collect(seq)
	assist.MutateSort(all)
	return all
}

// SortedFunc stands for slices.SortedFunc.
func SortedFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := Collect(seq)
	sortFunc(all, compare, false)
	return all
}

// SortedStableFunc stands for slices.SortedStableFunc.
func SortedStableFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := Collect(seq)
	sortFunc(all, compare, true)
	return all
}
