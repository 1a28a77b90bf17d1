package rtype

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
)

// Method is one member of a method set.
type Method struct {
	Name string
	// PkgPath is empty for an exported method.
	PkgPath string
	// Type is the signature without the receiver.
	Type reflect.Type
	// OnValue says that the type itself has the method, and not only a pointer to it.
	OnValue bool
	// Call runs the method. Its first argument is the receiver's address, and all are shapes.
	Call func(args []reflect.Value) []reflect.Value
}

func (m Method) entry(viaInterface, direct goruntime.EntryPoint) goruntime.Method {
	return goruntime.Method{Name: m.Name, PkgPath: m.PkgPath, Type: m.Type, ViaInterface: viaInterface, Direct: direct}
}

func sorted(methods []Method) []Method {
	return slices.SortedFunc(slices.Values(methods), func(a, b Method) int {
		exportedFirst := cmp.Compare(min(len(a.PkgPath), 1), min(len(b.PkgPath), 1))
		return cmp.Or(exportedFirst, cmp.Compare(a.Name, b.Name), cmp.Compare(a.PkgPath, b.PkgPath))
	})
}

type methodKey struct {
	name, pkgPath string
	signature     reflect.Type
}

// boundMethod keeps a method's code addresses for good, since method tables already in use have copied them.
type boundMethod struct{ byPointer, byValue goruntime.EntryPoint }

// SetMethods replaces the method set of the type and of its pointer, and reports whether more than bodies changed.
func (f *Forged) SetMethods(methods []Method) (changed bool, err error) {
	if len(methods) > f.capacity {
		return false, fmt.Errorf("type %v has room for %d methods; declare it again together with them", f.Type, f.capacity)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var onValue, onPointer []goruntime.Method
	for _, m := range sorted(methods) {
		bound, err := f.bind(m)
		if err != nil {
			return false, err
		}
		onPointer = append(onPointer, m.entry(bound.byPointer, bound.byPointer))
		if m.OnValue && goruntime.Direct(f.Type) {
			onValue = append(onValue, m.entry(bound.byValue, bound.byValue))
		} else if m.OnValue {
			onValue = append(onValue, m.entry(bound.byPointer, bound.byValue))
		}
	}
	changed = goruntime.SetMethods(reflect.PointerTo(f.Type), onPointer)
	return goruntime.SetMethods(f.Type, onValue) || changed, nil
}

func (f *Forged) bind(m Method) (*boundMethod, error) {
	key := methodKey{m.Name, m.PkgPath, m.Type}
	bound := f.bound[key]
	if bound == nil {
		bound = &boundMethod{}
		f.bound[key] = bound
	}
	err := aim(&bound.byPointer, Signature(m.Type, PointerShape), m.Call)
	if m.OnValue && err == nil {
		err = aim(&bound.byValue, Signature(m.Type, f.Type), func(args []reflect.Value) []reflect.Value {
			args[0] = reflect.ValueOf(Spill(args[0]))
			return m.Call(args)
		})
	}
	return bound, err
}

// aim makes the entry point call body, and allots it if it is new.
func aim(entry *goruntime.EntryPoint, signature reflect.Type, body func([]reflect.Value) []reflect.Value) error {
	fn := goruntime.Word(reflect.MakeFunc(signature, body).Interface())
	if *entry != (goruntime.EntryPoint{}) {
		entry.Redirect(fn)
	} else if fresh, ok := goruntime.NewEntryPoint(fn); ok {
		*entry = fresh
	} else {
		return errors.New("this session has declared too many methods; restart it")
	}
	return nil
}

// Shortcut has interfaces call fn in place of m.Call, until the methods are next set. If m is on the value and
// interfaces hold that in their data word, fn takes the receiver itself, and otherwise its address.
func (f *Forged) Shortcut(m Method, fn unsafe.Pointer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch bound := f.bound[methodKey{m.Name, m.PkgPath, m.Type}]; {
	case bound == nil:
	case m.OnValue && goruntime.Direct(f.Type):
		bound.byValue.Redirect(fn)
	default:
		bound.byPointer.Redirect(fn)
	}
}
