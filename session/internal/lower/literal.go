package lower

import (
	"go/token"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// A large literal is a long run of instructions that allocate and store constants. As source it would take either tier
// kilobytes for each element, so it becomes one call of a helper that works through a list.

// minLiteral is the fewest instructions that are worth it.
const minLiteral = 128

// literalRun stands in a block for such a run.
type literalRun struct {
	ssa.Instruction
	all []step
}

// foldLiterals returns the steps with each long run as one.
func (e *emitter) foldLiterals(steps []step) (folded []step) {
	if len(steps) < minLiteral {
		return steps
	}
	for len(steps) > 0 {
		run := e.literalAtStart(steps)
		n := max(1, len(run))
		if inputs, outputs := bordersOf(run); n >= minLiteral && len(inputs)+len(outputs) < maxParameters {
			folded = append(folded, step{&literalRun{run[0].instr, run}, run[0].pos})
		} else {
			folded = append(folded, steps[:n]...)
		}
		steps = steps[n:]
	}
	return folded
}

func (e *emitter) literalAtStart(steps []step) []step {
	made := map[ssa.Value]bool{}
	for i, s := range steps {
		if !e.buildsLiteral(s.instr, made) {
			return steps[:i]
		}
		if v, ok := s.instr.(ssa.Value); ok {
			made[v] = true
		} else if store, ok := s.instr.(*ssa.Store); ok && usedOnce(store.Addr) {
			delete(made, store.Addr)
		}
	}
	return steps
}

func usedOnce(v ssa.Value) bool { return v.Referrers() != nil && len(*v.Referrers()) == 1 }

// buildsLiteral reports whether the instruction cannot fail, and needs only constants, variables and what is made.
func (e *emitter) buildsLiteral(instr ssa.Instruction, made map[ssa.Value]bool) bool {
	known := func(v ssa.Value) bool { _, constant := v.(*ssa.Const); return constant || made[v] }
	// An address that has been made cannot be nil, unless it was loaded or converted.
	address := func(v ssa.Value) bool {
		switch v.(type) {
		case *ssa.Alloc, *ssa.Global, *ssa.FreeVar:
			return true
		case *ssa.FieldAddr, *ssa.IndexAddr:
			return made[v]
		}
		return false
	}
	switch v := instr.(type) {
	case *ssa.Alloc:
		return v.Comment == "slicelit" || v.Comment == "complit"
	case *ssa.FieldAddr:
		return address(v.X) && e.fieldOf(v).Name != "_"
	case *ssa.IndexAddr:
		index, constant := v.Index.(*ssa.Const)
		array := e.typeOf(v.X)
		return constant && address(v.X) && array.Elem().Kind() == reflect.Array && uint64(index.Int64()) < uint64(array.Elem().Len())
	case *ssa.Store:
		return address(v.Addr) && known(v.Val)
	case *ssa.UnOp:
		_, local := v.X.(*ssa.Alloc)
		return v.Op == token.MUL && local && made[v.X]
	case *ssa.Slice:
		_, local := v.X.(*ssa.Alloc)
		return local && v.Low == nil && v.High == nil
	case *ssa.MakeInterface:
		from := e.typeOf(v.X)
		return known(v.X) && from.Kind() != reflect.Interface && goruntime.Tab(e.typeOf(v), goruntime.Descriptor(from)) != nil
	case *ssa.MakeMap:
		return v.Reserve == nil || isConstant(v.Reserve)
	case *ssa.MapUpdate:
		_, fresh := v.Map.(*ssa.MakeMap)
		return fresh && known(v.Key) && known(v.Value)
	}
	return false
}

func isConstant(v ssa.Value) bool { _, ok := v.(*ssa.Const); return ok }

// bordersOf returns the values that a long run uses and does not make, and those that it makes for others.
func bordersOf(run []step) (inputs, outputs []ssa.Value) {
	if len(run) < minLiteral {
		return nil, nil
	}
	// unused counts the uses of each value that have yet to be met.
	unused := map[ssa.Value]int{}
	var operands []*ssa.Value
	for _, s := range run {
		operands = s.instr.Operands(operands[:0])
		for _, operand := range operands {
			switch v := *operand; {
			case v == nil || isConstant(v):
			case unused[v] == 1:
				delete(unused, v)
			case unused[v] > 1:
				unused[v]--
			case len(inputs) < maxParameters && !slices.Contains(inputs, v):
				inputs = append(inputs, v)
			}
		}
		if v, ok := s.instr.(ssa.Value); ok {
			unused[v] = len(users(v))
		}
	}
	for _, s := range run {
		if v, ok := s.instr.(ssa.Value); ok && unused[v] > 0 {
			outputs = append(outputs, v)
		}
	}
	return inputs, outputs
}

// datum is a constant, or the value in a slot. An address lies at an offset from that.
type datum struct {
	constant reflect.Value
	slot     int
	offset   uintptr
}

func (d datum) in(slots []reflect.Value) reflect.Value {
	switch {
	case d.constant.IsValid():
		return d.constant
	case d.offset != 0:
		return reflect.ValueOf(d.address(slots))
	}
	return slots[d.slot]
}

func (d datum) address(slots []reflect.Value) unsafe.Pointer {
	return unsafe.Add(slots[d.slot].UnsafePointer(), d.offset)
}

// literalPlan is the list that a run's helper works through. The first slots hold the inputs.
type literalPlan struct {
	data    map[ssa.Value]datum
	actions []func(slots []reflect.Value)
	slots   int
	// row is the slice of constants that action number rowAction stores, and rowEnd the address after them.
	row       reflect.Value
	rowAction int
	rowEnd    datum
}

// store plans to store a constant. Neighbours of one type are copied together.
func (p *literalPlan) store(to datum, constant reflect.Value) {
	shape := constant.Type()
	if !p.row.IsValid() || p.rowAction != len(p.actions)-1 || p.rowEnd.slot != to.slot || p.rowEnd.offset != to.offset || p.row.Type().Elem() != shape {
		row := reflect.New(reflect.SliceOf(shape)).Elem()
		p.row, p.rowAction = row, len(p.actions)
		p.actions = append(p.actions, func(slots []reflect.Value) { reflect.Copy(reflect.SliceAt(shape, to.address(slots), row.Len()), row) })
	}
	n := p.row.Len()
	p.row.Grow(1)
	p.row.SetLen(n + 1)
	p.row.Index(n).Set(constant)
	p.rowEnd = datum{slot: to.slot, offset: to.offset + shape.Size()}
}

func (p *literalPlan) produce(v ssa.Value, value func(slots []reflect.Value) reflect.Value) {
	slot := p.slots
	p.data[v], p.slots = datum{slot: slot}, slot+1
	p.actions = append(p.actions, func(slots []reflect.Value) { slots[slot] = value(slots) })
}

func (e *emitter) literal(run *literalRun) {
	inputs, outputs := bordersOf(run.all)
	plan := &literalPlan{data: map[ssa.Value]datum{}, slots: len(inputs)}
	var args, results []operand
	for i, v := range inputs {
		arg := e.value(v)
		if arg.text == "" {
			arg = e.compute(rtype.PointerShape, "%s(&%s)", e.typeName(rtype.PointerShape), e.places[v])
		}
		args, plan.data[v] = append(args, arg), datum{slot: i}
	}
	for _, s := range run.all {
		e.planLiteral(plan, s.instr)
	}
	var given []datum
	for _, v := range outputs {
		results, given = append(results, e.register(e.shapeOf(v))), append(given, plan.data[v])
		e.define(v, results[len(results)-1:])
	}
	actions, count := plan.actions, plan.slots
	e.track()
	e.callUntyped(func(args []reflect.Value) (values []reflect.Value) {
		slots := make([]reflect.Value, count)
		copy(slots, args)
		for _, act := range actions {
			act(slots)
		}
		for _, d := range given {
			values = append(values, d.in(slots))
		}
		return values
	}, results, args...)
}

func (e *emitter) planLiteral(p *literalPlan, instr ssa.Instruction) {
	datumOf := func(v ssa.Value) datum {
		if c, ok := v.(*ssa.Const); ok {
			return datum{constant: constantValue(c.Value, e.shapeOf(v))}
		}
		return p.data[v]
	}
	switch v := instr.(type) {
	case *ssa.Alloc:
		allocate := rt.New(rtype.Shape(e.typeOf(v).Elem()))
		p.produce(v, func([]reflect.Value) reflect.Value { return reflect.ValueOf(allocate()) })
	case *ssa.FieldAddr:
		p.data[v] = datum{slot: p.data[v.X].slot, offset: p.data[v.X].offset + e.fieldOf(v).Offset}
	case *ssa.IndexAddr:
		offset := uintptr(v.Index.(*ssa.Const).Int64()) * e.typeOf(v).Elem().Size()
		p.data[v] = datum{slot: p.data[v.X].slot, offset: p.data[v.X].offset + offset}
	case *ssa.Store:
		to, value, shape := p.data[v.Addr], datumOf(v.Val), rtype.Shape(e.typeOf(v.Addr).Elem())
		if usedOnce(v.Addr) {
			delete(p.data, v.Addr)
		}
		if value.constant.IsValid() {
			p.store(to, value.constant)
			return
		}
		p.actions = append(p.actions, func(slots []reflect.Value) { rtype.At(shape, to.address(slots)).Set(value.in(slots)) })
	case *ssa.UnOp:
		from, shape := p.data[v.X], e.shapeOf(v)
		p.produce(v, func(slots []reflect.Value) reflect.Value {
			return rtype.At(shape, rtype.Spill(rtype.At(shape, from.address(slots))))
		})
	case *ssa.Slice:
		array, shape, n := p.data[v.X], e.shapeOf(v), e.typeOf(v.X).Elem().Len()
		p.produce(v, func(slots []reflect.Value) reflect.Value {
			return rtype.At(shape, unsafe.Pointer(&goruntime.Slice{Data: array.address(slots), Len: n, Cap: n}))
		})
	case *ssa.MakeInterface:
		x, from := datumOf(v.X), e.typeOf(v.X)
		if e.native != nil {
			e.native.Boxed(from)
		}
		tab := goruntime.Tab(e.typeOf(v), goruntime.Descriptor(from))
		p.produce(v, func(slots []reflect.Value) reflect.Value {
			data := rtype.Spill(x.in(slots))
			if goruntime.Direct(from) {
				data = *(*unsafe.Pointer)(data)
			}
			return reflect.ValueOf(goruntime.Iface{Tab: tab, Data: data})
		})
	case *ssa.MakeMap:
		t := rt.Map{Type: e.typeOf(v)}
		p.produce(v, func([]reflect.Value) reflect.Value { return reflect.ValueOf(t.Make(0)) })
	case *ssa.MapUpdate:
		t, m, key, elem := rt.Map{Type: e.typeOf(v.Map)}, p.data[v.Map], datumOf(v.Key), datumOf(v.Value)
		p.actions = append(p.actions, func(slots []reflect.Value) {
			t.Update(m.address(slots), rtype.Spill(key.in(slots)), rtype.Spill(elem.in(slots)))
		})
	}
}
