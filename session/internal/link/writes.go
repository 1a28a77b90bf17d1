package link

import (
	"cmp"
	"go/token"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/bind/assist"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
)

// writeFinder refuses a task's function if it may write what it captures. Tasks work on a copy, so the write
// would be lost.
//
// It follows each pointer into captured data through the function and the functions that it calls, erring towards
// allowing: a write that it misses fails the job instead; see pinned.watch.
type writeFinder struct {
	// visited maps a function and its captured inputs to the variable that its results point into, if any.
	visited map[visit]string
	// boxed holds the types that may be in interfaces, each with the captured variable it was seen in, if any.
	boxed   map[reflect.Type]string
	invoked map[string]bool
	// at is the last line of a cell on the way to the instruction.
	at token.Position
	// remote says that tasks run in other processes, and so have copies even of what pinning shares.
	remote bool
}

type visit struct {
	code   *linked
	inputs string
}

func (l *Linker) newWriteFinder() *writeFinder {
	return &writeFinder{
		visited: map[visit]string{}, boxed: map[reflect.Type]string{}, remote: l.prepare != nil,
		invoked: map[string]bool{"String": true, "Error": true},
	}
}

func (w *writeFinder) inClosure(f *linked) {
	var names []string
	for _, v := range f.fn.FreeVars {
		names = append(names, v.Name())
	}
	if f.fn.Object() != nil && names != nil {
		names[0] = "that is the receiver of " + f.fn.Object().Name()
	}
	w.inFunction(f, names)
}

func (w *writeFinder) inMethod(f *linked, receiver string) { w.inFunction(f, []string{receiver}) }

// flow maps the values of one function that point into captured data to the names of the variables.
type flow struct {
	*writeFinder
	f     *linked
	roots map[ssa.Value]string
}

// holder precedes the name for the address of a local variable whose value points into captured data.
const holder = "&"

// isAssignedOnce reports whether a local variable keeps the value that it is given, having been moved to memory
// only for the sake of closures or of its fields.
func isAssignedOnce(address ssa.Value) bool { return countWrites(address) == 1 }

func countWrites(address ssa.Value) (writes int) {
	for _, use := range *address.Referrers() {
		switch use := use.(type) {
		case *ssa.DebugRef, *ssa.UnOp:
		case *ssa.FieldAddr:
			writes += countWrites(use)
		case *ssa.MakeClosure:
			writes += countWrites(use.Fn.(*ssa.Function).FreeVars[slices.Index(use.Bindings, address)])
		default:
			writes++
		}
	}
	return writes
}

// inFunction takes the variable that each captured variable and parameter points into, or "".
func (w *writeFinder) inFunction(f *linked, inputs []string) (result string) {
	key := visit{f, strings.TrimRight(strings.Join(inputs, ","), ",")}
	if known, ok := w.visited[key]; ok {
		return known
	}
	w.visited[key] = ""
	fl := flow{w, f, map[ssa.Value]string{}}
	for i, name := range inputs {
		if i < len(f.fn.FreeVars) {
			fl.mark(f.fn.FreeVars[i], name)
		} else {
			fl.mark(f.fn.Params[i-len(f.fn.FreeVars)], name)
		}
	}
	for known := -1; known != len(fl.roots); {
		known = len(fl.roots)
		for _, block := range f.fn.Blocks {
			for _, instr := range block.Instrs {
				result = cmp.Or(fl.instruction(instr), result)
			}
		}
	}
	w.visited[key] = result
	return result
}

func (fl flow) mark(v ssa.Value, name string) {
	if _, isTuple := v.Type().(*types.Tuple); name != "" && (isTuple || fl.leadsToCopy(fl.f.Type(v.Type()))) {
		fl.roots[v] = name
	}
}

// leadsToCopy reports whether a value of type t can point to data that pinning copies.
func (w *writeFinder) leadsToCopy(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.String, reflect.Chan, reflect.Func:
		return false
	case reflect.Pointer:
		return w.remote || !value.IsOpaque(t.Elem()) || !value.SharedByCapture(t.Elem())
	}
	return goruntime.HasPointers(t) && !value.IsOpaque(t)
}

func (fl flow) root(v ssa.Value) string {
	if global, ok := v.(*ssa.Global); ok && fl.f.refs[global.Object()].variable != nil {
		fl.mark(v, global.Name())
	}
	return fl.roots[v]
}

// instruction returns the variable that a returned value points into.
func (fl flow) instruction(instr ssa.Instruction) (returned string) {
	if fl.f.files != nil && instr.Pos().IsValid() {
		fl.at = fl.f.files.Position(instr.Pos())
	}
	switch instr := instr.(type) {
	case *ssa.DebugRef:
	case *ssa.Store:
		fl.refuse(instr.Addr)
		if local, ok := instr.Addr.(*ssa.Alloc); ok && fl.root(instr.Val) != "" && isAssignedOnce(local) {
			fl.roots[local] = holder + strings.TrimPrefix(fl.root(instr.Val), holder)
		}
	case *ssa.MapUpdate:
		fl.refuse(instr.Map)
	case ssa.CallInstruction:
		fl.call(instr)
	case *ssa.MakeClosure:
		fl.inFunction(fl.f.callee(instr.Fn.(*ssa.Function)), fl.rootsOf(instr.Bindings))
	case *ssa.Return:
		return cmp.Or(fl.rootsOf(instr.Results)...)
	case *ssa.MakeInterface:
		t := fl.f.Type(instr.X.Type())
		fl.boxed[t] = cmp.Or(fl.boxed[t], fl.root(instr.X))
		fl.mark(instr, fl.root(instr.X))
	case *ssa.Phi:
		fl.mark(instr, cmp.Or(fl.rootsOf(instr.Edges)...))
	case *ssa.UnOp:
		fl.mark(instr, strings.TrimPrefix(fl.root(instr.X), holder))
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.Lookup, *ssa.Slice, *ssa.Extract,
		*ssa.ChangeType, *ssa.ChangeInterface, *ssa.TypeAssert, *ssa.Range, *ssa.Next:
		fl.mark(instr.(ssa.Value), fl.root(*instr.Operands(nil)[0]))
	}
	fl.functionValues(instr)
	return ""
}

