// Package link connects lowered functions to each other, to the session's variables and to compiled code, and has
// yaegi compile each one when it is first called.
package link

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
)

// Linker holds the run-time side of a session's scope.
type Linker struct {
	files   *token.FileSet
	builder *native.Builder
	// explained holds the reasons for staying interpreted that the user has been given.
	explained sync.Map
	// hotBuilds is held while hot code waits for its build, which may make the next one needless.
	hotBuilds sync.Mutex
	// allowSwitch is set by SwitchWhen.
	allowSwitch func() bool

	// session names the session among the processes of a cluster, and is empty if it has none.
	session string
	// mirror marks a worker's copy of the session, which has its declarations and none of its values.
	mirror bool
	// prepare is set on the driver of a cluster.
	prepare func(*udf.Func) error
	// lacking remembers the results of lacks until the next declaration.
	lacking sync.Map

	// mu guards the rest. A function may first be called on any goroutine, at any time.
	mu    sync.Mutex
	types *reify.Types
	names map[string]entity
	// methods holds every version of each method of a cell's type, the oldest first.
	methods     map[methodName][]*source
	methodSlots map[methodName][]*methodSlot
	libraries   map[string]*library
	mayHoldData map[reflect.Type]bool
	// shortcuts holds, for each method that interfaces call in native code, what makes them let go of it.
	shortcuts map[*rt.Slot]func()
	// recentTasks are the functions that were last given to the engine. One build serves them all.
	recentTasks []weak.Pointer[task]
	// catalog is nil without a cluster.
	catalog *catalog
	// generation changes whenever live code may come to refer to something else.
	generation int
}

// entity is what a name stands for. One field is set.
type entity struct {
	variable  *rt.Global
	function  *function
	intrinsic unsafe.Pointer
}

// source is a function that a cell or a library declares, with what its names stood for at the time.
type source struct {
	fn   *ssa.Function
	refs map[types.Object]entity
	// files is nil for a library.
	files *token.FileSet
	// eager marks a function of a %%native cell, which is compiled before its first call.
	eager bool
	place place
}

// New returns a linker for cells whose positions are in files.
func New(files *token.FileSet, builder *native.Builder) *Linker {
	l := &Linker{
		files: files, builder: builder, names: map[string]entity{}, methods: map[methodName][]*source{},
		methodSlots: map[methodName][]*methodSlot{}, libraries: map[string]*library{}, mayHoldData: map[reflect.Type]bool{},
		shortcuts: map[*rt.Slot]func(){},
	}
	l.types = reify.New(l.methodBody)
	ship.Serve(ship.Cells{Type: typeMaker, Func: funcMaker})
	return l
}

// Predeclare makes the variable that pointer points to available under a name.
func (l *Linker) Predeclare(name string, pointer any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v := reflect.ValueOf(pointer)
	l.names[name] = entity{variable: &rt.Global{Name: name, Type: v.Type().Elem(), Address: v.UnsafePointer()}}
}

// Reset forgets every name. Code that is still running keeps the variables and functions that it uses.
func (l *Linker) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.names)
	l.changed()
	l.forgetMethods()
}

// Hooks receive what a cell's statements report; see the intrinsics of package check.
type Hooks struct {
	// Define is called when Cell.Vars[i] has its value, which commit makes the one that functions see.
	Define     func(i int, commit func())
	Show       func(values ...any)
	ShowOrFail func(values ...any)
	Unread     func(err any)
	Reach      func(i int)
	Leave      func(i int)
	Repeat     func(i int, run func(n int))
	Output     func(i int) []string
}

// Loaded is a cell whose declarations are in force.
type Loaded struct {
	// Run executes the cell, on a goroutine of an rt.Run.
	Run func()
	// Declare stands for the definition of Cell.Vars[i] in a mirror, where no cell runs.
	Declare  func(i int)
	Warnings []string
}

