package rt

import (
	"go/token"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/udf"
)

// Body runs a lowered function. Its arguments are the frame, the captured variables and the parameters.
type Body = func(args []reflect.Value) []reflect.Value

// Code is a function's body, compiled when it is first called.
type Code struct {
	Name string
	// Files resolves the positions of a function written in a cell. It is nil for any other.
	Files *token.FileSet
	// Wrapper marks a function that only forwards to a method, and that recover looks through.
	Wrapper bool
	// Signature is in shapes, without the captured variables.
	Signature reflect.Type
	Compile   func() (Body, error)
	// Native, once Compile has returned, says what each line of NativeFile stands for, if the body is compiled.
	Native atomic.Pointer[[]Location]
	// Origin is for the linker to find its way back.
	Origin any

	once sync.Once
	body Body
	err  error
}

// Closure is a function value made by a cell.
type Closure struct {
	Code *Code
	// Free holds the captured variables: their addresses, or a method's receiver.
	Free []reflect.Value
}

// Func returns the closure as a function that compiled code can call.
func (c *Closure) Func() unsafe.Pointer { return goruntime.MakeFunc(c.Code.Signature, c) }

// ClosureOf is the inverse of Func. It returns nil for a compiled function.
func ClosureOf(fn unsafe.Pointer) *Closure {
	c, _ := goruntime.CallableOf(fn).(*Closure)
	return c
}

// Adopt implements udf.Adopter.
func (c *Closure) Adopt(f any) *udf.Func { return c.Code.Origin.(udf.Adopter).Adopt(f) }

// Call calls the closure. Arguments and results are shapes.
func (c *Closure) Call(args []reflect.Value) (results []reflect.Value) {
	code, t := c.Code, currentThread()
	code.once.Do(func() { code.body, code.err = code.Compile() })
	if code.err != nil {
		t.abort(Errored, code.err.Error())
	}
	fr := t.enter(code)
	all := append(make([]reflect.Value, 0, 1+len(c.Free)+len(args)), reflect.ValueOf(fr))
	all = append(append(all, c.Free...), args...)
	if p := fr.try(func() { results = code.body(all) }); p != nil {
		return fr.unwind(p)
	}
	fr.leave()
	return results
}

// Slot is a declared function, which callers reach indirectly so that a later cell can replace it.
type Slot struct {
	current atomic.Pointer[version]
}

type version struct {
	closure *Closure
	fn      unsafe.Pointer
}

// Set makes code the function's body.
func (s *Slot) Set(code *Code) {
	closure := &Closure{Code: code}
	s.current.Store(&version{closure, closure.Func()})
}

// Code returns the function's present body.
func (s *Slot) Code() *Code { return s.current.Load().closure.Code }

// Func returns the present version as a function value.
func (s *Slot) Func() unsafe.Pointer { return s.current.Load().fn }

// Call calls the present version.
func (s *Slot) Call(args []reflect.Value) []reflect.Value { return s.current.Load().closure.Call(args) }

// Global is a variable declared at the top of a cell. Declaring it again gives it new storage, which the functions
// that use it then see.
type Global struct {
	Name    string
	Type    reflect.Type
	Address unsafe.Pointer
}
