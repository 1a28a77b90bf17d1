// Package cmp holds the bodies that cells run for the generic code of package cmp.
package cmp

import "cmp"

// Compare stands for cmp.Compare.
func Compare[T cmp.Ordered](x, y T) int {
	switch {
	case x < y:
		return -1
	case x > y:
		return 1
	case x == y:
		return 0
	case y == y: //nolint:gocritic // Only NaN differs from itself, and it comes first.
		return -1
	case x == x: //nolint:gocritic // As above.
		return 1
	}
	return 0
}

// Less stands for cmp.Less.
func Less[T cmp.Ordered](x, y T) bool {
	return x < y || x != x && y == y //nolint:gocritic // Only NaN differs from itself, and it comes first.
}

// Or stands for cmp.Or.
func Or[T comparable](values ...T) (zero T) {
	for i := range values {
		if values[i] != zero {
			return values[i]
		}
	}
	return zero
}
