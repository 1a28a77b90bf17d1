// Package udf gives every user function one untyped calling convention, so that each operator is written once
// whether its function was compiled with the program, is interpreted, or was built by the native tier.
package udf

import (
	"reflect"
	"unsafe"
)

// Column locates one argument or result of each call in a batch. Call i uses the value at Base + i*Stride, or at
// Base + Index[i]*Stride when Index is not nil. A stride of zero therefore names an accumulator, and a stride larger
// than the value names a field of each row.
//
// It is an alias so that code built apart from this package can spell the same type.
type Column = struct {
	Base   unsafe.Pointer
	Stride uintptr
	Index  []int32
}

// Loop calls a function n times in order. The columns hold its parameters, then its results; each call's results are
// stored before the next call's arguments are read. After a panic, *at is the number of the call that raised it.
type Loop = func(n int, columns []Column, at *int)

// Func is a user function, fixed at the moment it was handed to an operator.
type Func struct {
	_ Shared
	// Type is the function's signature.
	Type reflect.Type `ship:"-"`
	// Loop applies the function to a batch. It may be called from several goroutines.
	Loop Loop `ship:"-"`
	// Err says why the function cannot be used in a data flow. The action that needs it fails with this error.
	Err error
	// Tier says how the function runs at the moment. Nil means "compiled".
	Tier func() string `ship:"-"`
	// Access is what is known of how the function treats memory.
	Access Access `ship:"-"`
	// Check, if not nil, fails once the function has changed what it captures.
	Check func() error `ship:"-"`
	// Remake makes the function again in a worker of a cluster.
	Remake Remaker
}

// Access holds facts about a function, each of which spares a copy. The zero value assumes the worst.
type Access struct {
	// Reads has a bit for each parameter through which the function writes nothing, and which it keeps nowhere but
	// in its results. Drops has those that are not in its results either.
	Reads, Drops uint8
	// Settled says that nothing writes to what the function has returned.
	Settled bool
}

// At returns the address of the column's value for call i.
func At(c *Column, i int) unsafe.Pointer {
	if c.Index != nil {
		i = int(c.Index[i])
	}
	return unsafe.Add(c.Base, uintptr(i)*c.Stride) //nolint:gosec // Batches are far smaller than the address space.
}

// Strides is a column without an index. It is small enough for a loop to keep in registers, which a Column is not.
type Strides struct {
	base   unsafe.Pointer
	stride int
}

// Strided leaves out a column's index.
func Strided(c *Column) Strides { return Strides{c.Base, int(c.Stride)} }

// At returns the address of value i.
func (s Strides) At(i int) unsafe.Pointer { return unsafe.Add(s.base, i*s.stride) }

// From returns the values from i on.
func (s Strides) From(i int) Strides { return Strides{s.At(i), s.stride} }

// Advance moves the columns past n calls.
func Advance(columns []Column, n int) {
	for i := range columns {
		if column := &columns[i]; column.Index != nil {
			column.Index = column.Index[n:]
		} else {
			column.Base = unsafe.Add(column.Base, n*int(column.Stride))
		}
	}
}
