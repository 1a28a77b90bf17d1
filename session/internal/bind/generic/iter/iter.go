// Package iter holds the bodies that cells run for the generic code of package iter.
package iter

import (
	"iter"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Pull stands for iter.Pull.
func Pull[V any](seq iter.Seq[V]) (next func() (V, bool), stop func()) {
	pull, stop := assist.Pull(func(yield func(any) bool) {
		seq(func(v V) bool { return yield(&v) })
	})
	return func() (v V, ok bool) {
		if address, ok := pull(); ok {
			return *address.(*V), true
		}
		return v, false
	}, stop
}

type pair[K, V any] struct {
	key   K
	value V
}

// Pull2 stands for iter.Pull2.
func Pull2[K, V any](seq iter.Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	pull, stop := assist.Pull(func(yield func(any) bool) {
		seq(func(k K, v V) bool { return yield(pair[K, V]{k, v}) })
	})
	return func() (K, V, bool) {
		boxed, ok := pull()
		p, _ := boxed.(pair[K, V])
		return p.key, p.value, ok
	}, stop
}
