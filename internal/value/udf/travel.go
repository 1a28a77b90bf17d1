package udf

import "github.com/sluice/sluice/internal/value/funcs"

// Shared, as the first field of a struct, has the struct sent to each worker of a cluster once, however many functions
// point to it. Sent back, the pointer is the driver's again.
type Shared struct{}

// Driver, as the first field of a struct, says that it is the engine's own state. It is never copied, and no task can
// use it.
type Driver struct{}

// Remaker travels in the place of a Func.
type Remaker interface{ Func() *Func }

// Maker holds what a closure captures.
type Maker[F any] interface{ Make() F }

// Closure returns the maker's function, which can travel to a worker if the maker can.
func Closure[F any](maker Maker[F]) F {
	f := maker.Make()
	Remember(f, maker)
	return f
}

// Bind returns build(argument), which can travel if both of those can.
func Bind[A, F any](argument A, build func(A) F) F { return Closure[F](bound[A, F]{argument, build}) }

type bound[A, F any] struct {
	argument A
	build    func(A) F
}

func (b bound[A, F]) Make() F { return b.build(b.argument) }

// Remember is the part of Closure that cells need compiled.
func Remember(f, maker any) { funcs.Remember(f, maker) }

// Register names a func(A) F. Its result is to be told of each F that is made, with a slice of the one argument.
func Register(name string, build any) (made func(f, argument any)) {
	funcs.Register(name, build)
	return func(f, argument any) { funcs.Remember(f, funcs.Registered{Name: name, Argument: argument}) }
}
