package lower

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/rt"
)

// Both tiers keep a value that is live at a loop head in registers of the same shapes. The interpreter hands those
// over in order, and the resuming form of the native function loads them and jumps to the head.

var registerName = regexp.MustCompile(`\b[pt]\d+\b`)

// holding returns the registers that v, or the place that it points to, is spelled with.
func (e *emitter) holding(v ssa.Value) (registers []operand) {
	parts, ok := e.tuples[v]
	if !ok {
		parts = []operand{e.value(v)}
	}
	for _, part := range append(slices.Clip(parts), operand{text: e.places[v].text}) {
		if !part.constant.IsValid() {
			for _, name := range registerName.FindAllString(part.text, -1) {
				registers = append(registers, operand{text: name, shape: e.shapes[name]})
			}
		}
	}
	return registers
}

func (e *emitter) loopHead(h *head) {
	var live []operand
	for _, v := range h.live {
		live = append(live, e.holding(v)...)
	}
	switch e.heads[h.block.Index] = shapesOf(live); {
	case e.native == nil:
		e.offerSwitch(h, live)
	case e.resuming:
		e.body.WriteString(dispatchMark(h))
	}
}

// offerSwitch counts a round, lets an interrupt take effect, and leaves the rest of the call to native code if it can.
func (e *emitter) offerSwitch(h *head, live []operand) {
	if e.rounds.text == "" {
		e.rounds, e.switching = e.register(intShape), e.register(boolShape)
	}
	e.emit("%s++", e.rounds)
	e.unlikely(fmt.Sprint(e.rounds, " > *fr.Patience"), func() {
		e.emit("%s = %s", e.rounds, e.integer(0))
		e.call(rt.Tick, []operand{e.switching}, frame)
		e.emit("if %s {", e.switching)
		for some := range slices.Chunk(live, maxParameters) {
			e.callUntyped(func(args []reflect.Value) []reflect.Value {
				rt.Keep((*rt.Frame)(args[0].UnsafePointer()), args[1:])
				return nil
			}, nil, append([]operand{frame}, some...)...)
		}
		index := h.block.Index
		e.callUntyped(func(args []reflect.Value) []reflect.Value {
			return rt.Resume((*rt.Frame)(args[0].UnsafePointer()), index)
		}, e.results(), frame)
		e.emit("return\n}")
	})
}

func dispatchMark(h *head) string { return fmt.Sprintf("// head %d\n", h.block.Index) }

// dispatched returns the body with the jumps that lead to each head. They pass through the heads of the loops around
// it, because the compiler does badly with a loop that is entered in the middle.
func (e *emitter) dispatched() string {
	cases := map[*head]string{}
	for _, target := range e.loops.ordered {
		for h := target; h != nil; h = h.outer {
			cases[h.outer] += e.stage(target, h)
		}
	}
	var marks []string
	for _, h := range e.loops.ordered {
		if cases[h] != "" {
			marks = append(marks, dispatchMark(h), "if head != 0 {\nswitch head {\n"+cases[h]+"}\n}\n")
		}
	}
	return "switch head {\n" + cases[nil] + "}\n" + strings.NewReplacer(marks...).Replace(e.body.String())
}

// stage returns the case that leads to h on the way to target. It loads the values that are set since the head before.
func (e *emitter) stage(target, h *head) string {
	var text strings.Builder
	fmt.Fprintf(&text, "case %d:\n", target.block.Index)
	i := 0
	for _, v := range target.live {
		for _, register := range e.holding(v) {
			if (h == target || h.follows(v)) && (h.outer == nil || !h.outer.follows(v)) {
				fmt.Fprintf(&text, "%s = *(*%s)(state[%d])\n", register, e.typeName(register.shape), i)
			}
			i++
		}
	}
	if h == target {
		text.WriteString("head = 0\n")
	}
	fmt.Fprintf(&text, "goto b%d\n", h.block.Index)
	return text.String()
}
