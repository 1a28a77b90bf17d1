package link

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// methodName names a method of a cell's type, which is known by where it was declared.
type methodName struct {
	of   token.Pos
	name string
}

// methodCall is what a caller knows of a method.
type methodCall struct {
	name string
	// receiver is a named type or a pointer to one.
	receiver, signature reflect.Type
	// A generic method has type arguments of its own.
	own         []reflect.Type
	constraints string
}

func constraintsOf(method *types.Signature) (text string) {
	for parameter := range method.TypeParams().TypeParams() {
		text += parameter.Constraint().Underlying().String() + ";"
	}
	return text
}

// methodSlot is a method with one signature for one receiver. Code from before the signature changed keeps its own.
type methodSlot struct {
	methodCall
	slot rt.Slot
	// arguments are the receiver's, and then the method's own.
	arguments []reflect.Type
}

func (l *Linker) declareMethod(s *source) {
	object := s.fn.Object().(*types.Func)
	name := methodName{check.ReceiverOf(object).Obj().Pos(), object.Name()}
	// Only the last version with each signature can still be wanted.
	l.methods[name] = append(slices.DeleteFunc(l.methods[name], func(old *source) bool {
		return s.fn.TypeParams().Len() == 0 && (&methodSlot{methodCall: l.callOf(s, nil)}).fits(l, old)
	}), s)
	for _, m := range l.methodSlots[name] {
		if m.fits(l, s) {
			m.slot.Set(l.newCode(s, s.env(m.arguments)))
		}
	}
}

// forgetMethods drops each method that refers to a variable or a function. The runtime never frees a type, so its
// methods would otherwise keep those alive for ever.
func (l *Linker) forgetMethods() {
	refers := func(s *source) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.refs)), func(e entity) bool { return e != entity{} })
	}
	for name, versions := range l.methods {
		if !slices.ContainsFunc(versions, refers) {
			continue
		}
		for _, m := range l.methodSlots[name] {
			m.slot.Set(&rt.Code{Name: name.name, Signature: m.slot.Code().Signature, Compile: func() (rt.Body, error) {
				return nil, fmt.Errorf("method %s used names that %%reset has forgotten", name.name)
			}})
			if letGo := l.shortcuts[&m.slot]; letGo != nil {
				letGo()
			}
		}
		delete(l.methods, name)
	}
}

// callOf describes a method that has no type parameters of its own, given those of its receiver.
func (l *Linker) callOf(s *source, arguments []reflect.Type) methodCall {
	env := s.env(arguments)
	return methodCall{
		name: s.fn.Object().Name(), receiver: l.types.Of(s.fn.Signature.Recv().Type(), env), signature: l.types.Of(s.fn.Signature, env),
	}
}

func (m *methodSlot) fits(l *Linker, s *source) bool {
	if constraintsOf(s.fn.Signature) != m.constraints {
		return false
	}
	declared := l.callOf(s, m.arguments)
	return declared.receiver == m.receiver && declared.signature == m.signature
}

func (l *Linker) method(call methodCall) lower.Callee {
	named := l.types.Lookup(call.receiver)
	if named == nil {
		named = l.types.Lookup(call.receiver.Elem())
	}
	if named.InCell() {
		return lower.Callee{Declared: l.cellMethod(named, call)}
	}
	if compiled, ok := call.receiver.MethodByName(call.name); ok && rtype.ForgedOf(named.Type) == nil {
		return lower.Callee{Compiled: goruntime.Word(compiled.Func.Interface())}
	}
	object := named.Origin.Obj()
	f := l.libraryFunction(object.Pkg().Path(), object.Name()+"."+call.name)
	return lower.Callee{Declared: f.instantiate(l, slices.Concat(named.Arguments, call.own))}
}

