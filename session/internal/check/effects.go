package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/cellgraph"
)

// effects is what a piece of code mentions and changes.
type effects struct {
	*checker
	// reads and writes hold locals too. What is written other than by a plain assignment at the top is also read.
	reads, writes []types.Object
	// reached are the variables written through, so that their other holders see the change.
	reached []types.Object
	methods []cellgraph.Key
	// acts says that it calls a cell's function that returns nothing but an error.
	acts bool
	// surveys says that it asks which data sets are dead.
	surveys bool
}

// conduct is what the callers of a function need to know of its body.
type conduct struct {
	// changes has the parameters that it writes through. The receiver is -1.
	changes []int
	surveys bool
}

func (c *checker) effectsOf(root ast.Node) *effects {
	e := &effects{checker: c}
	replaced := map[*ast.Ident]bool{}
	if assignment, ok := root.(*ast.AssignStmt); ok && (assignment.Tok == token.ASSIGN || assignment.Tok == token.DEFINE) {
		for _, target := range assignment.Lhs {
			if name, ok := ast.Unparen(target).(*ast.Ident); ok {
				replaced[name] = true
			}
		}
	}
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if fn, ok := c.info.Uses[n].(*types.Func); ok && fn.Signature().Recv() != nil {
				e.method(fn)
			} else if object := c.info.Uses[n]; object != nil && !replaced[n] {
				e.reads = append(e.reads, object)
			}
		case *ast.AssignStmt:
			e.write(false, n.Lhs...)
		case *ast.RangeStmt:
			e.write(false, n.Key, n.Value)
		case *ast.IncDecStmt:
			e.write(false, n.X)
		case *ast.CallExpr:
			alone := false
			if len(stack) > 0 {
				_, alone = stack[len(stack)-1].(*ast.ExprStmt)
			}
			e.call(n, alone)
		}
		return true
	})
	// Code that sets err and looks at it has no use for what another cell left there.
	set := map[types.Object]bool{}
	for _, v := range e.writes {
		set[v] = isError(v.Type())
	}
	e.reads = slices.DeleteFunc(e.reads, func(object types.Object) bool { return set[object] })
	return e
}

// write notes the variables that the targets are part of.
func (e *effects) write(through bool, targets ...ast.Expr) {
	for _, target := range targets {
		switch x := ast.Unparen(target).(type) {
		case *ast.Ident:
			if v, ok := e.info.Uses[x].(*types.Var); ok {
				if e.writes = append(e.writes, v); through && refers(v.Type()) {
					e.reached = append(e.reached, v)
				}
			}
		case *ast.SelectorExpr:
			e.write(true, x.X)
		case *ast.IndexExpr:
			e.write(true, x.X)
		case *ast.SliceExpr:
			e.write(true, x.X)
		case *ast.StarExpr:
			e.write(true, x.X)
		case *ast.UnaryExpr:
			if x.Op == token.AND {
				e.write(true, x.X)
			}
		case *ast.CallExpr:
			if e.info.Types[x.Fun].IsType() {
				e.write(true, x.Args...)
			}
		}
	}
}

func refers(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}

func (e *effects) method(fn *types.Func) {
	if types.IsInterface(fn.Signature().Recv().Type()) {
		e.methods = append(e.methods, cellgraph.Key{Method: methodKey(fn).Method})
	} else if inCell(fn) {
		e.methods = append(e.methods, methodKey(fn))
	}
}

// methodKey has the types in it, since code keeps the method whose signature it was written for.
func methodKey(fn *types.Func) cellgraph.Key {
	fn = fn.Origin()
	key := cellgraph.Key{Method: fn.Name()}
	for _, list := range []*types.Tuple{fn.Signature().Params(), fn.Signature().Results()} {
		key.Method += "|"
		for v := range list.Variables() {
			// The same type is spelled in several ways from cell to cell, but its outline is not.
			key.Method += outline(v.Type()) + ","
		}
	}
	if named := ReceiverOf(fn); named != nil {
		key.Pos = int(named.Obj().Pos())
	}
	return key
}

func outline(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Named:
		name, _, _ := strings.Cut(t.Obj().Name(), " ")
		return name
	case interface{ Elem() types.Type }:
		return "*" + outline(t.Elem())
	}
	return ""
}

