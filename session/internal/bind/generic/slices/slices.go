// Package slices holds the bodies that cells run for the generic code of package slices.
package slices

import (
	"math"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Equal stands for slices.Equal.
func Equal[S ~[]E, E comparable](a, b S) bool {
	if !assist.Compiled() {
		return assist.Equal(a, b)
	}
	same := len(a) == len(b)
	for i := 0; same && i < len(a); i++ {
		same = a[i] == b[i]
	}
	return same
}

// EqualFunc stands for slices.EqualFunc.
func EqualFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](a S1, b S2, eq func(E1, E2) bool) bool {
	same := len(a) == len(b)
	for i := 0; same && i < len(a); i++ {
		same = eq(a[i], b[i])
	}
	return same
}

// Index stands for slices.Index.
func Index[S ~[]E, E comparable](s S, v E) int {
	if !assist.Compiled() {
		return index(s, v)
	}
	for i := range s {
		if v == s[i] {
			return i
		}
	}
	return -1
}

// index keeps the value of native code off the heap.
func index[E comparable](s []E, v E) int { return assist.Index(s, &v) }

// Contains stands for slices.Contains.
func Contains[S ~[]E, E comparable](s S, v E) bool { return Index(s, v) >= 0 }

// IndexFunc stands for slices.IndexFunc.
func IndexFunc[S ~[]E, E any](s S, f func(E) bool) int {
	for i, v := range s {
		if f(v) {
			return i
		}
	}
	return -1
}

// ContainsFunc stands for slices.ContainsFunc.
func ContainsFunc[S ~[]E, E any](s S, f func(E) bool) bool { return IndexFunc(s, f) != -1 }

// Insert stands for slices.Insert.
func Insert[S ~[]E, E any](s S, i int, v ...E) S { return splice(s, i, s[i:], v) }

// Delete stands for slices.Delete.
func Delete[S ~[]E, E any](s S, i, j int) S { return splice(s, i, s[i+len(s[i:j:len(s)]):], nil) }

// Replace stands for slices.Replace.
func Replace[S ~[]E, E any](s S, i, j int, v ...E) S { return splice(s, i, s[i+len(s[i:j]):], v) }

// splice puts middle and then tail, which is the end of s, after the first head elements of s.
func splice[S ~[]E, E any](s S, head int, tail S, middle []E) S {
	length := head + len(middle) + len(tail)
	if length > cap(s) {
		grown := append(s[:head], make(S, length-head)...)
		copy(grown[head+copy(grown[head:], middle):], tail)
		return grown
	}
	// Moving the tail would overwrite a middle that is part of s.
	middle = append([]E(nil), middle...)
	copy(s[length-len(tail):length], tail)
	copy(s[head:length], middle)
	if length < len(s) {
		clear(s[length:])
	}
	return s[:length]
}

// DeleteFunc stands for slices.DeleteFunc.
func DeleteFunc[S ~[]E, E any](s S, del func(E) bool) S {
	kept := 0
	for i, v := range s {
		if del(v) {
			continue
		}
		if kept != i {
			s[kept] = v
		}
		kept++
	}
	clear(s[kept:])
	return s[:kept]
}

// Compact stands for slices.Compact.
func Compact[S ~[]E, E comparable](s S) S { return s[:assist.MutateCompact(s)] }

// CompactFunc stands for slices.CompactFunc.
func CompactFunc[S ~[]E, E any](s S, eq func(E, E) bool) S {
	kept := min(1, len(s))
	for i := 1; i < len(s); i++ {
		if eq(s[i], s[i-1]) {
			continue
		}
		if kept != i {
			s[kept] = s[i]
		}
		kept++
	}
	clear(s[kept:])
	return s[:kept]
}

// Clone stands for slices.Clone.
func Clone[S ~[]E, E any](s S) S {
	if s != nil {
		return append(make(S, 0), s...)
	}
	return nil
}

// Grow stands for slices.Grow.
func Grow[S ~[]E, E any](s S, n int) S {
	refuseNegative(n)
	spare := cap(s) - len(s)
	if n <= spare {
		return s
	}
	grown := append(s[:cap(s)], make(S, n-spare)...)
	return grown[:len(s)]
}

func refuseNegative(n int) {
	if n < 0 {
		panic("cannot be negative")
	}
}

// Clip stands for slices.Clip.
func Clip[S ~[]E, E any](s S) S {
	n := len(s)
	return s[:n:n]
}

// Reverse stands for slices.Reverse.
func Reverse[S ~[]E, E any](s S) {
	if !assist.Compiled() {
		assist.MutateReverse(s)
		return
	}
	for i, j := 0, len(s)-1; i < j; i, j = i+1, j-1 {
		s[i], s[j] = s[j], s[i]
	}
}

// Concat stands for slices.Concat.
func Concat[S ~[]E, E any](parts ...S) S {
	total := 0
	for _, part := range parts {
		if len(part) > math.MaxInt-total {
			panic("len out of range")
		}
		total += len(part)
	}
	joined := append(S(nil), make(S, total)...)
	rest := joined
	for _, part := range parts {
		rest = rest[copy(rest, part):]
	}
	return joined
}

// Repeat stands for slices.Repeat.
func Repeat[S ~[]E, E any](s S, count int) S {
	refuseNegative(count)
	if count > 0 && len(s) > math.MaxInt/count {
		panic("the result of (len(x) * count) overflows")
	}
	repeated := make(S, len(s)*count)
	for filled := copy(repeated, s); filled < len(repeated); {
		filled += copy(repeated[filled:], repeated[:filled])
	}
	return repeated
}
