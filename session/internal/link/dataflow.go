package link

import (
	"go/types"
	"reflect"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/udf"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

func init() {
	udf.Adopt = adopt
	udf.Trace = func() []string { return rt.Traceback(rt.PanicStack()) }
}

// wrapsUserFunction reports whether fn is one of udf's typed constructors, whose loops are not to be interpreted.
func wrapsUserFunction(fn *types.Func) bool {
	return fn.Pkg().Path() == bind.Module+"/internal/udf" && strings.HasPrefix(fn.Name(), "Of")
}

func wrapUserFunction(constructor reflect.Type) unsafe.Pointer {
	return rtype.Word(func(fn unsafe.Pointer) *udf.Func {
		return udf.Reflect(rtype.FromWord(constructor.In(0), fn).Interface())
	})
}

// adopt pins a cell's function for the engine.
func adopt(f any) *udf.Func {
	closure := rt.ClosureOf(rtype.Word(f))
	if closure == nil {
		return nil
	}
	adopted := &udf.Func{Type: reflect.TypeOf(f)}
	pinned, methods, err := originOf(closure.Code).linker.pin(closure)
	if err != nil {
		// The mistake is in the cell that is running, so that cell fails, and no data set is made.
		rt.Abort(rt.Errored, err.Error())
	}
	loop := udf.LoopOver(pinned.Code.Signature, pinned.Call)
	adopted.Loop = func(n int, columns []udf.Column, at *int) { rt.Guard(methods, func() { loop(n, columns, at) }) }
	return adopted
}