// observers are the packages whose functions leave their operands as they are, or change nothing that is an answer.
var observers = []string{"log", "log/slog", "sync", "sync/atomic", "runtime", "os", "time"}

func (e *effects) call(call *ast.CallExpr, alone bool) {
	fn := e.callee(call)
	if fn == nil {
		name, _ := ast.Unparen(call.Fun).(*ast.Ident)
		switch object := e.info.Uses[name].(type) {
		case *types.Builtin:
			if slices.Contains([]string{"delete", "clear", "copy"}, object.Name()) {
				e.write(true, call.Args[0])
			}
		case *types.Var:
			e.acts = e.acts || returnsNothing(e.info.TypeOf(call))
		}
		return
	}
	var receiver ast.Expr
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && e.info.Selections[selector] != nil {
		receiver = selector.X
	}
	if inCell(fn) {
		e.callInCell(fn, receiver, call)
		return
	}
	path := pathOf(fn)
	e.surveys = e.surveys || path == enginePath && slices.Contains([]string{"Diagnose", "UnpersistDead", "PersistentRDDs"}, fn.Name())
	for _, argument := range call.Args {
		if path != enginePath {
			e.handOver(e.info.TypeOf(argument), map[types.Type]bool{})
		}
	}
	if strings.HasPrefix(path, bind.Module+"/") || slices.Contains(observers, path) || inFmt(fn, "Print", "Sprint") {
		return
	}
	// A library's code is not at hand. What it is given the address of, or is called on for no result, it changes.
	for _, argument := range call.Args {
		if address, ok := ast.Unparen(argument).(*ast.UnaryExpr); ok {
			e.write(true, address)
		}
	}
	switch {
	case !alone && !returnsNothing(e.info.TypeOf(call)):
	case receiver != nil:
		if _, byPointer := fn.Signature().Recv().Type().(*types.Pointer); byPointer && !hasValue(fn, call, e.final) {
			e.write(true, receiver)
		}
	case len(call.Args) > 0 && refers(e.info.TypeOf(call.Args[0])) && !hasValue(fn, call, e.final):
		e.write(true, call.Args[0])
	}
}

// hasValue reports whether a call that stands alone does so only because it ends the cell, to be shown.
func hasValue(fn *types.Func, call *ast.CallExpr, final *ast.ExprStmt) bool {
	return final != nil && ast.Unparen(final.X) == call && !returnsNothing(fn.Signature().Results())
}

func returnsNothing(results types.Type) bool {
	each := typesOf(results)
	return len(each) == 0 || len(each) == 1 && isError(each[0])
}

func (e *effects) callInCell(fn *types.Func, receiver ast.Expr, call *ast.CallExpr) {
	known, ok := e.conducts[fn.Pos()]
	if !ok {
		known = e.scope.conducts[fn.Pos()]
	}
	e.acts, e.surveys = e.acts || returnsNothing(fn.Signature().Results()), e.surveys || known.surveys
	for _, i := range known.changes {
		if i < 0 {
			e.write(true, receiver)
		} else if i < len(call.Args) {
			e.write(true, call.Args[i])
		}
	}
}

// customary are the methods that libraries look for in a value of any type.
var customary = []string{
	"String", "Error", "Format", "GoString", "MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText",
	"Len", "Less", "Swap", "Push", "Pop", "Read", "Write",
}

// handOver notes the methods that compiled code may call on an argument, or on its parts.
func (e *effects) handOver(t types.Type, seen map[types.Type]bool) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if !inCell(named.Obj()) {
			return
		}
		for m := range named.Methods() {
			if slices.Contains(customary, m.Name()) {
				e.method(m)
			}
		}
	}
	switch t := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		e.handOver(t.Elem(), seen)
	case *types.Struct:
		for field := range t.Fields() {
			e.handOver(field.Type(), seen)
		}
	}
}

// conductOf describes a function whose body has these effects.
func (e *effects) conductOf(fn *types.Func) conduct {
	known := conduct{surveys: e.surveys}
	if receiver := fn.Signature().Recv(); receiver != nil && slices.Contains(e.reached, types.Object(receiver)) {
		known.changes = append(known.changes, -1)
	}
	for i, parameter := range slices.Collect(fn.Signature().Params().Variables()) {
		if slices.Contains(e.reached, types.Object(parameter)) {
			known.changes = append(known.changes, i)
		}
	}
	return known
}
