package udf

// OfSeqYield wraps a function of a partition's number, its rows and a yield function.
func OfSeqYield[S, Y any](f func(int, S, Y) error) *Func {
	return compiled(f, of3x1[int, S, Y, error](f), func(n int, c []Column, at *int) {
		for i := range n {
			*at = i
			*(*error)(At(&c[3], i)) = f(*(*int)(At(&c[0], i)), *(*S)(At(&c[1], i)), *(*Y)(At(&c[2], i)))
		}
	})
}
