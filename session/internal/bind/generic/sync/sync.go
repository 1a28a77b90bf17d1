// Package sync holds the bodies that cells run for the generic code of package sync.
//
// Results are kept by compiled code, so a task that has a copy of the returned function still shares them.
package sync

import "github.com/sluice/sluice/session/internal/bind/assist"

// OnceValue stands for sync.OnceValue.
func OnceValue[T any](f func() T) func() T {
	once := assist.OnceValue(func() any {
		result := f()
		return &result
	})
	return func() T { return *once().(*T) }
}

type results[T1, T2 any] struct {
	first  T1
	second T2
}

// OnceValues stands for sync.OnceValues.
func OnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	once := assist.OnceValue(func() any {
		first, second := f()
		return results[T1, T2]{first, second}
	})
	return func() (T1, T2) {
		r := once().(results[T1, T2])
		return r.first, r.second
	}
}
