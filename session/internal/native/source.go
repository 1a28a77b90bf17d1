// Package native assembles lowered functions into the source of a Go plugin, and links a loaded plugin to the session.
//
// A plugin imports only unsafe, math and math/bits. It knows the session's types by their shapes and receives every function,
// variable and method table as a symbol, so any cell code can be compiled, whatever packages it uses.
package native

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
	"github.com/sluice/sluice/session/internal/toolchain"
)

var prelude = fmt.Sprintf("const threadCount, threadShift = %d, %d\n", len(rt.Threads), rt.ThreadShift) + `
// Frame, Thread and Shortcut repeat types of package rt.
type Frame struct {
	Pos               int
	Stop              *uint32
	Done              <-chan struct{}
	Patience          *int
	StackTop          *uintptr
	StackLimit        uintptr
	Task, Pinned, Own bool
}

type Thread struct {
	Goroutine uintptr
	Shared    *Frame
	Stack     *[2]uintptr
	Leaves    *uint32
}

type Shortcut struct {
	Symbols  unsafe.Pointer
	Replaced *bool
	Find     func() unsafe.Pointer
}

// Header begins the symbols of every function.
type Header struct {
	Code        unsafe.Pointer
	Threads     *[threadCount]*Thread
	Main        **Thread
	Goroutine   func() uintptr
	SharedFrame func() *Frame
	Framed      func(unsafe.Pointer) unsafe.Pointer
	Check       func(*Frame)
}

//go:norace
func sharedBy(threads *[threadCount]*Thread, goroutine uintptr) *Frame {
	if t := threads[goroutine>>threadShift%threadCount]; t != nil && t.Goroutine == goroutine {
		if fr := t.Shared; fr != nil && *fr.Stop == 0 {
			return fr
		}
	}
	return nil
}

// onMain may be wrong while the main stack is being moved, which only matters to a leaf that panics at that moment.
// It has one branch: a refusal makes the place on the stack larger than any stack.
//
//go:norace
func onMain(main **Thread, replaced bool) bool {
	t, here := *main, replaced
	refused := uintptr(*t.Leaves | uint32(*(*uint8)(unsafe.Pointer(&here))))
	return (uintptr(unsafe.Pointer(&here))-t.Stack[0])|refused<<32 < t.Stack[1]-t.Stack[0]
}

type Iface struct{ Tab, Data unsafe.Pointer }

type Column struct {
	Base   unsafe.Pointer
	Stride uintptr
	Index  []int32
}

func (c *Column) at(i int) unsafe.Pointer {
	if c.Index != nil {
		i = int(c.Index[i])
	}
	return unsafe.Add(c.Base, uintptr(i)*c.Stride)
}

func overflows(fr *Frame) bool {
	var here byte
	return *fr.StackTop-uintptr(unsafe.Pointer(&here)) > fr.StackLimit
}

func offset(p unsafe.Pointer, i, size int) unsafe.Pointer {
	_ = *(*byte)(p)
	return unsafe.Add(p, i*size)
}

func asFunc[F any](p unsafe.Pointer) F { return *(*F)(unsafe.Pointer(&p)) }

func asMap[K comparable, V any](p unsafe.Pointer) map[K]V { return *(*map[K]V)(unsafe.Pointer(&p)) }

func word[F any](f F) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&f)) }

func compiled() bool { return true }

func asChan[T any](p unsafe.Pointer) chan T { return *(*chan T)(unsafe.Pointer(&p)) }

func asIface(v any) Iface { return *(*Iface)(unsafe.Pointer(&v)) }

// hide keeps the compiler from moving what p points to to the heap.
//
//go:nosplit
//go:nocheckptr
func hide(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return unsafe.Pointer(address ^ 0)
}

var nowhere unsafe.Pointer

// lend hides a variable. What that points to may still be kept.
func lend[T any](p *T) unsafe.Pointer {
	if nowhere != nil {
		*(*T)(nowhere) = *p
	}
	return hide(unsafe.Pointer(p))
}
`

// Function is one function of a module.
type Function struct {
	Name    string
	Code    *rt.Code
	Unit    *lower.Unit
	Entries lower.Entries
	// Recovers says that it calls recover.
	Recovers bool
	// Symbols is set when the module is linked. Each function has its own, and so keeps alive only what it can reach.
	Symbols unsafe.Pointer
}

// Module is a set of functions that are built together, and linked once.
type Module struct {
	Functions []*Function
	// Lines says what each line of the module's file stands for.
	Lines []rt.Location
	// Loop, if set, asks for a udf.Loop over a function with this signature.
	Loop reflect.Type
	// Looped is that function. If it is nil, the loop takes a function value.
	Looped *Function

	source string
}

