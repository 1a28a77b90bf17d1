package rt

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Assertion holds the conversions and assertions from an interface type to another type.
type Assertion struct{ From, To reflect.Type }

// Convert returns v as the interface To, and whether it is not nil and implements that.
func (a Assertion) Convert(v goruntime.Iface) (goruntime.Iface, bool) {
	if tab := goruntime.Tab(a.To, goruntime.Dynamic(a.From, v.Tab)); tab != nil {
		return goruntime.Iface{Tab: tab, Data: v.Data}, true
	}
	return goruntime.Iface{}, false
}

// Fail raises the error of an assertion that does not hold for v.
func (a Assertion) Fail(v goruntime.Iface) {
	panic(runtimeError("interface conversion: " + a.mismatch(v)))
}

func (a Assertion) mismatch(v goruntime.Iface) string {
	toInterface := a.To.Kind() == reflect.Interface
	switch {
	case v.Tab == nil && toInterface:
		return fmt.Sprintf("interface is nil, not %v", a.To)
	case v.Tab == nil:
		return fmt.Sprintf("%v is nil, not %v", a.From, a.To)
	}
	dynamic := goruntime.TypeAt(goruntime.Dynamic(a.From, v.Tab))
	if toInterface {
		for m := range a.To.Methods() {
			one := rtype.InterfaceOf([]rtype.Method{{Name: m.Name, PkgPath: m.PkgPath, Type: m.Type}})
			if !dynamic.Implements(one) {
				return fmt.Sprintf("%v is not %v: missing method %s", dynamic, a.To, m.Name)
			}
		}
	}
	message := fmt.Sprintf("%v is %v, not %v", a.From, dynamic, a.To)
	if dynamic.String() == a.To.String() {
		message += " (types from different scopes)"
	}
	return message
}

// MethodOf returns method i of v's interface, as a function whose first parameter is v's data word.
func MethodOf(v goruntime.Iface, i int) unsafe.Pointer {
	if v.Tab == nil {
		NilPanic()
	}
	fn, _ := Safe(goruntime.TabMethod(v.Tab, i))
	return fn
}

// Convert returns the conversion between two types, by address.
func Convert(from, to reflect.Type) func(in, out unsafe.Pointer) {
	return func(in, out unsafe.Pointer) { rtype.At(to, out).Set(rtype.At(from, in).Convert(to)) }
}
