package link

import (
	"fmt"
	"go/token"
	"plugin"

	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// module gathers some functions, and all that they call, for the compiler. Adding to it needs the linker's lock.
type module struct {
	native.Module
	task bool
	// portable says that the closures which its functions capture or make may be sent to another process.
	portable bool

	functions map[*rt.Code]*native.Function
	codes     map[*native.Function]*rt.Code
	// slots are the declared functions whose present versions the module has built in.
	slots []*rt.Slot
	// lines says what each line of rt.NativeFile stands for. Line 1 stands for nothing.
	lines []rt.Location

	linked *native.Linked
}

func newModule(task bool) *module {
	return &module{
		task: task, functions: map[*rt.Code]*native.Function{}, codes: map[*native.Function]*rt.Code{},
		lines: make([]rt.Location, 2),
	}
}

func (m *module) add(code *rt.Code) *native.Function {
	if m.functions[code] != nil {
		return m.functions[code]
	}
	origin := originOf(code)
	origin.settle()
	f := &native.Function{Name: fmt.Sprint("f", len(m.Functions)), Signature: code.Signature}
	m.Functions, m.functions[code], m.codes[f] = append(m.Functions, f), f, code
	for _, v := range origin.fn.FreeVars {
		f.Free = append(f.Free, rtype.Shape(origin.Type(v.Type())))
	}
	f.Unit = lower.Native(origin.fn, origin, &lower.Target{
		Name: f.Name, Task: m.task, Portable: m.portable, Line: m.lineNumbers(code),
		Direct: func(ref any) (string, bool) {
			callee := m.codeOf(origin.resolve(ref))
			return m.add(callee).Name, !lower.NeedsFrame(originOf(callee).fn)
		},
	})
	return f
}

func (m *module) codeOf(ref any) *rt.Code {
	if slot, ok := ref.(*rt.Slot); ok {
		m.slots = append(m.slots, slot)
		return slot.Code()
	}
	return ref.(*rt.Code)
}

func (m *module) lineNumbers(code *rt.Code) func(token.Pos) int {
	numbers := map[int]int{}
	return func(pos token.Pos) int {
		if code.Files == nil || !pos.IsValid() {
			return 1
		}
		at := code.Files.Position(pos)
		if numbers[at.Line] == 0 {
			numbers[at.Line] = len(m.lines)
			m.lines = append(m.lines, rt.Location{Function: code.Name, Position: at})
		}
		return numbers[at.Line]
	}
}

// link makes the functions that the module reaches through package rt its own compiled ones too.
func (m *module) link(p *plugin.Plugin) (err error) {
	m.linked, err = m.Link(p, func(f *native.Function, ref any) any {
		switch ref := originOf(m.codes[f]).resolve(ref).(type) {
		case *rt.Slot:
			return m.slot(ref)
		case *rt.Code:
			return m.code(ref)
		default:
			return ref
		}
	})
	return err
}

// code returns the compiled twin of code.
func (m *module) code(code *rt.Code) *rt.Code {
	f := m.functions[code]
	if f == nil {
		return code
	}
	twin := originOf(code).code()
	twin.Native.Store(&m.lines)
	twin.Compile = func() (rt.Body, error) { return m.linked.Body(f), nil }
	return twin
}

func (m *module) slot(slot *rt.Slot) *rt.Slot {
	twin := &rt.Slot{}
	twin.Set(m.code(slot.Code()))
	return twin
}
