package native

import (
	"fmt"
	"plugin"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Linked is a loaded plugin with its symbols filled in. One plugin may be linked many times.
type Linked struct {
	module *Module
	// entries holds each function's body and its maker of values, and then the maker of the loop.
	entries []unsafe.Pointer
}

// Link gives the plugin that was built from the module's source the symbols that resolve leads to.
func (m *Module) Link(p *plugin.Plugin, resolve func(f *Function, ref any) any) (*Linked, error) {
	link, err := p.Lookup("Link")
	if err != nil {
		return nil, err
	}
	values := []reflect.Value{reflect.ValueOf(rt.CurrentFrame), reflect.ValueOf(rt.Check)}
	for _, f := range m.Functions {
		for _, s := range f.Unit.Symbols {
			values = append(values, s.Bind(resolve(f, s.Ref)))
		}
	}
	fields := make([]reflect.StructField, len(values))
	for i, v := range values {
		fields[i] = reflect.StructField{Name: fmt.Sprint("S", i), Type: v.Type()}
	}
	symbols := reflect.New(reflect.StructOf(fields))
	for i, v := range values {
		symbols.Elem().Field(i).Set(v)
	}
	return &Linked{m, link.(func(unsafe.Pointer) []unsafe.Pointer)(symbols.UnsafePointer())}, nil
}

// Body returns a function as package rt calls it.
func (l *Linked) Body(f *Function) rt.Body {
	in := append([]reflect.Type{reflect.TypeFor[*rt.Frame]()}, f.parameters()...)
	signature := reflect.FuncOf(in, slices.Collect(f.Signature.Outs()), false)
	return goruntime.FromWord(signature, l.entries[2*slices.Index(l.module.Functions, f)]).Call
}

// Value returns a compiled closure of a function that needs no frame.
func (l *Linked) Value(f *Function, free []reflect.Value) unsafe.Pointer {
	return callMaker(l.entries[2*slices.Index(l.module.Functions, f)+1], free)
}

// Loop is a udf.Loop that runs within a frame.
type Loop = func(fr *rt.Frame, n int, columns []udf.Column, at *int)

// Loop returns the module's loop, given the looped function's captured variables or else the function value.
func (l *Linked) Loop(free []reflect.Value) Loop {
	loop := callMaker(l.entries[len(l.entries)-1], free)
	return *(*Loop)(unsafe.Pointer(&loop))
}

func callMaker(maker unsafe.Pointer, args []reflect.Value) unsafe.Pointer {
	in := make([]reflect.Type, len(args))
	for i, arg := range args {
		in[i] = arg.Type()
	}
	return goruntime.FromWord(reflect.FuncOf(in, []reflect.Type{rtype.PointerShape}, false), maker).Call(args)[0].UnsafePointer()
}
