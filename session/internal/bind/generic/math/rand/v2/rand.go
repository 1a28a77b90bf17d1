// Package rand holds the bodies that cells run for the generic code of package math/rand/v2.
package rand

import "math/rand/v2"

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// N stands for rand.N.
func N[Int integer](n Int) Int {
	if n > 0 {
		return Int(rand.Uint64N(uint64(n)))
	}
	panic("invalid argument to N")
}

// Rand_N stands for the method Rand.N of Go 1.27.
func Rand_N[Int integer](r *rand.Rand, n Int) Int {
	if n > 0 {
		return Int(r.Uint64N(uint64(n)))
	}
	panic("invalid argument to N")
}