// functionValues visits the functions that an instruction names without calling them.
func (fl flow) functionValues(instr ssa.Instruction) {
	for _, operand := range instr.Operands(nil) {
		if fn, ok := (*operand).(*ssa.Function); ok && len(fn.FreeVars) == 0 {
			if f := fl.f.callee(fn); f != nil {
				fl.inFunction(f, nil)
			}
		}
	}
}

func (fl flow) rootsOf(values []ssa.Value) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = fl.root(v)
	}
	return names
}

// callee returns nil for a compiled function.
func (f *linked) callee(fn *ssa.Function) *linked {
	switch callee := f.Function(fn); {
	case callee.Declared != nil:
		return originOf(f.resolve(callee.Declared).(*rt.Slot).Code())
	case callee.Literal != nil:
		return originOf(f.resolve(callee.Literal).(*rt.Code))
	}
	return nil
}

func (fl flow) call(instr ssa.CallInstruction) {
	call := instr.Common()
	if call.IsInvoke() {
		fl.invoked[call.Method.Name()] = true
		return
	}
	switch fn := call.Value.(type) {
	case *ssa.Builtin:
		if name := fn.Name(); name == "delete" || name == "clear" || name == "copy" {
			fl.refuse(call.Args[0])
		}
	case *ssa.MakeClosure:
		fl.inFunction(fl.f.callee(fn.Fn.(*ssa.Function)), fl.rootsOf(slices.Concat(fn.Bindings, call.Args)))
	case *ssa.Function:
		if readsBroadcast(fn) && instr.Value() != nil {
			fl.mark(instr.Value(), "that a broadcast holds")
		} else if f := fl.f.callee(fn); f == nil {
			fl.compiledCall(fn, call.Args)
		} else if result := fl.inFunction(f, fl.rootsOf(call.Args)); instr.Value() != nil {
			fl.mark(instr.Value(), result)
		}
	}
}

// readsBroadcast reports whether fn returns the value of an engine.Broadcast, which no task may change either.
func readsBroadcast(fn *ssa.Function) bool {
	method, ok := fn.Object().(*types.Func)
	return ok && method.Origin().FullName() == "(*"+enginePath+".BroadcastVar[T]).Value"
}

var assistPath = strings.TrimSuffix(goruntime.FuncName(goruntime.Word(assist.Intern)), ".Intern")

// compiledCall knows the functions of the standard library that exist to change their first argument.
func (fl flow) compiledCall(fn *ssa.Function, args []ssa.Value) {
	object := fn.Object()
	if len(args) == 0 || object.Pkg() == nil {
		return
	}
	if fl.remote && changesReceiver(object) {
		fl.refuse(args[0])
	}
	switch name := object.Name(); object.Pkg().Path() {
	case assistPath:
		if strings.HasPrefix(name, "Mutate") {
			fl.refuse(args[0])
		}
	case "sync/atomic":
		if !strings.HasPrefix(name, "Load") {
			fl.refuse(args[0])
		}
	case "sort":
		if !strings.Contains(name, "Sorted") && !strings.HasPrefix(name, "Search") && name != "Len" && name != "Less" {
			fl.refuse(args[0])
		}
	case "container/heap":
		fl.refuse(args[0])
	case "encoding/json":
		if name == "Unmarshal" || name == "Decode" {
			fl.refuse(args[1])
		}
	}
}

func (fl flow) refuse(target ssa.Value) {
	if name := fl.root(target); name != "" && !strings.HasPrefix(name, holder) {
		reify.Refuse("%s:%d: a function passed to a transformation cannot change the captured variable %s: "+
			"each task works on a copy. Return the value, or use an engine.Accumulator", fl.at.Filename, fl.at.Line, name)
	}
}

var mutatorName = regexp.MustCompile(`^(Set|Push|Pop|Insert|Remove|Delete|Move|Put|Store|Reset|Init|Unmarshal|Scan|Solve|Inverse|Factorize)(\p{Lu}|$)`)

// changesReceiver judges a compiled method by its name and signature.
func changesReceiver(object types.Object) bool {
	signature, path := object.Type().(*types.Signature), object.Pkg().Path()
	if signature.Recv() == nil || strings.HasPrefix(path, bind.Module+"/") {
		return false
	}
	receiver, byPointer := signature.Recv().Type().(*types.Pointer)
	takesFunction := slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool {
		_, is := v.Type().Underlying().(*types.Signature)
		return is
	})
	switch name, results := object.Name(), signature.Results(); {
	case !byPointer || strings.HasSuffix(name, "To") || takesFunction:
		return false
	case results.Len() == 0 || mutatorName.MatchString(name):
		return true
	default:
		// In math/big, z.Add(x, y) sets z and returns it.
		return path == "math/big" && signature.Params().Len() > 0 && types.Identical(results.At(0).Type(), receiver)
	}
}
