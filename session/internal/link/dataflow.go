package link

import (
	"go/types"
	"reflect"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/rt"
)

// wrapsUserFunction reports whether fn is one of udf's typed constructors, whose loops are not to be interpreted.
func wrapsUserFunction(fn *types.Func) bool {
	return fn.Pkg().Path() == reflect.TypeFor[udf.Func]().PkgPath() && strings.HasPrefix(fn.Name(), "Of")
}

func (l *Linker) wrapUserFunction(constructor reflect.Type) unsafe.Pointer {
	return goruntime.Word(func(fn unsafe.Pointer) *udf.Func {
		if fn == nil || rt.ClosureOf(fn) != nil {
			return udf.Reflect(goruntime.FromWord(constructor.In(0), fn).Interface())
		}
		return l.offer(constructor.In(0), nil, fn)
	})
}

// Adopt pins a closure of this code for the engine.
func (f *linked) Adopt(fn any) *udf.Func {
	l := f.linker
	pinned, err := l.pin(rt.ClosureOf(goruntime.Word(fn)))
	if err != nil {
		// The mistake is in the cell that is running, so that cell fails, and no data set is made.
		rt.Abort(rt.Errored, err.Error())
	}
	return l.offer(reflect.TypeOf(fn), pinned, nil)
}
