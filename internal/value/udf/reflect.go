package udf

import (
	"reflect"

	"github.com/sluice/sluice/internal/value/funcs"
)

// Adopter is the object behind a function of an interpreter, which has its own way to run that function.
type Adopter interface {
	Adopt(f any) *Func
}

// Adopt returns nil for a compiled function.
func Adopt(f any) *Func {
	if adopter, ok := funcs.Interpreted(f).(Adopter); ok {
		return adopter.Adopt(f)
	}
	return nil
}

// Reflect wraps a function of any signature. It stands in for the typed constructors where they were not compiled
// for the types at hand.
func Reflect(f any) *Func {
	if adopted := Adopt(f); adopted != nil {
		return adopted
	}
	fn := reflect.ValueOf(f)
	call := fn.Call
	if fn.Type().IsVariadic() {
		call = fn.CallSlice
	}
	return &Func{Type: fn.Type(), Loop: LoopOver(fn.Type(), call), Remake: reflected{f}}
}

// LoopOver returns the Loop of a function with the given signature that is called through reflection.
func LoopOver(signature reflect.Type, call func([]reflect.Value) []reflect.Value) Loop {
	return func(n int, columns []Column, at *int) {
		args := make([]reflect.Value, signature.NumIn())
		for i := range n {
			*at = i
			for j := range args {
				args[j] = reflect.NewAt(signature.In(j), At(&columns[j], i)).Elem()
			}
			for j, result := range call(args) {
				reflect.NewAt(signature.Out(j), At(&columns[len(args)+j], i)).Elem().Set(result)
			}
		}
	}
}
