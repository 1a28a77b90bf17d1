package rtype

import (
	"reflect"
	"sync"

	"github.com/sluice/sluice/internal/goruntime"
)

// Forged is a type made by this package. Its pointer type shares its methods.
type Forged struct {
	Type reflect.Type

	capacity int
	// mu guards bound.
	mu    sync.Mutex
	bound map[methodKey]*boundMethod
}

var forged sync.Map

// ForgedOf returns t's maker, or nil if t was compiled or made by reflect.
func ForgedOf(t reflect.Type) *Forged {
	f, _ := forged.Load(t)
	made, _ := f.(*Forged)
	return made
}

// Capacity returns the number of methods that the type has room for.
func (f *Forged) Capacity() int { return f.capacity }

// NewNamed makes a named type that prints as name and has room for the given number of methods. Until Complete is
// called it stands on skeleton, a type laid out like the real underlying type, which lets that refer back to it.
// Without a package, the type only prints as name.
func NewNamed(pkgPath, name string, skeleton reflect.Type, capacity int) *Forged {
	f := &Forged{Type: goruntime.NewType(pkgPath, name, skeleton, capacity), capacity: capacity, bound: map[methodKey]*boundMethod{}}
	forged.Store(f.Type, f)
	return f
}

// Complete gives a named type its underlying type.
func (f *Forged) Complete(underlying reflect.Type) { goruntime.CopyLayout(f.Type, underlying) }

var assertions = goruntime.FindAssertions()

// ForgetAssertions makes compiled code see the type's present methods, and reports whether it could.
func (f *Forged) ForgetAssertions() bool { return assertions.Forget(f.Type) }

// Compiled returns the named type of the executable that prints as name, or nil. A type that has lost exported
// methods to the linker is left out: nothing that a cell can reach has that type, so it can be made afresh.
func Compiled(pkgPath, name string) reflect.Type {
	for _, t := range goruntime.CompiledAs(name) {
		if t.PkgPath() == pkgPath && !goruntime.Pruned(reflect.PointerTo(t)) && !goruntime.Pruned(t) {
			return t
		}
	}
	return nil
}
