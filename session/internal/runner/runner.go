// Package runner calls a lowered function that yaegi has compiled. yaegi's own way allocates every register in every
// call, and makes each call from interpreted code through reflect, which together cost more than all the rest.
package runner

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/traefik/yaegi/interp"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
)

// function is the one function of a program.
type function struct {
	start step
	// types are those of its results, its parameters and its temporaries.
	types   []reflect.Type
	results int
	// pointers lists the variables that could keep something alive.
	pointers []int
	idle     sync.Pool
}

// activation is a frame with the variables that it began with, since yaegi makes some of its slots aliases.
type activation struct {
	frame     *frame
	variables []reflect.Value
}

// Of returns the body of the function that a program ends with. Parameters that it is not given are left as they are,
// so they must be set before they are read.
func Of(p *interp.Program, results int) rt.Body {
	root := (*program)(unsafe.Pointer(p)).root
	declaration := root.child[len(root.child)-1]
	body := declaration.child[3]
	shortenCalls(body)
	f := &function{start: stepOf(body.start), types: declaration.types, results: results}
	for i, t := range f.types {
		if goruntime.HasPointers(t) {
			f.pointers = append(f.pointers, i)
		}
	}
	return f.call
}

func (f *function) call(args []reflect.Value) (results []reflect.Value) {
	a, _ := f.idle.Get().(*activation)
	if a == nil {
		a = &activation{frame: newFrame(nil, len(f.types), 0)}
		for i, t := range f.types {
			a.frame.data[i] = reflect.New(t).Elem()
		}
		a.variables = slices.Clone(a.frame.data)
	}
	for i, arg := range args {
		a.variables[f.results+i].Set(arg)
	}
	for next := f.start; next != nil; {
		next = next(a.frame)
	}
	results = make([]reflect.Value, f.results)
	for i := range results {
		// The value is copied into an interface, which for a small one allocates nothing.
		results[i] = reflect.ValueOf(a.frame.data[i].Interface())
	}
	copy(a.frame.data, a.variables)
	for _, i := range f.pointers {
		a.variables[i].SetZero()
	}
	f.idle.Put(a)
	return results
}
