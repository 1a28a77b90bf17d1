package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// grouper brings together the rows of each key. It reuses its memory from one piece of a partition to the next.
type grouper struct {
	grouping
	slots []int32
}

// number adds the keys of the rows to a table.
func (g *grouper) number(table *keys.Table, rows batch.Batch) {
	g.slots = resize(g.slots, rows.Len)
	table.Add(rows.Column(), g.slots)
}

// GroupByKey gathers the values of each key into a slice.
func GroupByKey(parent *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	return groupByKey("GroupByKey", parent, row, options)
}

func groupByKey(operator string, parent *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	d := deriveKeyed(operator, row, parent)
	d.recipe(groupByKey, operator, parent, row, options)
	return d.group(options, []batch.Field{d.Type.Field(1)}, parent)
}

// Cogroup gathers the values of each key into a slice for each input.
func Cogroup(left, right *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	d := deriveKeyed("Cogroup", row, left, right)
	d.recipe(Cogroup, left, right, row, options)
	both := d.Type.Field(1)
	return d.group(options, []batch.Field{within(both, 0), within(both, 1)}, left, right)
}

// within locates field i of a field in the row.
func within(outer batch.Field, i int) batch.Field {
	inner := outer.Field(i)
	inner.Offset += outer.Offset
	return inner
}

// group puts the values of each parent in the slice at the matching field.
func (d *keyed) group(options []Option, lists []batch.Field, parents ...*lineage.Node) *lineage.Node {
	d.partition(options, parents...)
	var inputs []input
	for _, parent := range parents {
		inputs = append(inputs, d.rows(parent))
	}
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		var flows []flow
		for _, in := range inputs {
			flows = append(flows, in(t))
		}
		table, groupers, out := d.table(t), make([]grouper, len(inputs)), d.Type.Buffer()
		return d.inPieces(t, flows, nil, func(held []batch.Batch, _ []flow) lineage.Stream {
			table.Reset(0)
			for i, rows := range held {
				groupers[i].number(table, rows)
			}
			out.Resize(table.Keys().Len)
			d.key.Copy(out.Len, out.Column(), table.Keys().Column())
			for i, rows := range held {
				groupers[i].list(rows, out.Field(lists[i]), out.Len)
			}
			return lineage.Once(out.Batch)
		})
	}
	return d.finish(d.plan)
}

// list stores in lists the values of each of n keys.
func (g *grouper) list(rows batch.Batch, lists udf.Column, n int) {
	g.sort(g.slots, n)
	value := rows.Type.Field(1)
	all := value.Make(rows.Len)
	value.Copy(all.Len, all.Column(), batch.Pick(rows.Field(value), g.index))
	for k := range n {
		values := all.Slice(int(g.starts[k]), int(g.starts[k+1]))
		*(*batch.Header)(udf.At(&lists, k)) = batch.Header{Base: values.Base, Len: values.Len, Cap: values.Len}
	}
}
