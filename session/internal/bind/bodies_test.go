package bind_test

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	ourcmp "github.com/sluice/sluice/session/internal/bind/generic/cmp"
	ourmaps "github.com/sluice/sluice/session/internal/bind/generic/maps"
	ours "github.com/sluice/sluice/session/internal/bind/generic/slices"
)

// trial is one random input. Each side of a comparison gets its own, made from the same seed.
type trial[E comparable] struct {
	s, other []E
	m, n     map[E]E
	v        E
	i, j     int
	// calls records the arguments of every callback.
	calls []E
	rank  func(E) int
}

func newTrial[E comparable](seed uint64, values []E) *trial[E] {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func() E { return values[r.IntN(len(values))] }
	slice := func() (s []E) {
		if size := r.IntN([]int{3, 8, 90}[seed%3]) - 1; size >= 0 {
			s = make([]E, size+r.IntN(4))
			for i := range s {
				s[i] = pick()
			}
			s = s[:size]
		}
		return s
	}
	table := func() (m map[E]E) {
		for range r.IntN(4) {
			if key := pick(); m == nil {
				m = map[E]E{}
			} else if same := key; same == key { // Entries under NaN print in any order.
				m[key] = pick()
			}
		}
		return m
	}
	x := &trial[E]{s: slice(), other: slice(), m: table(), n: table(), v: pick()}
	x.i, x.j = r.IntN(len(x.s)+3)-1, r.IntN(len(x.s)+3)-1
	x.rank = func(v E) int { return slices.Index(values, v) / 2 }
	if r.IntN(3) == 0 {
		x.other = x.s[r.IntN(len(x.s)+1):]
	}
	return x
}

func (x *trial[E]) compare(a, b E) int {
	x.calls = append(x.calls, a, b)
	return x.rank(a) - x.rank(b)
}

func (x *trial[E]) same(a, b E) bool  { return x.compare(a, b) == 0 }
func (x *trial[E]) alike(a, b E) bool { return x.rank(a) == x.rank(b) }
func (x *trial[E]) test(v E) bool     { return x.same(v, x.v) }

// observe returns all that a caller can see of a call.
func (x *trial[E]) observe(call func() any) (seen string) {
	defer func() { seen += fmt.Sprint(" panic: ", recover(), x.s[:cap(x.s)], x.other, x.m, x.n, x.calls) }()
	result := call()
	if s, ok := result.([]E); ok {
		shared := cap(s) > 0 && cap(x.s) > 0 && &s[:1][0] == &x.s[:1][0]
		return fmt.Sprint(s == nil, len(s), s[:cap(s)], shared)
	}
	return fmt.Sprintf("%#v", result)
}

// agree compares a body with the real function on many inputs.
func agree[E comparable, F any](t *testing.T, values []E, body, original F, call func(F, *trial[E]) any) {
	t.Helper()
	for seed := range uint64(150) {
		x, y := newTrial(seed, values), newTrial(seed, values)
		got, want := x.observe(func() any { return call(body, x) }), y.observe(func() any { return call(original, y) })
		if got != want {
			t.Errorf("%T, seed %d:\ngot  %s\nwant %s", values, seed, got, want)
			return
		}
	}
}

func both(a, b any) any { return [2]any{a, b} }

func take[E any](seq iter.Seq[E], n int) (taken []E) {
	for v := range seq {
		if taken = append(taken, v); len(taken) == n {
			break
		}
	}
	return slices.Clip(taken)
}

func take2[K, V any](seq iter.Seq2[K, V], n int) (taken []any) {
	for k, v := range seq {
		if taken = append(taken, both(k, v)); len(taken) == n {
			break
		}
	}
	return taken
}

func unordered[E any](seq iter.Seq[E]) (texts []string) {
	for v := range seq {
		texts = append(texts, fmt.Sprint(v))
	}
	slices.Sort(texts)
	return texts
}

func TestBodiesAgreeWithTheStandardLibrary(t *testing.T) {
	type level int8
	type point struct {
		name string
		x    float64
	}
	agreeOnOrdered(t, []level{-3, 0, 1, 2, 5, 100})
	agreeOnOrdered(t, []string{"", "a", "ab", "b", "é"})
	agreeOnOrdered(t, []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, 1.5, 2})
	agreeOnComparable(t, []point{{}, {"a", 1}, {"a", 2}, {"b", 1}, {"c", 1}, {"n", math.NaN()}})
	agreeOnComparable(t, []any{nil, 1, "a", 2.5, point{}})
}