// Load declares a cell's types, functions and methods. If eager is set, its code is to be compiled.
func (l *Linker) Load(cell *check.Cell, eager bool, hooks Hooks) (loaded Loaded, err error) {
	err = l.locked(func() {
		defer l.changed()
		refs := l.declareEntities(cell)
		places := l.catalog.add(cell)
		loaded.Declare = func(i int) { l.define(refs[cell.Vars[i].Object].variable, nil) }
		intrinsics := map[string]any{
			check.Show: hooks.Show, check.ShowOrFail: hooks.ShowOrFail, check.Unread: hooks.Unread,
			check.Reach: hooks.Reach, check.Leave: hooks.Leave, check.Repeat: hooks.Repeat, check.Output: hooks.Output,
			check.Define: func(i int, address any) {
				hooks.Define(i, func() { l.define(refs[cell.Vars[i].Object].variable, goruntime.Word(address)) })
			},
		}
		maps.Copy(intrinsics, fixedIntrinsics)
		sourceOf := func(fn *ssa.Function) *source {
			return &source{fn: fn, refs: referencedBy(fn, refs, intrinsics), files: l.files, eager: eager, place: places[fn]}
		}
		for _, d := range cell.Members {
			if d.Body != nil {
				refs[d.Object].function.redefine(l, sourceOf(d.Body))
			}
		}
		for _, fn := range cell.Methods {
			l.declareMethod(sourceOf(fn))
		}
		for _, named := range cell.Types {
			if !l.types.Revise(named) {
				loaded.Warnings = append(loaded.Warnings, fmt.Sprintf(
					"warning: packages such as fmt may not see the new methods of %s; declare the type again with them", named.Obj().Name()))
			}
		}
		var steps []*rt.Code
		for _, fn := range cell.Steps {
			steps = append(steps, l.newCode(sourceOf(fn), nil))
		}
		loaded.Run = func() {
			for _, step := range steps {
				l.runStep(step)
			}
		}
	})
	return loaded, err
}

// declareEntities returns what each object that the cell borrows or declares stands for.
func (l *Linker) declareEntities(cell *check.Cell) map[types.Object]entity {
	refs := map[types.Object]entity{}
	for _, object := range cell.Borrowed {
		refs[object] = l.names[object.Name()]
	}
	for _, named := range cell.Types {
		l.types.Declare(named)
	}
	for _, d := range slices.Concat(cell.Members, cell.Vars) {
		e := refs[d.Replaces]
		if _, isVariable := d.Object.(*types.Var); isVariable && d.Replaces == nil {
			e.variable = &rt.Global{Name: d.Object.Name(), Type: l.types.Of(d.Object.Type(), nil)}
			e.variable.Address = l.newStorage(e.variable.Type)
		} else if d.Body != nil && d.Replaces == nil {
			e.function = &function{}
		}
		refs[d.Object] = e
	}
	for _, d := range cell.Members {
		if v := refs[d.Object].variable; v != nil && d.Replaces != nil {
			v.Address = l.newStorage(v.Type)
		}
		l.names[d.Object.Name()] = refs[d.Object]
	}
	return refs
}

func (l *Linker) changed() {
	l.generation++
	l.lacking.Clear()
}

func (l *Linker) newStorage(t reflect.Type) unsafe.Pointer {
	if l.mirror {
		return nil
	}
	if uint64(t.Size()) > rt.MemoryLimit.Load() {
		reify.Refuse("a variable of type %v is larger than this machine's memory", t)
	}
	return reflect.New(t).UnsafePointer()
}

func (l *Linker) define(variable *rt.Global, address unsafe.Pointer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.generation++
	variable.Address = address
	l.names[variable.Name] = entity{variable: variable}
}

// referencedBy returns the part of refs that fn uses, so that a function keeps no other variable alive.
func referencedBy(fn *ssa.Function, refs map[types.Object]entity, intrinsics map[string]any) map[types.Object]entity {
	used := map[types.Object]entity{}
	var operands []*ssa.Value
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				member, ok := (*operand).(ssa.Member)
				if !ok || member.Object() == nil {
					continue
				}
				if e, ok := refs[member.Object()]; ok {
					used[member.Object()] = e
				} else if intrinsic := intrinsics[member.Name()]; intrinsic != nil {
					used[member.Object()] = entity{intrinsic: goruntime.Word(intrinsic)}
				}
			}
		}
	}
	for _, literal := range fn.AnonFuncs {
		maps.Copy(used, referencedBy(literal, refs, intrinsics))
	}
	return used
}

// locked runs f under the lock and returns its refusal. A fault of ours is an error too, not the session's end.
func (l *Linker) locked(f func()) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func() {
		switch p := recover().(type) {
		case nil:
		case reify.Unsupported:
			err = p
		default:
			err = errors.Join(fmt.Errorf("internal error in Sluice: %v", p), errors.New(string(debug.Stack())))
		}
	}()
	f()
	return nil
}
