package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Partitionwise is an operator of a library, whose body is given the like-numbered partition of each parent, whole.
// funcs lists the user's functions that the body calls.
func Partitionwise(
	operator string, row reflect.Type, funcs []*udf.Func,
	body func(*lineage.Task, []batch.Batch) lineage.Stream, parents ...*lineage.Node,
) *lineage.Node {
	d := derive(operator, row, parents...)
	d.recipe(Partitionwise, operator, row, funcs, body, parents)
	plan := &lineage.Plan{Source: body}
	for _, parent := range parents {
		plan.Parents = append(plan.Parents, parent.Dataset)
		d.checkAligned(parent)
	}
	for _, fn := range funcs {
		d.check(fn.Err)
	}
	if len(funcs) > 0 {
		plan.Func = funcs[0]
	}
	return d.finish(plan)
}
