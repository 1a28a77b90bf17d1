// Package maps holds the bodies that cells run for the generic code of package maps.
package maps

import (
	"iter"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Equal stands for maps.Equal.
func Equal[M1, M2 ~map[K]V, K, V comparable](a M1, b M2) bool { return assist.EqualMaps(a, b) }

// EqualFunc stands for maps.EqualFunc.
func EqualFunc[M1 ~map[K]V1, M2 ~map[K]V2, K comparable, V1, V2 any](a M1, b M2, eq func(V1, V2) bool) bool {
	if len(a) != len(b) {
		return false
	}
	for key, left := range a {
		right, found := b[key]
		if !found || !eq(left, right) {
			return false
		}
	}
	return true
}

// Clone stands for maps.Clone.
func Clone[M ~map[K]V, K comparable, V any](m M) (clone M) {
	if m != nil {
		clone = make(M, len(m))
		assist.MutateCopyMap(clone, m)
	}
	return clone
}

// Copy stands for maps.Copy.
func Copy[M1 ~map[K]V, M2 ~map[K]V, K comparable, V any](dst M1, src M2) {
	assist.MutateCopyMap(dst, src)
}

// DeleteFunc stands for maps.DeleteFunc.
func DeleteFunc[M ~map[K]V, K comparable, V any](m M, del func(K, V) bool) {
	for key, value := range m {
		if del(key, value) {
			delete(m, key)
		}
	}
}

// All stands for maps.All.
func All[M ~map[K]V, K comparable, V any](m M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for key, value := range m {
			if !yield(key, value) {
				break
			}
		}
	}
}

// Keys stands for maps.Keys.
func Keys[M ~map[K]V, K comparable, V any](m M) iter.Seq[K] {
	return func(yield func(K) bool) {
		if !assist.Compiled() {
			assist.YieldKeys(m, yield)
			return
		}
		for key := range m {
			if !yield(key) {
				break
			}
		}
	}
}

// Values stands for maps.Values.
func Values[M ~map[K]V, K comparable, V any](m M) iter.Seq[V] {
	return func(yield func(V) bool) {
		if !assist.Compiled() {
			assist.YieldValues(m, yield)
			return
		}
		for _, value := range m {
			if !yield(value) {
				break
			}
		}
	}
}

// Insert stands for maps.Insert.
func Insert[M ~map[K]V, K comparable, V any](m M, seq iter.Seq2[K, V]) {
	for key, value := range seq {
		m[key] = value
	}
}

// Collect stands for maps.Collect.
func Collect[K comparable, V any](seq iter.Seq2[K, V]) map[K]V {
	collected := map[K]V{}
	Insert(collected, seq)
	return collected
}
