package reify

import (
	"fmt"
	"go/types"
	"reflect"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

func countMethods(t types.Type) int { return types.NewMethodSet(types.NewPointer(t)).Len() }

// method describes m without its body.
func (r *Types) method(m *types.Func, env *Env) rtype.Method {
	return rtype.Method{Name: m.Name(), PkgPath: privateTo(m), Type: r.Of(m.Signature(), env)}
}

// installMethods gives a forged type the method set of t, and reports whether that changed which methods it has.
func (r *Types) installMethods(forged *rtype.Forged, named *Named, t types.Type, env *Env) (changed bool) {
	if types.IsInterface(t) {
		return false
	}
	onValue := types.NewMethodSet(t)
	var methods []rtype.Method
	var promoted []Promoted
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		fn := selection.Obj().(*types.Func)
		if fn.Signature().TypeParams() != nil {
			continue // Neither an interface nor reflect can reach a generic method.
		}
		m := r.method(fn, env)
		m.OnValue = onValue.Lookup(fn.Pkg(), fn.Name()) != nil
		if path := selection.Index(); len(path) > 1 {
			promoted = append(promoted, Promoted{Method: m, Field: path[0]})
			m.Call = promote(forged, forged.Type.Field(path[0]), m)
		} else {
			m.Call = r.body(named, fn, m.Type)
		}
		methods = append(methods, m)
	}
	changed, err := forged.SetMethods(methods)
	if err != nil {
		panic(Unsupported{err})
	}
	if named == nil {
		embedders.Store(forged.Type, promoted)
	}
	return changed
}

// promote returns the body of a method that a struct has through an embedded field.
func promote(forged *rtype.Forged, field reflect.StructField, m rtype.Method) func([]reflect.Value) []reflect.Value {
	lazily := sync.OnceValues(func() (iface, signature reflect.Type) {
		return rtype.InterfaceOf([]rtype.Method{m}), rtype.Signature(m.Type, rtype.PointerShape)
	})
	var shorten sync.Once
	return func(args []reflect.Value) []reflect.Value {
		iface, signature := lazily()
		dynamic, data := embeddedReceiver(field.Type, rt.Offset(args[0].UnsafePointer(), 1, int(field.Offset)))
		tab := goruntime.Tab(iface, dynamic)
		if dynamic != nil && tab == nil {
			rt.Abort(rt.Errored, fmt.Sprintf("%v no longer has the method %s", field.Type, m.Name))
		}
		fn := rt.MethodOf(goruntime.Iface{Tab: tab}, 0)
		switch kind := field.Type.Kind(); {
		case kind == reflect.Interface:
		case !m.OnValue || !goruntime.Direct(forged.Type):
			shorten.Do(func() {
				forged.Shortcut(m, goruntime.Promote(fn, field.Offset, kind == reflect.Pointer, goruntime.Word(rt.NilPanic)))
			})
		case kind == reflect.Pointer:
			// The struct is that pointer.
			shorten.Do(func() { forged.Shortcut(m, fn) })
		}
		args[0] = reflect.ValueOf(data)
		return goruntime.FromWord(signature, fn).Call(args)
	}
}

// embeddedReceiver returns the field of type t at p as the type and data of an interface.
func embeddedReceiver(t reflect.Type, p unsafe.Pointer) (dynamic, data unsafe.Pointer) {
	switch t.Kind() {
	case reflect.Interface:
		return goruntime.Dynamic(t, (*goruntime.Iface)(p).Tab), (*goruntime.Iface)(p).Data
	case reflect.Pointer:
		return goruntime.Descriptor(t), *(*unsafe.Pointer)(p)
	}
	return goruntime.Descriptor(reflect.PointerTo(t)), p
}