func agreeOnOrdered[E cmp.Ordered](t *testing.T, values []E) {
	agreeOnComparable(t, values)
	agree(t, values, ours.Sort[[]E], slices.Sort[[]E],
		func(f func([]E), x *trial[E]) any { f(x.s); return nil })
	agree(t, values, ours.IsSorted[[]E], slices.IsSorted[[]E],
		func(f func([]E) bool, x *trial[E]) any { return f(x.s) })
	agree(t, values, ours.Min[[]E], slices.Min[[]E],
		func(f func([]E) E, x *trial[E]) any { return f(x.s) })
	agree(t, values, ours.Max[[]E], slices.Max[[]E],
		func(f func([]E) E, x *trial[E]) any { return f(x.s) })
	agree(t, values, ours.Compare[[]E], slices.Compare[[]E],
		func(f func(a, b []E) int, x *trial[E]) any { return f(x.s, x.other) })
	agree(t, values, ours.BinarySearch[[]E], slices.BinarySearch[[]E],
		func(f func([]E, E) (int, bool), x *trial[E]) any { return both(f(x.s, x.v)) })
	agree(t, values, ours.Sorted[E], slices.Sorted[E],
		func(f func(iter.Seq[E]) []E, x *trial[E]) any { return f(slices.Values(x.s)) })
	agree(t, values, ourcmp.Compare[E], cmp.Compare[E],
		func(f func(a, b E) int, x *trial[E]) any { return f(x.s[0], x.v) })
	agree(t, values, ourcmp.Less[E], cmp.Less[E],
		func(f func(a, b E) bool, x *trial[E]) any { return f(x.s[0], x.v) })
}

func agreeOnComparable[E comparable](t *testing.T, values []E) {
	agreeOnSearches(t, values)
	agreeOnEdits(t, values)
	agreeOnSequences(t, values)
	agreeOnMaps(t, values)
	agree(t, values, ourcmp.Or[E], cmp.Or[E],
		func(f func(...E) E, x *trial[E]) any { return f(x.s...) })
}

func agreeOnSearches[E comparable](t *testing.T, values []E) {
	agree(t, values, ours.Equal[[]E], slices.Equal[[]E],
		func(f func(a, b []E) bool, x *trial[E]) any { return f(x.s, x.other) })
	agree(t, values, ours.EqualFunc[[]E, []E], slices.EqualFunc[[]E, []E],
		func(f func([]E, []E, func(E, E) bool) bool, x *trial[E]) any { return f(x.s, x.other, x.same) })
	agree(t, values, ours.CompareFunc[[]E, []E], slices.CompareFunc[[]E, []E],
		func(f func([]E, []E, func(E, E) int) int, x *trial[E]) any { return f(x.s, x.other, x.compare) })
	agree(t, values, ours.Index[[]E], slices.Index[[]E],
		func(f func([]E, E) int, x *trial[E]) any { return f(x.s, x.v) })
	agree(t, values, ours.Contains[[]E], slices.Contains[[]E],
		func(f func([]E, E) bool, x *trial[E]) any { return f(x.s, x.v) })
	agree(t, values, ours.IndexFunc[[]E], slices.IndexFunc[[]E],
		func(f func([]E, func(E) bool) int, x *trial[E]) any { return f(x.s, x.test) })
	agree(t, values, ours.ContainsFunc[[]E], slices.ContainsFunc[[]E],
		func(f func([]E, func(E) bool) bool, x *trial[E]) any { return f(x.s, x.test) })
	agree(t, values, ours.IsSortedFunc[[]E], slices.IsSortedFunc[[]E],
		func(f func([]E, func(E, E) int) bool, x *trial[E]) any { return f(x.s, x.compare) })
	agree(t, values, ours.MinFunc[[]E], slices.MinFunc[[]E],
		func(f func([]E, func(E, E) int) E, x *trial[E]) any { return f(x.s, x.compare) })
	agree(t, values, ours.MaxFunc[[]E], slices.MaxFunc[[]E],
		func(f func([]E, func(E, E) int) E, x *trial[E]) any { return f(x.s, x.compare) })
	agree(t, values, ours.BinarySearchFunc[[]E, E, E], slices.BinarySearchFunc[[]E, E, E],
		func(f func([]E, E, func(E, E) int) (int, bool), x *trial[E]) any { return both(f(x.s, x.v, x.compare)) })
}

