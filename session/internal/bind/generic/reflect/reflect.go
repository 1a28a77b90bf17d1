// Package reflect holds the bodies that cells run for the generic functions of package reflect.
package reflect

import "reflect"

// TypeFor stands for reflect.TypeFor.
func TypeFor[T any]() reflect.Type { return reflect.TypeOf((*T)(nil)).Elem() }

// TypeAssert stands for reflect.TypeAssert.
func TypeAssert[T any](v reflect.Value) (T, bool) {
	value, ok := v.Interface().(T)
	return value, ok
}
