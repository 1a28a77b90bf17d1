package udf

import "reflect"

// Adopt lets an interpreter take over the functions that it made; it returns nil for any other function.
// It is set once, while packages are initialised.
var Adopt = func(f any) *Func { return nil }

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
