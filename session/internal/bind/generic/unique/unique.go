// Package unique holds the bodies that cells run for the generic code of package unique.
package unique

import "github.com/sluice/sluice/session/internal/bind/assist"

// Handle has the layout of unique.Handle.
type Handle[T comparable] struct{ value *T }

// Make stands for unique.Make.
func Make[T comparable](value T) Handle[T] { return Handle[T]{(*T)(assist.Intern(&value))} }

// Value stands for unique.Handle.Value.
func (h Handle[T]) Value() T { return *h.value }
