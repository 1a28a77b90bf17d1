package link

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/udf"
)

// use is the most that a function may do with the memory that a value leads to.
type use int

const (
	read use = iota
	returned
	written // Or passed to where it cannot be followed.
)

// accessOf finds the parameters that a task's function only reads, for which the engine need not copy its rows.
// Unlike writeFinder it errs towards assuming a write.
func accessOf(f *linked) (access udf.Access) {
	known := map[parameter]use{}
	for i := range f.fn.Params {
		switch parameterUse(f, i, known) {
		case read:
			access.Drops |= 1 << i
			access.Reads |= 1 << i
		case returned:
			access.Reads |= 1 << i
		case written:
		}
	}
	return access
}

type parameter struct {
	of    *linked
	index int
}

func parameterUse(f *linked, index int, known map[parameter]use) use {
	key := parameter{f, index}
	if _, ok := known[key]; !ok {
		if known[key] = written; f.fn.Blocks != nil { // That stands for a recursive call.
			known[key] = useFinder{f, known, map[ssa.Value]bool{}, map[ssa.Value]bool{}}.follow(f.fn.Params[index])
		}
	}
	return known[key]
}

// useFinder follows one parameter through one function.
type useFinder struct {
	f             *linked
	known         map[parameter]use
	seen, holders map[ssa.Value]bool
}

// content follows a value that has been read out of the parameter, unless it leads nowhere.
func (u useFinder) content(v ssa.Value) use {
	if _, isTuple := v.Type().(*types.Tuple); !isTuple && !u.changeable(v.Type()) {
		return read
	}
	return u.follow(v)
}

func (u useFinder) changeable(t types.Type) bool { return value.Changeable(u.f.Type(t)) }

func (u useFinder) follow(v ssa.Value) (most use) {
	if !u.seen[v] {
		u.seen[v] = true
		for _, instr := range *v.Referrers() {
			most = max(most, u.instruction(instr, v))
		}
	}
	return most
}

func (u useFinder) instruction(instr ssa.Instruction, v ssa.Value) use {
	switch instr := instr.(type) {
	case *ssa.DebugRef, *ssa.BinOp:
		return read
	case *ssa.Return:
		return returned
	case *ssa.UnOp, *ssa.Field, *ssa.Index, *ssa.Lookup, *ssa.Extract, *ssa.Next, *ssa.TypeAssert:
		return u.content(instr.(ssa.Value))
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice, *ssa.Range, *ssa.Phi, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.MakeInterface:
		return u.follow(instr.(ssa.Value))
	case *ssa.Convert:
		if basic, ok := instr.Type().Underlying().(*types.Basic); ok && basic.Kind() == types.String {
			return read
		}
	case *ssa.Store:
		if local := localOf(instr.Addr); local != nil && instr.Addr != v {
			return u.holder(local)
		}
	case *ssa.Call:
		return u.call(instr, v)
	}
	return written
}

// localOf returns the local variable that an address lies in, or nil.
func localOf(address ssa.Value) *ssa.Alloc {
	if field, ok := address.(*ssa.FieldAddr); ok {
		return localOf(field.X)
	}
	local, _ := address.(*ssa.Alloc)
	return local
}

// holder follows the address of a local variable in which the parameter has been stored.
func (u useFinder) holder(address ssa.Value) (most use) {
	if u.holders[address] {
		return read
	}
	u.holders[address] = true
	for _, instr := range *address.Referrers() {
		switch instr := instr.(type) {
		case *ssa.FieldAddr:
			most = max(most, u.holder(instr))
		case *ssa.Store:
			if instr.Val == address {
				return written
			}
		default:
			most = max(most, u.instruction(instr, address))
		}
	}
	return most
}

func (u useFinder) call(call *ssa.Call, v ssa.Value) (most use) {
	args := call.Call.Args
	switch fn := call.Call.Value.(type) {
	case *ssa.Builtin:
		if fn.Name() == "len" || fn.Name() == "cap" {
			return read
		}
		if to, ok := args[0].Type().Underlying().(*types.Slice); ok && slices.Contains([]string{"append", "copy"}, fn.Name()) &&
			args[0] != v && !u.changeable(to.Elem()) {
			return read
		}
	case *ssa.Function:
		callee := u.f.callee(fn)
		if callee == nil || len(callee.fn.Params) != len(args) {
			return written
		}
		for i, arg := range args {
			if arg == v {
				most = max(most, parameterUse(callee, i, u.known))
			}
		}
		if most == returned {
			return u.follow(call)
		}
		return most
	}
	return written
}
