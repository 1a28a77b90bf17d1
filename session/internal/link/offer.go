package link

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// taskImage is what a worker makes a task from.
type taskImage struct {
	Session  string
	Function any
	Methods  []methodImage
}

// methodImage is the version of a method that calls through interfaces are to reach.
type methodImage struct {
	Receiver, Signature reflect.Type
	Name                string
	Version             *codeImage
}

// offer makes a task for the engine. On a cluster, it fails the running cell unless the task can travel.
func (l *Linker) offer(signature reflect.Type, p *pinned, compiled unsafe.Pointer) *udf.Func {
	if l.catalog == nil {
		return l.newTask(signature, p, compiled)
	}
	image, fn := &taskImage{Session: l.session}, compiled
	var err error
	if p != nil {
		if l.prepare != nil {
			l.pinLikelyMethods(signature, p)
		}
		fn, err = p.closure.Func(), l.locked(func() { image.Methods = l.methodImages(p.methods) })
	}
	image.Function = goruntime.FromWord(signature, fn).Interface()
	f := l.newTask(signature, p, compiled)
	f.Remake = image
	if err == nil && l.prepare != nil {
		if err = l.prepare(f); err != nil {
			err = blame(p, err)
		}
	}
	if err != nil {
		rt.Abort(rt.Errored, err.Error())
	}
	return f
}

// blame names the captured variable that keeps a function from travelling.
func blame(p *pinned, err error) error {
	if p != nil {
		for _, v := range p.variables {
			if cause := ship.Check(reflect.NewAt(v.typ, v.address).Interface()); cause != nil {
				// What follows a semicolon is advice for compiled programs.
				reason, _, _ := strings.Cut(cause.Error(), "; ")
				return fmt.Errorf("a function passed to a transformation cannot use %s on a cluster: %s. "+
					"Make it inside the function, or once for each partition with MapPartitions", v.name, reason)
			}
		}
	}
	return fmt.Errorf("this function cannot be passed to a transformation on a cluster: %w", err)
}

func (l *Linker) methodImages(methods map[*rt.Slot]*rt.Slot) (images []methodImage) {
	if len(methods) == 0 {
		return nil
	}
	for name, slots := range l.methodSlots {
		for _, m := range slots {
			if version := methods[&m.slot]; version != nil {
				images = append(images, methodImage{m.receiver, m.signature, name.name, originOf(version.Code()).imaged()})
			}
		}
	}
	return images
}

// Func implements udf.Func.Remake. Pinning again finds the function values that compiled code may replace.
func (t *taskImage) Func() *udf.Func {
	signature, fn := reflect.TypeOf(t.Function), goruntime.Word(t.Function)
	var linker *Linker
	var result *pinned
	err := inSession(t.Session, func(l *Linker) {
		if linker = l; rt.ClosureOf(fn) != nil {
			result, fn = l.pinArrival(rt.ClosureOf(fn), t.Methods), nil
		}
	})
	if err != nil {
		return &udf.Func{Type: signature, Err: err, Loop: func(int, []udf.Column, *int) { rt.Abort(rt.Errored, err.Error()) }}
	}
	return linker.offer(signature, result, fn)
}

func (l *Linker) pinArrival(c *rt.Closure, methods []methodImage) *pinned {
	p := l.newPinner()
	p.checked = true
	p.root(c)
	p.result.methods = map[*rt.Slot]*rt.Slot{}
	for _, m := range methods {
		version := &rt.Slot{}
		version.Set(p.code(m.Version.code(l)))
		p.result.methods[l.method(methodCall{name: m.Name, receiver: m.Receiver, signature: m.Signature}).Declared] = version
	}
	return new(p.result)
}

// pinLikelyMethods adds methods that use variables, and that the task may reach in ways that pinning does not follow:
// through compiled code, or on rows of an interface type. An embedded task finds their variables where they are, but
// a worker has only what it is sent. One that cannot travel is left out, and fails the task only if it is called.
func (l *Linker) pinLikelyMethods(signature reflect.Type, p *pinned) {
	var likely []*rt.Slot
	_ = l.locked(func() { likely = l.likelyMethods(signature, p) })
	for _, slot := range likely {
		extra, err := l.pin(&rt.Closure{Code: slot.Code()})
		if err != nil || !extra.travels() {
			continue
		}
		extra.methods[slot] = &rt.Slot{}
		extra.methods[slot].Set(extra.closure.Code)
		maps.Copy(extra.methods, p.methods)
		p.methods, p.functions = extra.methods, append(p.functions, extra.functions...)
	}
}

func (p *pinned) travels() bool {
	return !slices.ContainsFunc(p.variables, func(v capturedVariable) bool {
		return ship.Check(reflect.NewAt(v.typ, v.address).Interface()) != nil
	})
}

func (l *Linker) likelyMethods(signature reflect.Type, p *pinned) (likely []*rt.Slot) {
	boxed, held := map[reflect.Type]bool{}, map[reflect.Type]bool{}
	for _, t := range p.boxed {
		parts(t, boxed)
	}
	parts(signature, held)
	for _, v := range p.variables {
		parts(v.typ, held)
	}
	anyType := slices.ContainsFunc(slices.Collect(maps.Keys(held)), func(t reflect.Type) bool { return t.Kind() == reflect.Interface })
	declared := map[token.Pos][]string{}
	for name := range l.methods {
		declared[name.of] = append(declared[name.of], name.name)
	}
	for _, named := range slices.Collect(l.types.All()) {
		if !named.InCell() {
			continue
		}
		for _, name := range declared[named.Origin.Obj().Pos()] {
			if boxed[named.Type] && token.IsExported(name) || (anyType || boxed[named.Type]) && p.invoked[name] {
				slot := l.declaredMethod(named.Type, name)
				if slot != nil && p.methods[slot] == nil && lacks(slot.Code(), map[*rt.Code]bool{}) != nil {
					likely = append(likely, slot)
				}
			}
		}
	}
	slices.SortFunc(likely, func(a, b *rt.Slot) int { return cmp.Compare(a.Code().Name, b.Code().Name) })
	return likely
}

// parts adds t, and the types that a value of it leads to. It does not look into the structs of compiled packages.
func parts(t reflect.Type, found map[reflect.Type]bool) {
	if found[t] {
		return
	}
	found[t] = true
	switch t.Kind() {
	case reflect.Map:
		parts(t.Key(), found)
		parts(t.Elem(), found)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		parts(t.Elem(), found)
	case reflect.Func:
		for _, part := range slices.AppendSeq(slices.Collect(t.Ins()), t.Outs()) {
			parts(part, found)
		}
	case reflect.Struct:
		if !value.IsOpaque(t) || rtype.ForgedOf(t) != nil {
			for field := range t.Fields() {
				parts(field.Type, found)
			}
		}
	}
}
