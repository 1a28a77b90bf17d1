package goruntime

import "unsafe"

// These are the calls that the compiler makes for a map. Each takes the descriptor of the map's type and its word.

// MapAccess returns the address of a key's element, and whether there is one.
//
//go:linkname MapAccess runtime.mapaccess2
//go:noescape
func MapAccess(descriptor, m, key unsafe.Pointer) (unsafe.Pointer, bool)

// MapAssign returns the address of a key's element, which it adds if need be.
//
//go:linkname MapAssign runtime.mapassign
func MapAssign(descriptor, m, key unsafe.Pointer) unsafe.Pointer

// MapDelete is the built-in delete.
//
//go:linkname MapDelete runtime.mapdelete
//go:noescape
func MapDelete(descriptor, m, key unsafe.Pointer)

// MapIterator holds the addresses of an entry. Key is nil after the last.
type MapIterator struct{ Key, Elem, _, _ unsafe.Pointer }

// MapFirst sets the iterator to the first entry.
//
//go:linkname MapFirst runtime.mapiterinit
func MapFirst(descriptor, m unsafe.Pointer, it *MapIterator)

// MapNext advances the iterator.
//
//go:linkname MapNext runtime.mapiternext
func MapNext(it *MapIterator)

// Move copies a value of the described type.
//
//go:linkname Move runtime.typedmemmove
//go:noescape
func Move(descriptor, to, from unsafe.Pointer)