// Source returns the module's part of a plugin, which is the same for functions that differ only in what they refer to.
func (m *Module) Source() string {
	if m.source != "" {
		return m.source
	}
	var text strings.Builder
	fmt.Fprintf(&text, "//line %s%s:1\nfunc %[2]sEntries() []unsafe.Pointer { return []unsafe.Pointer{ ", rt.NativeFolder, lower.Own)
	for _, f := range m.Functions {
		fmt.Fprintf(&text, "%s, %s, %s, %s, ", f.Entries.Body, f.Entries.Resume, f.Entries.Value, f.Entries.Method)
	}
	if m.Loop != nil {
		text.WriteString("\n//line loop.go:1\n")
		m.writeLoop(&text)
	}
	text.WriteString("} }\n")
	for _, f := range m.Functions {
		fmt.Fprintf(&text, "type %sX struct {\nHeader\n", f.Name)
		for _, s := range f.Unit.Symbols {
			fmt.Fprintf(&text, "%s %s\n", s.Name, lower.TypeName(s.Bind(s.Ref).Type()))
		}
		text.WriteString("}\n" + f.Unit.Source)
	}
	m.source = text.String()
	return m.source
}

// Key names the module's build.
func (m *Module) Key() toolchain.Key { return toolchain.KeyOf(prelude + m.Source()) }

// ownName is what takes the place of lower.Own.
func ownName(key toolchain.Key) string { return "M" + string(key[:16]) }

// Inlined maps the import paths of the packages that a plugin may call directly to their names.
var Inlined = map[string]string{"math": "math", "math/bits": "bits"}

// pluginSource returns the text of one plugin with all the modules.
func pluginSource(modules map[toolchain.Key]*Module) string {
	var body strings.Builder
	for _, key := range slices.Sorted(maps.Keys(modules)) {
		body.WriteString(strings.ReplaceAll(modules[key].Source(), lower.Own, ownName(key)))
	}
	imports, uses := "import \"unsafe\"\n", ""
	if strings.Contains(body.String(), "math.") {
		imports, uses = imports+"import \"math\"\n", uses+"const _ = math.Pi\n"
	}
	if strings.Contains(body.String(), "bits.") {
		imports, uses = imports+"import \"math/bits\"\n", uses+"const _ = bits.UintSize\n"
	}
	return "package main\n" + imports + uses + prelude + body.String()
}

// writeLoop writes a function from the symbols and the captured variables to the loop. Columns without an index get a loop of
// their own, which keeps its addresses in registers.
func (m *Module) writeLoop(text *strings.Builder) {
	free, callee, leading := []reflect.Type{rtype.PointerShape}, "asFunc["+lower.TypeName(m.Loop)+"](a0)", ""
	if m.Looped != nil {
		free, callee, leading = append(free, m.Looped.Code.Free...), m.Looped.Name, "(*"+m.Looped.Name+"X)(a0), fr, "
		for i := range m.Looped.Code.Free {
			leading += fmt.Sprintf("a%d, ", i+1)
		}
	}
	columns := slices.AppendSeq(slices.Collect(m.Loop.Ins()), m.Loop.Outs())
	call := func(address string) string {
		places := make([]string, len(columns))
		for i, shape := range columns {
			places[i] = fmt.Sprintf("*(*%s)(%s)", lower.TypeName(shape), strings.ReplaceAll(address, "#", fmt.Sprint(i)))
		}
		statement := fmt.Sprintf("%s(%s%s)", callee, leading, strings.Join(places[:m.Loop.NumIn()], ", "))
		if m.Loop.NumOut() > 0 {
			statement = strings.Join(places[m.Loop.NumIn():], ", ") + " = " + statement
		}
		return fmt.Sprintf("for i := 0; i < n; i++ {\n*at = i\n%s\n}\n", statement)
	}
	fmt.Fprintf(text, "word(func(%s) unsafe.Pointer { return word(func(fr *Frame, n int, c []Column, at *int) {\n", declare(free))
	for i := range columns {
		fmt.Fprintf(text, "if c[%d].Index != nil {\ngoto indexed\n}\n", i)
	}
	text.WriteString("{\n")
	for i := range columns {
		fmt.Fprintf(text, "b%d, s%[1]d := c[%[1]d].Base, c[%[1]d].Stride\n", i)
	}
	fmt.Fprintf(text, "%sreturn\n}\nindexed:\n%s}) }),\n", call("unsafe.Add(b#, uintptr(i)*s#)"), call("c[#].at(i)"))
}

func declare(shapes []reflect.Type) (list string) {
	for i, shape := range shapes {
		list += fmt.Sprintf("a%d %s, ", i, lower.TypeName(shape))
	}
	return list
}
