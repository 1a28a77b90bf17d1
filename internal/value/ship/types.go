package ship

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// TypeMaker travels in the place of a type that a session made.
type TypeMaker interface{ MakeType() (reflect.Type, error) }

// FuncMaker travels in the place of a function that a session made.
type FuncMaker interface {
	MakeFunc() (unsafe.Pointer, error)
}

// Cells lets a session speak for its types and functions. Each hook returns nil for any other.
type Cells struct {
	// Type is asked for each type that is not a named type of the executable.
	Type func(t reflect.Type) TypeMaker
	// Func is asked first for each function value, given as its word.
	Func func(fn unsafe.Pointer) (FuncMaker, error)
}

var cells atomic.Pointer[Cells]

// Serve lets the types and functions of cells travel. Like those types, it holds for the whole process.
func Serve(c Cells) { cells.Store(&c) }

// A type's name starts with one of these.
const (
	compiledType = "c" // Its key and its place among those with that key follow.
	pointerType  = "*" // The name of the element follows.
	madeType     = "m" // A packed TypeMaker follows.
)

var namesByType, typesByName sync.Map

// TypeName implements value.Foreign.
func (port) TypeName(t reflect.Type) (string, error) {
	if name, ok := namesByType.Load(t); ok {
		return name.(string), nil
	}
	name, err := nameOf(t)
	if err == nil {
		namesByType.Store(t, name)
	}
	return name, err
}

func nameOf(t reflect.Type) (string, error) {
	if t.Name() != "" || t.Kind() == reflect.Interface {
		if i := slices.Index(compiledTypes(keyOf(t)), t); i >= 0 {
			return fmt.Sprintf("%s%c%s", compiledType, byte('0'+i), keyOf(t)), nil
		}
	}
	if t.Name() == "" && t.Kind() == reflect.Pointer { // A maker holds a reflect.Type, which is itself a pointer.
		name, err := port{}.TypeName(t.Elem())
		return pointerType + name, err
	}
	var maker TypeMaker
	if c := cells.Load(); c != nil {
		maker = c.Type(t)
	}
	if maker == nil && (t.Name() != "" || t.Kind() == reflect.Interface) {
		return "", fmt.Errorf("the type %v is not in the executable", t)
	} else if maker == nil {
		maker = compositeOf(t)
	}
	data, err := port{}.pack(maker)
	return madeType + string(data), err
}

// TypeNamed implements value.Foreign.
func (port) TypeNamed(name string) (reflect.Type, error) {
	if t, ok := typesByName.Load(name); ok {
		return t.(reflect.Type), nil
	}
	t, err := typeNamed(name)
	if err == nil {
		typesByName.Store(name, t)
	}
	return t, err
}

func typeNamed(name string) (reflect.Type, error) {
	switch name[:1] {
	case pointerType:
		t, err := port{}.TypeNamed(name[1:])
		if err != nil {
			return nil, err
		}
		return reflect.PointerTo(t), nil
	case compiledType:
		if all, i := compiledTypes(name[2:]), int(name[1]-'0'); i < len(all) {
			return all[i], nil
		}
		return nil, fmt.Errorf("the type %s is not in this executable, so the driver and the worker are different programs", name[2:])
	}
	maker, err := port{}.unpack([]byte(name[1:]))
	if err != nil {
		return nil, err
	}
	return maker.(TypeMaker).MakeType()
}

// composite describes a type that has no name.
type composite struct {
	kind     reflect.Kind
	length   int
	variadic bool
	dir      reflect.ChanDir
	in, out  []reflect.Type // The key or the parameters; the element or the results.
	fields   []reflect.StructField
}

func compositeOf(t reflect.Type) composite {
	c := composite{kind: t.Kind()}
	switch c.kind {
	case reflect.Struct:
		c.fields = slices.Collect(t.Fields())
		return c
	case reflect.Func:
		c.in, c.out, c.variadic = slices.Collect(t.Ins()), slices.Collect(t.Outs()), t.IsVariadic()
		return c
	case reflect.Map:
		c.in = []reflect.Type{t.Key()}
	case reflect.Array:
		c.length = t.Len()
	case reflect.Chan:
		c.dir = t.ChanDir()
	}
	c.out = []reflect.Type{t.Elem()}
	return c
}

func (c composite) MakeType() (reflect.Type, error) {
	switch c.kind {
	case reflect.Struct:
		return c.structure()
	case reflect.Func:
		return reflect.FuncOf(c.in, c.out, c.variadic), nil
	case reflect.Map:
		return reflect.MapOf(c.in[0], c.out[0]), nil
	case reflect.Array:
		return reflect.ArrayOf(c.length, c.out[0]), nil
	case reflect.Chan:
		return reflect.ChanOf(c.dir, c.out[0]), nil
	}
	return reflect.SliceOf(c.out[0]), nil
}

func (c composite) structure() (t reflect.Type, err error) {
	defer func() {
		if p := recover(); p != nil { // Reflection cannot embed every type.
			err = fmt.Errorf("a struct type without a name cannot be made in the worker (%v); declare it with a name", p)
		}
	}()
	return reflect.StructOf(c.fields), nil
}