func (l *Linker) cellMethod(named *reify.Named, call methodCall) *rt.Slot {
	name := methodName{named.Origin.Obj().Pos(), call.name}
	for _, m := range l.methodSlots[name] {
		if m.receiver == call.receiver && m.signature == call.signature && m.constraints == call.constraints && slices.Equal(m.own, call.own) {
			return &m.slot
		}
	}
	m := &methodSlot{methodCall: call, arguments: slices.Concat(named.Arguments, call.own)}
	for _, s := range slices.Backward(l.methods[name]) {
		if m.fits(l, s) {
			m.slot.Set(l.newCode(s, s.env(m.arguments)))
			l.methodSlots[name] = append(l.methodSlots[name], m)
			return &m.slot
		}
	}
	reify.Refuse("%v has no method %s of type %v", call.receiver, call.name, call.signature)
	return nil
}

// methodBody implements reify.MethodBody. The method is looked up when it is first called, since most never are.
func (l *Linker) methodBody(of *reify.Named, method *types.Func, signature reflect.Type) rt.Body {
	receiver := of.Type
	_, byPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	if byPointer {
		receiver = reflect.PointerTo(receiver)
	}
	call := methodCall{name: method.Name(), receiver: receiver, signature: signature}
	find := sync.OnceValues(func() (slot *rt.Slot, err error) {
		err = l.locked(func() { slot = l.method(call).Declared })
		return slot, err
	})
	way := &methodWay{linker: l, of: of.Type, method: rtype.Method{Name: method.Name(), Type: signature, OnValue: !byPointer}}
	if !method.Exported() {
		way.method.PkgPath = method.Pkg().Path()
	}
	return func(args []reflect.Value) []reflect.Value {
		slot, err := find()
		if err != nil {
			rt.Abort(rt.Errored, err.Error())
		}
		if !byPointer {
			args[0] = rtype.At(rtype.Shape(receiver), rt.Offset(args[0].UnsafePointer(), 0, 0))
		}
		return way.version(slot).Call(args)
	}
}

// methodWay is how interfaces reach a method: through reflect, until some version of it is native.
type methodWay struct {
	linker *Linker
	of     reflect.Type
	method rtype.Method
	// taken is the version that interfaces call directly.
	taken atomic.Pointer[rt.Native]
}

// version returns the version of the method that the calling goroutine is to call.
func (w *methodWay) version(slot *rt.Slot) *rt.Slot {
	version := rt.Pinned(slot)
	if w.linker.mirror && version == slot {
		w.linker.mustBeSelfContained(slot.Code())
	}
	n, taken := version.Code().Native(), w.taken.Load()
	if n != nil && n.MethodCode != 0 && n != taken && (version == slot || taken == nil) {
		w.linker.mu.Lock()
		defer w.linker.mu.Unlock()
		w.shorten(slot, n)
	}
	return version
}

// shorten needs the lock.
func (w *methodWay) shorten(slot *rt.Slot, n *rt.Native) {
	w.taken.Store(n)
	rtype.ForgedOf(w.of).Shortcut(w.method, slot.Shortcut(n, func() unsafe.Pointer { return w.version(slot).Func() }))
	code := n.MethodCode
	w.linker.shortcuts[slot] = func() { w.shorten(slot, &rt.Native{MethodCode: code}) }
}

// declaredMethod returns the method of a cell's type that a call through an interface holding a t would reach.
func (l *Linker) declaredMethod(t reflect.Type, name string, embedders ...reflect.Type) *rt.Slot {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	named := l.types.Lookup(t)
	if named == nil || !named.InCell() || slices.Contains(embedders, t) {
		return nil
	}
	if versions := l.methods[methodName{named.Origin.Obj().Pos(), name}]; len(versions) > 0 {
		s := versions[len(versions)-1]
		if s.fn.Signature.TypeParams() != nil {
			return nil
		}
		return l.cellMethod(named, l.callOf(s, named.Arguments))
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous {
				if promoted := l.declaredMethod(field.Type, name, append(embedders, t)...); promoted != nil {
					return promoted
				}
			}
		}
	}
	return nil
}
