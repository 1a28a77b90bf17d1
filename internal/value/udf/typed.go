package udf

import (
	"reflect"
	"unsafe"
)

// The constructors in this file are named for their counts of parameters and results. In a cell, each one stands
// for Reflect.

// Of1x0 wraps a function of one parameter and no result.
func Of1x0[A any](f func(A)) *Func {
	return compiled(f, of1x0[A](f), func(n int, c []Column, at *int) {
		a := c[0]
		for i := range n {
			*at = i
			f(*(*A)(At(&a, i)))
		}
	})
}

// Of1x1 wraps a function of one parameter and one result.
func Of1x1[A, R any](f func(A) R) *Func {
	return compiled(f, of1x1[A, R](f), func(n int, c []Column, at *int) {
		if c[0].Index == nil && c[1].Index == nil {
			a, r := Strided(&c[0]), Strided(&c[1])
			for i := range n {
				*at = i
				*(*R)(r.At(i)) = f(*(*A)(a.At(i)))
			}
			return
		}
		a, r := c[0], c[1]
		for i := range n {
			*at = i
			*(*R)(At(&r, i)) = f(*(*A)(At(&a, i)))
		}
	})
}

// Of1x2 wraps a function of one parameter and two results.
func Of1x2[A, R, S any](f func(A) (R, S)) *Func {
	return compiled(f, of1x2[A, R, S](f), func(n int, c []Column, at *int) {
		if c[0].Index == nil && c[1].Index == nil && c[2].Index == nil {
			a, r, s := Strided(&c[0]), Strided(&c[1]), Strided(&c[2])
			for i := range n {
				*at = i
				*(*R)(r.At(i)), *(*S)(s.At(i)) = f(*(*A)(a.At(i)))
			}
			return
		}
		a, r, s := c[0], c[1], c[2]
		for i := range n {
			*at = i
			*(*R)(At(&r, i)), *(*S)(At(&s, i)) = f(*(*A)(At(&a, i)))
		}
	})
}

// Of2x1 wraps a function of two parameters and one result.
func Of2x1[A, B, R any](f func(A, B) R) *Func {
	return compiled(f, of2x1[A, B, R](f), func(n int, c []Column, at *int) {
		if in := Dense[B](&c[1], n); in != nil && c[0].Stride == 0 && c[2].Stride == 0 {
			a, r := (*A)(c[0].Base), (*R)(c[2].Base)
			for i, b := range in {
				*at = i
				*r = f(*a, b)
			}
			return
		}
		if c[1].Index == nil && samePicks(&c[0], &c[2], n) {
			totals, b := Strided(&c[0]), Strided(&c[1])
			for i, slot := range c[0].Index[:n] {
				*at = i
				total := totals.At(int(slot))
				*(*R)(total) = f(*(*A)(total), *(*B)(b.At(i)))
			}
			return
		}
		a, b, r := c[0], c[1], c[2]
		for i := range n {
			*at = i
			*(*R)(At(&r, i)) = f(*(*A)(At(&a, i)), *(*B)(At(&b, i)))
		}
	})
}

// Of3x2 wraps a function of three parameters and two results.
func Of3x2[A, B, C, R, S any](f func(A, B, C) (R, S)) *Func {
	return compiled(f, of3x2[A, B, C, R, S](f), func(n int, c []Column, at *int) {
		for i := range n {
			*at = i
			*(*R)(At(&c[3], i)), *(*S)(At(&c[4], i)) = f(*(*A)(At(&c[0], i)), *(*B)(At(&c[1], i)), *(*C)(At(&c[2], i)))
		}
	})
}

// Of4x2 wraps a function of four parameters and two results.
func Of4x2[A, B, C, D, R, S any](f func(A, B, C, D) (R, S)) *Func {
	return compiled(f, of4x2[A, B, C, D, R, S](f), func(n int, c []Column, at *int) {
		for i := range n {
			*at = i
			*(*R)(At(&c[4], i)), *(*S)(At(&c[5], i)) = f(
				*(*A)(At(&c[0], i)), *(*B)(At(&c[1], i)), *(*C)(At(&c[2], i)), *(*D)(At(&c[3], i)))
		}
	})
}

// Dense returns the first n values of a column if they lie side by side, and otherwise nil.
func Dense[T any](c *Column, n int) []T {
	if first := (*T)(c.Base); c.Index == nil && first != nil && c.Stride == unsafe.Sizeof(*first) {
		return unsafe.Slice(first, n)
	}
	return nil
}

// samePicks reports whether two columns are one, with an index: the totals of keys.
func samePicks(a, b *Column, n int) bool {
	return n > 0 && a.Index != nil && b.Index != nil && &a.Index[0] == &b.Index[0] && a.Base == b.Base && a.Stride == b.Stride
}

func compiled(f any, remake Remaker, loop Loop) *Func {
	if adopted := Adopt(f); adopted != nil {
		return adopted
	}
	return &Func{Type: reflect.TypeOf(f), Loop: loop, Remake: remake}
}
