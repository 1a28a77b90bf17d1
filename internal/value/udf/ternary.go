package udf

// Of3x1 wraps a function of three parameters and one result.
func Of3x1[A, B, C, R any](f func(A, B, C) R) *Func {
	return compiled(f, of3x1[A, B, C, R](f), func(n int, c []Column, at *int) {
		for i := range n {
			*at = i
			*(*R)(At(&c[3], i)) = f(*(*A)(At(&c[0], i)), *(*B)(At(&c[1], i)), *(*C)(At(&c[2], i)))
		}
	})
}
