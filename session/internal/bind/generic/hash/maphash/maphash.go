// Package maphash holds the bodies that cells run for the generic code of package hash/maphash.
package maphash

import (
	"hash/maphash"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Comparable stands for maphash.Comparable.
func Comparable[T comparable](seed maphash.Seed, v T) uint64 { return assist.Hash(seed, v) }

// WriteComparable stands for maphash.WriteComparable.
func WriteComparable[T comparable](h *maphash.Hash, v T) { assist.MutateHash(h, v) }

// ComparableHasher stands for maphash.ComparableHasher of Go 1.27.
type ComparableHasher[T comparable] struct{ _ [0]func(T) }

// Hash adds v to h.
func (ComparableHasher[T]) Hash(h *maphash.Hash, v T) { assist.MutateHash(h, v) }

// Equal is ==.
func (ComparableHasher[T]) Equal(a, b T) bool { return a == b }
