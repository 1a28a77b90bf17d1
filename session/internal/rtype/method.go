package rtype

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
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
type boundMethod struct {
	call               atomic.Pointer[Method]
	byPointer, byValue int32
}

// SetMethods replaces the method set of the type and of its pointer, and reports whether more than bodies changed.
func (f *Forged) SetMethods(methods []Method) (changed bool, err error) {
	if len(methods) > f.capacity {
		return false, fmt.Errorf("type %v has room for %d methods; declare it again together with them", f.Type, f.capacity)
	}
	var onValue, onPointer []methodEntry
	var exported [2]uint16
	for _, m := range sorted(methods) {
		bound, err := f.bind(m)
		if err != nil {
			return false, err
		}
		entry := methodEntry{nameOffset(m.Name, m.PkgPath), typeOffset(m.Type), bound.byPointer, bound.byPointer}
		isExported := uint16(1 - min(len(m.PkgPath), 1))
		onPointer, exported[0] = append(onPointer, entry), exported[0]+isExported
		if m.OnValue {
			entry.direct = bound.byValue
			if Direct(f.Type) {
				entry.viaInterface = bound.byValue
			}
			onValue, exported[1] = append(onValue, entry), exported[1]+isExported
		}
	}
	changed = f.pointer.uncommon().set(onPointer, exported[0])
	return f.value.uncommon().set(onValue, exported[1]) || changed, nil
}

func (u *uncommon) set(entries []methodEntry, exported uint16) (changed bool) {
	if slices.Equal(entries, u.entries(int(u.count))) {
		return false
	}
	copy(u.entries(len(entries)), entries)
	u.count, u.exported = uint16(len(entries)), exported
	return true
}

func (f *Forged) bind(m Method) (*boundMethod, error) {
	key := methodKey{m.Name, m.PkgPath, m.Type}
	bound := f.bound[key]
	if bound == nil {
		bound = &boundMethod{}
		f.bound[key] = bound
	}
	bound.call.Store(&m)
	var err error
	if bound.byPointer == 0 {
		bound.byPointer, err = newEntryPoint(Signature(m.Type, PointerShape), func(args []reflect.Value) []reflect.Value {
			return bound.call.Load().Call(args)
		})
	}
	if bound.byValue == 0 && m.OnValue && err == nil {
		bound.byValue, err = newEntryPoint(Signature(m.Type, f.Type), func(args []reflect.Value) []reflect.Value {
			args[0] = reflect.ValueOf(Spill(args[0]))
			return bound.call.Load().Call(args)
		})
	}
	return bound, err
}

// A method table holds bare code addresses, whereas a function made at run time also needs its context in a
// register. Entry point i, in assembly, loads targets[i] as that context and jumps to its code.
const entryPoints = 1 << 16

var (
	targets     [entryPoints]unsafe.Pointer
	usedTargets atomic.Int32

	errNoEntryPoints = errors.New("this session has declared too many methods; restart it")
)

func firstEntryPoint() unsafe.Pointer

func newEntryPoint(signature reflect.Type, body func([]reflect.Value) []reflect.Value) (int32, error) {
	i := usedTargets.Add(1) - 1
	if i >= entryPoints {
		return 0, errNoEntryPoints
	}
	targets[i] = Word(reflect.MakeFunc(signature, body).Interface())
	return offsetOf(unsafe.Add(firstEntryPoint(), i*entryPointSize)), nil
}
