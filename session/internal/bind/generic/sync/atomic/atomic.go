// Package atomic holds the bodies that cells run for the generic code of package sync/atomic.
package atomic

import (
	"sync/atomic"
	"unsafe"
)

// Pointer has the layout of atomic.Pointer.
type Pointer[T any] struct{ word unsafe.Pointer }

// Load stands for atomic.Pointer.Load.
func (p *Pointer[T]) Load() *T { return (*T)(atomic.LoadPointer(&p.word)) }

// Store stands for atomic.Pointer.Store.
func (p *Pointer[T]) Store(to *T) { atomic.StorePointer(&p.word, unsafe.Pointer(to)) }

// Swap stands for atomic.Pointer.Swap.
func (p *Pointer[T]) Swap(to *T) *T { return (*T)(atomic.SwapPointer(&p.word, unsafe.Pointer(to))) }

// CompareAndSwap stands for atomic.Pointer.CompareAndSwap.
func (p *Pointer[T]) CompareAndSwap(from, to *T) bool {
	return atomic.CompareAndSwapPointer(&p.word, unsafe.Pointer(from), unsafe.Pointer(to))
}