func agreeOnEdits[E comparable](t *testing.T, values []E) {
	agree(t, values, ours.Insert[[]E], slices.Insert[[]E],
		func(f func([]E, int, ...E) []E, x *trial[E]) any { return f(x.s, x.i, x.other...) })
	agree(t, values, ours.Delete[[]E], slices.Delete[[]E],
		func(f func([]E, int, int) []E, x *trial[E]) any { return f(x.s, x.i, x.j) })
	agree(t, values, ours.Replace[[]E], slices.Replace[[]E],
		func(f func([]E, int, int, ...E) []E, x *trial[E]) any { return f(x.s, x.i, x.j, x.other...) })
	agree(t, values, ours.DeleteFunc[[]E], slices.DeleteFunc[[]E],
		func(f func([]E, func(E) bool) []E, x *trial[E]) any { return f(x.s, x.test) })
	agree(t, values, ours.Compact[[]E], slices.Compact[[]E],
		func(f func([]E) []E, x *trial[E]) any { return f(x.s) })
	agree(t, values, ours.Clone[[]E], slices.Clone[[]E],
		func(f func([]E) []E, x *trial[E]) any { return f(x.s) })
	agree(t, values, ours.Clip[[]E], slices.Clip[[]E],
		func(f func([]E) []E, x *trial[E]) any { return f(x.s) })
	agree(t, values, ours.CompactFunc[[]E], slices.CompactFunc[[]E],
		func(f func([]E, func(E, E) bool) []E, x *trial[E]) any { return f(x.s, x.same) })
	agree(t, values, ours.Grow[[]E], slices.Grow[[]E],
		func(f func([]E, int) []E, x *trial[E]) any { return f(x.s, min(x.i, 5)) })
	agree(t, values, ours.Repeat[[]E], slices.Repeat[[]E],
		func(f func([]E, int) []E, x *trial[E]) any { return f(x.s, min(x.i, 5)) })
	agree(t, values, ours.Reverse[[]E], slices.Reverse[[]E],
		func(f func([]E), x *trial[E]) any { f(x.s); return nil })
	agree(t, values, ours.Concat[[]E], slices.Concat[[]E],
		func(f func(...[]E) []E, x *trial[E]) any { return f(x.s, x.other) })
	agree(t, values, ours.SortFunc[[]E], slices.SortFunc[[]E],
		func(f func([]E, func(E, E) int), x *trial[E]) any { f(x.s, x.compare); return nil })
	agree(t, values, ours.SortStableFunc[[]E], slices.SortStableFunc[[]E],
		func(f func([]E, func(E, E) int), x *trial[E]) any { f(x.s, x.compare); return nil })
}

func agreeOnSequences[E comparable](t *testing.T, values []E) {
	agree(t, values, ours.All[[]E], slices.All[[]E],
		func(f func([]E) iter.Seq2[int, E], x *trial[E]) any { return take2(f(x.s), x.i) })
	agree(t, values, ours.Backward[[]E], slices.Backward[[]E],
		func(f func([]E) iter.Seq2[int, E], x *trial[E]) any { return take2(f(x.s), x.i) })
	agree(t, values, ours.Values[[]E], slices.Values[[]E],
		func(f func([]E) iter.Seq[E], x *trial[E]) any { return take(f(x.s), x.i) })
	agree(t, values, ours.Chunk[[]E], slices.Chunk[[]E],
		func(f func([]E, int) iter.Seq[[]E], x *trial[E]) any { return take(f(x.s, x.j), x.i) })
	agree(t, values, ours.AppendSeq[[]E], slices.AppendSeq[[]E],
		func(f func([]E, iter.Seq[E]) []E, x *trial[E]) any { return f(x.s, slices.Values(x.other)) })
	agree(t, values, ours.Collect[E], slices.Collect[E],
		func(f func(iter.Seq[E]) []E, x *trial[E]) any { return f(slices.Values(x.s)) })
	agree(t, values, ours.SortedFunc[E], slices.SortedFunc[E],
		func(f func(iter.Seq[E], func(E, E) int) []E, x *trial[E]) any {
			return f(slices.Values(x.s), x.compare)
		})
	agree(t, values, ours.SortedStableFunc[E], slices.SortedStableFunc[E],
		func(f func(iter.Seq[E], func(E, E) int) []E, x *trial[E]) any {
			return f(slices.Values(x.s), x.compare)
		})
}

func agreeOnMaps[E comparable](t *testing.T, values []E) {
	type M = map[E]E
	agree(t, values, ourmaps.Equal[M, M], maps.Equal[M, M],
		func(f func(a, b M) bool, x *trial[E]) any { return f(x.m, x.n) })
	agree(t, values, ourmaps.EqualFunc[M, M], maps.EqualFunc[M, M],
		func(f func(M, M, func(E, E) bool) bool, x *trial[E]) any { return f(x.m, x.n, x.alike) })
	agree(t, values, ourmaps.Clone[M], maps.Clone[M],
		func(f func(M) M, x *trial[E]) any { return f(x.m) })
	agree(t, values, ourmaps.Copy[M, M], maps.Copy[M, M],
		func(f func(a, b M), x *trial[E]) any { f(x.m, x.n); return nil })
	agree(t, values, ourmaps.DeleteFunc[M], maps.DeleteFunc[M],
		func(f func(M, func(E, E) bool), x *trial[E]) any { f(x.m, x.alike); return nil })
	agree(t, values, ourmaps.All[M], maps.All[M],
		func(f func(M) iter.Seq2[E, E], x *trial[E]) any { return maps.Collect(f(x.m)) })
	agree(t, values, ourmaps.Keys[M], maps.Keys[M],
		func(f func(M) iter.Seq[E], x *trial[E]) any { return unordered(f(x.m)) })
	agree(t, values, ourmaps.Values[M], maps.Values[M],
		func(f func(M) iter.Seq[E], x *trial[E]) any { return unordered(f(x.m)) })
	agree(t, values, ourmaps.Insert[M], maps.Insert[M],
		func(f func(M, iter.Seq2[E, E]), x *trial[E]) any { f(x.m, maps.All(x.n)); return nil })
	agree(t, values, ourmaps.Collect[E, E], maps.Collect[E, E],
		func(f func(iter.Seq2[E, E]) M, x *trial[E]) any { return f(maps.All(x.m)) })
}
