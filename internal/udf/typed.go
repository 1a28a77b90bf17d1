package udf

import "reflect"

// The constructors in this file are named for their counts of parameters and results. In a cell, each one stands
// for Reflect.

// Of1x0 wraps a function of one parameter and no result.
func Of1x0[A any](f func(A)) *Func {
	return compiled(f, func(n int, c []Column, at *int) {
		a := c[0]
		for i := range n {
			*at = i
			f(*(*A)(At(&a, i)))
		}
	})
}

// Of1x1 wraps a function of one parameter and one result.
func Of1x1[A, R any](f func(A) R) *Func {
	return compiled(f, func(n int, c []Column, at *int) {
		a, r := c[0], c[1]
		for i := range n {
			*at = i
			*(*R)(At(&r, i)) = f(*(*A)(At(&a, i)))
		}
	})
}

// Of1x2 wraps a function of one parameter and two results.
func Of1x2[A, R, S any](f func(A) (R, S)) *Func {
	return compiled(f, func(n int, c []Column, at *int) {
		a, r, s := c[0], c[1], c[2]
		for i := range n {
			*at = i
			*(*R)(At(&r, i)), *(*S)(At(&s, i)) = f(*(*A)(At(&a, i)))
		}
	})
}

// Of2x1 wraps a function of two parameters and one result.
func Of2x1[A, B, R any](f func(A, B) R) *Func {
	return compiled(f, func(n int, c []Column, at *int) {
		a, b, r := c[0], c[1], c[2]
		for i := range n {
			*at = i
			*(*R)(At(&r, i)) = f(*(*A)(At(&a, i)), *(*B)(At(&b, i)))
		}
	})
}

// Of3x2 wraps a function of three parameters and two results.
func Of3x2[A, B, C, R, S any](f func(A, B, C) (R, S)) *Func {
	return compiled(f, func(n int, c []Column, at *int) {
		for i := range n {
			*at = i
			*(*R)(At(&c[3], i)), *(*S)(At(&c[4], i)) = f(*(*A)(At(&c[0], i)), *(*B)(At(&c[1], i)), *(*C)(At(&c[2], i)))
		}
	})
}

// Of4x2 wraps a function of four parameters and two results.
func Of4x2[A, B, C, D, R, S any](f func(A, B, C, D) (R, S)) *Func {
	return compiled(f, func(n int, c []Column, at *int) {
		for i := range n {
			*at = i
			*(*R)(At(&c[4], i)), *(*S)(At(&c[5], i)) = f(
				*(*A)(At(&c[0], i)), *(*B)(At(&c[1], i)), *(*C)(At(&c[2], i)), *(*D)(At(&c[3], i)))
		}
	})
}

func compiled(f any, loop Loop) *Func {
	if adopted := Adopt(f); adopted != nil {
		return adopted
	}
	return &Func{Type: reflect.TypeOf(f), Loop: loop}
}
