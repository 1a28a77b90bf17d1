// Package weak holds the bodies that cells run for the generic code of package weak.
package weak

import (
	"unsafe"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Pointer has the layout of weak.Pointer.
type Pointer[T any] struct {
	_ [0]*T
	u unsafe.Pointer
}

// Make stands for weak.Make.
func Make[T any](p *T) Pointer[T] { return Pointer[T]{u: assist.Weaken(unsafe.Pointer(p))} }

// Value stands for weak.Pointer.Value.
func (p Pointer[T]) Value() *T { return (*T)(assist.Strengthen(p.u)) }
