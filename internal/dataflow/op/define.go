// Package op holds the body of every source, transformation and action, written once for rows of any type.
package op

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// draft is a data set being defined. It remembers the first mistake, for the action to report.
type draft struct {
	*lineage.Node
	call *lineage.Recipe
}

func newDraft(operator string, row reflect.Type) draft {
	return draft{&lineage.Node{Dataset: &lineage.Dataset{Operator: operator, Type: batch.TypeOf(row), Made: site.Here()}}, new(lineage.Recipe)}
}

// root starts a data set that has no parent.
func root(rt *scheduler.Runtime, operator string, row reflect.Type) draft {
	d := newDraft(operator, row)
	if rt == nil {
		d.check(errors.New("the context is nil; make one with engine.NewContext"))
		return d
	}
	d.Engine, d.ID = rt, rt.NextID()
	return d
}

// derive starts a data set with as many partitions as its first parent.
func derive(operator string, row reflect.Type, parents ...*lineage.Node) draft {
	d := newDraft(operator, row)
	d.Engine, d.Partitions = parents[0].Engine, parents[0].Partitions
	for _, parent := range parents {
		d.Inherit(parent.Dataset)
		if d.Ctx == nil {
			d.Ctx = parent.Ctx
		}
		if d.Err = cmp.Or(d.Err, parent.Err); parent.Engine != d.Engine {
			d.check(errors.New("the inputs belong to different contexts"))
		}
	}
	if d.Engine != nil {
		d.ID = d.Engine.NextID()
	}
	return d
}

// recipe records a call that would define the same data set, for another process to make.
func (d draft) recipe(define any, arguments ...any) {
	*d.call = lineage.Recipe{Define: define, Arguments: arguments}
}

func (d draft) check(err error) {
	if err != nil && d.Err == nil {
		d.Err = fmt.Errorf("%s: %w", d.Describe(), err)
	}
}

func (d draft) finish(plan *lineage.Plan) *lineage.Node {
	if plan.Func != nil {
		d.check(plan.Func.Err)
	}
	if d.SetPlan(plan); d.Err == nil {
		d.check(d.Engine.Admit(d.Dataset, *d.call))
	}
	*d.call = lineage.Recipe{} // The plan refers to the draft, and must keep no more than it needs.
	return d.Node
}

// step finishes a data set that applies fn to the batches of its parent.
func (d draft) step(parent *lineage.Node, fn *udf.Func, open func(*lineage.Task, *lineage.Caller) lineage.Step) *lineage.Node {
	return d.finish(&lineage.Plan{
		Parents: []*lineage.Dataset{parent.Dataset}, Func: fn,
		Step: func(t *lineage.Task) lineage.Step { return open(t, t.Caller(fn)) },
	})
}
