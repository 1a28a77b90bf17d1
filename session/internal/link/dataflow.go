package link

import (
	"cmp"
	"errors"
	"go/types"
	"reflect"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

func init() {
	udf.Adopt = adopt
	udf.Trace = func() []string {
		if failure := rt.TaskFailure(); failure != nil {
			return rt.Traceback(failure.Stack)
		}
		return rt.Traceback(rt.PanicStack())
	}
	udf.Halted = func() error {
		if failure := rt.TaskFailure(); failure != nil {
			return errors.New(cmp.Or(failure.Message, "exit status 0"))
		}
		return nil
	}
}

// wrapsUserFunction reports whether fn is one of udf's typed constructors, whose loops are not to be interpreted.
func wrapsUserFunction(fn *types.Func) bool {
	return fn.Pkg().Path() == bind.Module+"/internal/value/udf" && strings.HasPrefix(fn.Name(), "Of")
}

func (l *Linker) wrapUserFunction(constructor reflect.Type) unsafe.Pointer {
	return rtype.Word(func(fn unsafe.Pointer) *udf.Func {
		if fn == nil || rt.ClosureOf(fn) != nil {
			return udf.Reflect(rtype.FromWord(constructor.In(0), fn).Interface())
		}
		return l.offer(constructor.In(0), nil, fn)
	})
}

// adopt pins a cell's function for the engine.
func adopt(f any) *udf.Func {
	closure := rt.ClosureOf(rtype.Word(f))
	if closure == nil {
		return nil
	}
	l := originOf(closure.Code).linker
	pinned, err := l.pin(closure)
	if err != nil {
		// The mistake is in the cell that is running, so that cell fails, and no data set is made.
		rt.Abort(rt.Errored, err.Error())
	}
	return l.offer(reflect.TypeOf(f), pinned, nil)
}
