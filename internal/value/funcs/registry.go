package funcs

import (
	"fmt"
	"reflect"
	"sync"
)

// registry maps a name to its func(A) F, or to nil if it was given to two.
var registry sync.Map

// Register names a func(A) F.
func Register(name string, build any) {
	if _, taken := registry.LoadOrStore(name, build); taken {
		registry.Store(name, nil)
	}
}

// Registered stands for the result of a registered function.
type Registered struct {
	Name string
	// Argument is a slice of one value, which keeps its type even if that is an interface.
	Argument any
}

// Check fails unless the name stands for exactly one function in this process.
func (r Registered) Check() error {
	switch build, known := registry.Load(r.Name); {
	case !known:
		return fmt.Errorf("the function %q is not registered in the worker; call engine.Register in the declaration of a package variable", r.Name)
	case build == nil:
		return fmt.Errorf("two functions are registered as %q", r.Name)
	}
	return nil
}

// Build calls the function. Check must have passed.
func (r Registered) Build() reflect.Value {
	build, _ := registry.Load(r.Name)
	return reflect.ValueOf(build).Call([]reflect.Value{reflect.ValueOf(r.Argument).Index(0)})[0]
}
