package link

import (
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
)

// place says where a function is written, in terms that mean the same in every process of a cluster.
type place struct {
	// A cell's function is number Index of the cell that begins at Cell.
	Cell  token.Pos
	Index int
	// A library's function has a name.
	Library, Name string
	// Path leads on to a literal or a wrapper. Each step indexes what the function before it mentions.
	Path []int
}

func (p place) within(i int) place {
	p.Path = append(slices.Clip(p.Path), i)
	return p
}

// mentioned returns the variables and functions that fn names, in order.
func mentioned(fn *ssa.Function) (values []ssa.Value) {
	seen := map[ssa.Value]bool{}
	var operands []*ssa.Value
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			if _, isNote := instr.(*ssa.DebugRef); isNote {
				continue
			}
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				if _, ok := (*operand).(ssa.Member); ok && !seen[*operand] {
					values, seen[*operand] = append(values, *operand), true
				}
			}
		}
	}
	return values
}

// catalog finds every function and type that cells have had, replaced ones too. It keeps no variable alive.
type catalog struct {
	cells []*cataloged
	types map[token.Pos]check.TypeDeclaration
}

type cataloged struct {
	start  token.Pos
	bodies []*ssa.Function
	// hollow holds the functions that have been asked for, with stand-ins for what they refer to.
	hollow map[int]*function
	// lost says why a worker could not check the cell.
	lost error
}

// add does nothing for a nil catalog.
func (c *catalog) add(cell *check.Cell) map[*ssa.Function]place {
	if c == nil {
		return nil
	}
	var bodies []*ssa.Function
	for _, d := range cell.Members {
		if d.Body != nil {
			bodies = append(bodies, d.Body)
		}
	}
	bodies = slices.Concat(bodies, cell.Methods, cell.Steps)
	places := map[*ssa.Function]place{}
	for i, fn := range bodies {
		places[fn] = place{Cell: cell.Start, Index: i}
	}
	c.cells = append(c.cells, &cataloged{start: cell.Start, bodies: bodies, hollow: map[int]*function{}})
	for _, d := range cell.NewTypes() {
		c.types[d.Named.Obj().Pos()] = d
	}
	return places
}

// cellAt returns the cell that holds a position.
func (c *catalog) cellAt(pos token.Pos) *cataloged {
	after, _ := slices.BinarySearchFunc(c.cells, pos+1, func(cell *cataloged, pos token.Pos) int { return int(cell.start - pos) })
	if after == 0 {
		reify.Refuse("the source of a cell has not reached this process")
	}
	cell := c.cells[after-1]
	if cell.lost != nil {
		reify.Refuse("%w", cell.lost)
	}
	return cell
}

// codeAt returns the code at a place. If a cell wrote it, it cannot run until its references are pinned.
func (l *Linker) codeAt(p place, arguments []reflect.Type) *rt.Code {
	var f *function
	if p.Library != "" {
		f = l.libraryFunction(p.Library, p.Name)
	} else {
		f = l.hollowFunction(p.Cell, p.Index)
	}
	code := f.instantiate(l, arguments).Code()
	for _, step := range p.Path {
		outer := originOf(code)
		code = outer.literal(mentioned(outer.fn)[step].(*ssa.Function))
	}
	return code
}

func (l *Linker) hollowFunction(start token.Pos, index int) *function {
	cell := l.catalog.cellAt(start)
	if cell.start != start {
		reify.Refuse("the source of a cell has not reached this process")
	}
	if cell.hollow[index] == nil {
		fn := cell.bodies[index]
		cell.hollow[index] = &function{
			source: &source{fn: fn, refs: l.standIns(fn), files: l.files, place: place{Cell: start, Index: index}},
		}
	}
	return cell.hollow[index]
}

// fixedIntrinsics are those that need no running cell.
var fixedIntrinsics = map[string]any{check.Dropped: dropped, check.Relayed: relayed, check.Loop: scheduler.BeforeLoop}

func (l *Linker) standIns(fn *ssa.Function) map[types.Object]entity {
	refs := map[types.Object]entity{}
	for _, value := range mentioned(fn) {
		object := value.(ssa.Member).Object()
		if object == nil || object.Pkg() == nil || object.Pkg().Path() != "main" {
			continue
		}
		switch _, isVariable := value.(*ssa.Global); {
		case isVariable:
			refs[object] = entity{variable: &rt.Global{Name: object.Name(), Type: l.types.Of(object.Type(), nil)}}
		case fixedIntrinsics[object.Name()] != nil:
			refs[object] = entity{intrinsic: goruntime.Word(fixedIntrinsics[object.Name()])}
		default:
			refs[object] = entity{function: &function{}}
		}
	}
	for _, literal := range fn.AnonFuncs {
		maps.Copy(refs, l.standIns(literal))
	}
	return refs
}
