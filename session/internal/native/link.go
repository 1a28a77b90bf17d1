package native

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
	"github.com/sluice/sluice/session/internal/toolchain"
)

// header is the prelude's Header.
type header struct {
	Code        *rt.Code
	Threads     unsafe.Pointer
	Main        unsafe.Pointer
	Goroutine   func() *goruntime.Goroutine
	SharedFrame func() *rt.Frame
	Framed      func(unsafe.Pointer) unsafe.Pointer
	Check       func(*rt.Frame)
}

// ErrNotBuilt says that a module is not in the cache.
var ErrNotBuilt = errors.New("the build is not in the cache")

// Linked is a module whose functions have been installed.
type Linked struct {
	module *Module
	lines  *rt.Lines
	// entries holds the lower.Entries of each function, and then the maker of the loop.
	entries []unsafe.Pointer
}

// Link loads the module's build, gives it the symbols that resolve leads to, and installs each function in its code.
func (m *Module) Link(resolve func(f *Function, ref any) any) (*Linked, error) {
	key := m.Key()
	p := toolchain.Cached(key)
	if p == nil {
		return nil, ErrNotBuilt
	}
	entries, err := p.Lookup(ownName(key) + "Entries")
	if err != nil {
		return nil, err
	}
	l := &Linked{m, &rt.Lines{Module: ownName(key), At: m.Lines}, entries.(func() []unsafe.Pointer)()}
	l.lines.Publish()
	// Functions refer to each other's symbols, so all are allocated first.
	tables := make([]reflect.Value, len(m.Functions))
	for i, f := range m.Functions {
		fields := []reflect.StructField{{Name: "Header", Type: reflect.TypeFor[header]()}}
		for j, s := range f.Unit.Symbols {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("S", j), Type: s.Bind(s.Ref).Type()})
		}
		tables[i] = reflect.New(reflect.StructOf(fields)).Elem()
		f.Symbols = tables[i].Addr().UnsafePointer()
	}
	natives := make([]*rt.Native, len(m.Functions))
	for i, f := range m.Functions {
		*(*header)(f.Symbols) = header{f.Code, unsafe.Pointer(&rt.Threads), unsafe.Pointer(&rt.Main), goruntime.GoroutineFunc(), rt.SharedFrame, rt.Framed, rt.Check}
		for j, s := range f.Unit.Symbols {
			tables[i].Field(1 + j).Set(s.Bind(resolve(f, s.Ref)))
		}
		natives[i] = l.native(f, l.entries[4*i:])
		natives[i].Publish()
	}
	for i, f := range m.Functions {
		f.Code.Install(natives[i])
	}
	return l, nil
}

func (l *Linked) native(f *Function, entries []unsafe.Pointer) *rt.Native {
	n := &rt.Native{Lines: l.lines, Symbols: f.Symbols}
	symbols, recovers := reflect.ValueOf(f.Symbols), f.Recovers
	bind := func(fn unsafe.Pointer, parameters ...reflect.Type) rt.Body {
		if fn == nil {
			return nil
		}
		parameters = append([]reflect.Type{rtype.PointerShape, reflect.TypeFor[*rt.Frame]()}, parameters...)
		call := goruntime.FromWord(reflect.FuncOf(parameters, slices.Collect(f.Code.Signature.Outs()), false), fn)
		return func(args []reflect.Value) []reflect.Value { return call.Call(slices.Insert(args, 0, symbols)) }
	}
	n.Resume = bind(entries[1], reflect.TypeFor[int](), reflect.TypeFor[[]unsafe.Pointer]())
	if n.Body = bind(entries[0], slices.AppendSeq(slices.Clone(f.Code.Free), f.Code.Signature.Ins())...); recovers && n.Body != nil {
		body := n.Body
		n.Body = func(args []reflect.Value) []reflect.Value {
			(*rt.Frame)(args[0].UnsafePointer()).Own = true
			return body(args)
		}
	}
	if entries[2] != nil {
		n.ValueCode = goruntime.Code(entries[2])
	}
	if entries[3] != nil {
		n.MethodCode = goruntime.Code(entries[3])
	}
	return n
}

// Loop returns the module's loop over a closure of the looped function, or else over a function value.
func (l *Linked) Loop(closure *rt.Closure, fn unsafe.Pointer) udf.Loop {
	args := []reflect.Value{reflect.ValueOf(fn)}
	if l.module.Looped != nil {
		args = append([]reflect.Value{reflect.ValueOf(l.module.Looped.Symbols)}, closure.Free...)
	}
	in := make([]reflect.Type, len(args))
	for i, arg := range args {
		in[i] = arg.Type()
	}
	maker := goruntime.FromWord(reflect.FuncOf(in, []reflect.Type{rtype.PointerShape}, false), l.entries[len(l.entries)-1])
	word, within := maker.Call(args)[0].UnsafePointer(), &rt.Native{Lines: l.lines}
	loop := *(*func(*rt.Frame, int, []udf.Column, *int))(unsafe.Pointer(&word))
	return func(n int, columns []udf.Column, at *int) {
		rt.Within(within, func(fr *rt.Frame) { loop(fr, n, columns, at) })
	}
}
