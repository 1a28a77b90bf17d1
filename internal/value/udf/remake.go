package udf

// Each constructor has a Remaker. Its type carries the type arguments to a worker, which so gets the same typed loop.

type (
	of1x0[A any]                func(A)
	of1x1[A, R any]             func(A) R
	of1x2[A, R, S any]          func(A) (R, S)
	of2x1[A, B, R any]          func(A, B) R
	of3x1[A, B, C, R any]       func(A, B, C) R
	of3x2[A, B, C, R, S any]    func(A, B, C) (R, S)
	of4x2[A, B, C, D, R, S any] func(A, B, C, D) (R, S)
	reflected                   struct{ f any }
)

func (f of1x0[A]) Func() *Func                { return Of1x0(f) }
func (f of1x1[A, R]) Func() *Func             { return Of1x1(f) }
func (f of1x2[A, R, S]) Func() *Func          { return Of1x2(f) }
func (f of2x1[A, B, R]) Func() *Func          { return Of2x1(f) }
func (f of3x1[A, B, C, R]) Func() *Func       { return Of3x1(f) }
func (f of3x2[A, B, C, R, S]) Func() *Func    { return Of3x2(f) }
func (f of4x2[A, B, C, D, R, S]) Func() *Func { return Of4x2(f) }
func (r reflected) Func() *Func               { return Reflect(r.f) }
