package link

import (
	"embed"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unsafe"

	"github.com/traefik/yaegi/interp"

	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
	"github.com/sluice/sluice/session/internal/runner"
)

// interpret has yaegi compile a unit. Each gets an interpreter of its own, which is cheap, shares no state with
// code that is already running, and is collected with the function.
func interpret(unit *lower.Unit, resolve func(ref any) any) (body rt.Body, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
		if err != nil {
			err = fmt.Errorf("internal error in Sluice: yaegi refused lowered code: %w\n%s", err, unit.Source)
		}
	}()
	symbols := make(map[string]reflect.Value, len(unit.Symbols))
	for _, s := range unit.Symbols {
		symbols[s.Name] = s.Bind(resolve(s.Ref))
	}
	yaegi := interp.New(interp.Options{
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, Args: []string{}, SourcecodeFilesystem: embed.FS{},
	})
	if err := yaegi.Use(interp.Exports{"x/x": symbols, "github.com/traefik/yaegi/yaegi": hooks}); err != nil {
		return nil, err
	}
	program, err := yaegi.Compile(unit.Source)
	if err != nil {
		return nil, err
	}
	return runner.Of(program, unit.Results), nil
}

var hooks = map[string]reflect.Value{"convert": reflect.ValueOf(conversion)}

// conversion supplies the conversions that reflect lacks, and quicker forms of the commonest others.
func conversion(from, to reflect.Type) func(in, out reflect.Value) {
	zeroFrom, zeroTo := reflect.Zero(from), reflect.Zero(to)
	switch {
	case to == rtype.PointerShape:
		return func(in, out reflect.Value) { out.SetPointer(in.UnsafePointer()) }
	case from == rtype.PointerShape:
		// Lowered code gives a pointer a type only to follow it, so this is where nil is caught.
		isCall := to.Elem().Kind() == reflect.Func
		return func(in, out reflect.Value) {
			p := in.UnsafePointer()
			if p == nil {
				rt.NilPanic()
			}
			if isCall {
				p = unsafe.Pointer(new(p))
			}
			*(*unsafe.Pointer)(unsafe.Pointer(out.UnsafeAddr())) = p
		}
	case zeroFrom.CanInt() && zeroTo.CanInt():
		return func(in, out reflect.Value) { out.SetInt(in.Int()) }
	case zeroFrom.CanUint() && zeroTo.CanInt():
		return func(in, out reflect.Value) { out.SetInt(int64(in.Uint())) }
	case zeroFrom.CanInt() && zeroTo.CanUint():
		return func(in, out reflect.Value) { out.SetUint(uint64(in.Int())) }
	case zeroFrom.CanInt() && to.Kind() == reflect.Float64:
		return func(in, out reflect.Value) { out.SetFloat(float64(in.Int())) }
	case zeroFrom.CanInt() && to.Kind() == reflect.Float32:
		// reflect would round twice.
		return func(in, out reflect.Value) { out.SetFloat(float64(float32(in.Int()))) }
	case zeroFrom.CanUint() && to.Kind() == reflect.Float32:
		return func(in, out reflect.Value) { out.SetFloat(float64(float32(in.Uint()))) }
	}
	return nil
}
