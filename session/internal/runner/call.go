package runner

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
)

var callBinCode = goruntime.Code(goruntime.Word(callBin))

func shortenCalls(n *node) {
	if n.gen != nil && goruntime.Code(goruntime.Word(n.gen)) == callBinCode {
		n.gen = generateCall
	}
	for _, child := range n.child {
		shortenCalls(child)
	}
}

// call is a call as lowered code spells it: a statement, or all of an assignment's right side.
type call struct {
	args, results []func(*frame) reflect.Value
	next          step
}

func generateCall(n *node) {
	c := &call{next: stepOf(n.tnext)}
	for _, arg := range n.child[1:] {
		c.args = append(c.args, valueOf(arg))
	}
	if targets := n.anc.child[:len(n.anc.child)-1]; len(targets) == 1 {
		index := n.findex
		c.results = append(c.results, func(f *frame) reflect.Value { return f.data[index] })
	} else {
		for _, target := range targets {
			c.results = append(c.results, valueOf(target))
		}
	}
	if n.exec = c.byWords(n.child[0].rval); n.exec == nil {
		n.exec = c.byValues(valueOf(n.child[0]))
	}
}

// byValues calls a cell's function without reflect. That copies its arguments at once, so they may be registers.
func (c *call) byValues(callee func(*frame) reflect.Value) step {
	return func(f *frame) step {
		var buffer [6]reflect.Value
		args, fn := buffer[:0], callee(f)
		for _, arg := range c.args {
			args = append(args, arg(f))
		}
		var results []reflect.Value
		switch callable := goruntime.MadeFrom(goruntime.WordOf(fn)).(type) {
		case *rt.Slot:
			results = callable.Call(args)
		case *rt.Closure:
			results = callable.Call(args)
		default:
			results = fn.Call(args)
		}
		for i, result := range c.results {
			result(f).Set(results[i])
		}
		return c.next
	}
}

// byWords calls a fixed function of up to three pointers that returns a bool or nothing, as those for maps, channels and
// comparisons are. It returns nil for any other. Arguments are passed in registers, so spare ones do no harm.
func (c *call) byWords(fn reflect.Value) step {
	if !fn.IsValid() || fn.Kind() != reflect.Func || goruntime.MadeFrom(goruntime.WordOf(fn)) != nil {
		return nil
	}
	t, word := fn.Type(), goruntime.WordOf(fn)
	notPointer := func(t reflect.Type) bool { return t.Kind() != reflect.UnsafePointer && t.Kind() != reflect.Pointer }
	if t.NumIn() > 3 || slices.ContainsFunc(slices.Collect(t.Ins()), notPointer) || t.NumOut() > 1 || t.NumOut() == 1 && t.Out(0).Kind() != reflect.Bool {
		return nil
	}
	raw := *(*func(a, b, c unsafe.Pointer) bool)(unsafe.Pointer(&word))
	return func(f *frame) step {
		var words [3]unsafe.Pointer
		for i, arg := range c.args {
			words[i] = arg(f).UnsafePointer()
		}
		if result := raw(words[0], words[1], words[2]); c.results != nil {
			c.results[0](f).SetBool(result)
		}
		return c.next
	}
}
