package rt

import (
	"go/token"
	"reflect"
	"slices"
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
	// Free holds the shapes of the captured variables.
	Free []reflect.Type
	// Eager has the first call wait for a build.
	Eager bool
	// Compile returns the interpreted body.
	Compile func() (Body, error)
	// Origin is for the linker to find its way back.
	Origin any
	Heat   Heat

	once   sync.Once
	body   Body
	err    error
	native atomic.Pointer[Native]

	layoutOnce sync.Once
	layout     reflect.Type
}

// Closure is a function value made by a cell.
type Closure struct {
	Code *Code
	// Free holds the captured variables: their addresses, or a method's receiver.
	Free []reflect.Value

	fn unsafe.Pointer
	// redirected says that fn leads straight to native code.
	redirected atomic.Bool
}

// Func returns the closure as a function that compiled code can call. The first call must not race with another.
func (c *Closure) Func() unsafe.Pointer {
	if c.fn == nil {
		c.fn = goruntime.MakeFunc(c.Code.Signature, c)
	}
	return c.fn
}

// ClosureOf is the inverse of Func. It returns nil for a compiled function.
func ClosureOf(fn unsafe.Pointer) *Closure {
	c, _ := goruntime.CallableOf(fn).(*Closure)
	return c
}

// Adopt implements udf.Adopter.
func (c *Closure) Adopt(f any) *udf.Func { return c.Code.Origin.(udf.Adopter).Adopt(f) }

// Call calls the closure. Arguments and results are shapes, and the arguments are copied before any code runs.
func (c *Closure) Call(args []reflect.Value) (results []reflect.Value) {
	code, t := c.Code, currentThread()
	if t.depth == stiflingDepth {
		AwaitHot()
	}
	n := t.run.nativeOf(code)
	if n == nil || n.Body == nil {
		n = nil
		if code.Eager {
			Await(code.Heat.Compiler)
			n = code.Native()
		}
	}
	if n == nil {
		code.once.Do(func() { code.body, code.err = code.Compile() })
		if code.err != nil {
			t.abort(Errored, code.err.Error())
		}
	}
	fr, body := t.enter(code), Body(nil)
	if n == nil {
		body = code.body
		t.work(code, callWork)
	} else {
		body = n.Body
		fr.enterNative(n)
		if c.fn != nil && n.ValueCode != 0 && !c.redirected.Load() && !c.redirected.Swap(true) {
			goruntime.Redirect(c.fn, c.nativeValue(n))
		}
	}
	all := append(slices.Grow(fr.arguments[:0], 1+len(c.Free)+len(args)), reflect.ValueOf(fr))
	all = append(append(all, c.Free...), args...)
	if p := fr.try(func() { results = body(all) }); p != nil {
		return fr.unwind(p)
	}
	fr.recycle()
	return results
}

// Slot is a declared function, which callers reach indirectly so that a later cell can replace it.
type Slot struct {
	current atomic.Pointer[version]
}

type version struct {
	closure *Closure
	// replaced tells native code that has this version built in to call the slot instead.
	replaced bool
}

// Set makes code the function's body.
func (s *Slot) Set(code *Code) {
	closure := &Closure{Code: code}
	closure.Func()
	if old := s.current.Swap(&version{closure: closure}); old != nil {
		old.retire()
	}
}

// retire writes a flag that native code reads with plain loads. It is set once, so a late reader is the worst case.
//
//go:norace
//go:noinline
func (v *version) retire() { v.replaced = true }

// Replaced points to a flag that is set once the present version has been replaced.
func (s *Slot) Replaced() *bool { return &s.current.Load().replaced }

// Code returns the function's present body.
func (s *Slot) Code() *Code { return s.current.Load().closure.Code }

// Func returns the present version as a function value.
func (s *Slot) Func() unsafe.Pointer { return s.current.Load().closure.fn }

// Call calls the present version.
func (s *Slot) Call(args []reflect.Value) []reflect.Value { return s.current.Load().closure.Call(args) }

// Global is a variable declared at the top of a cell. Declaring it again gives it new storage, which the functions
// that use it then see.
type Global struct {
	Name    string
	Type    reflect.Type
	Address unsafe.Pointer
}
