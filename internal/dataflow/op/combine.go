package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// combining says how the values of a key become its total.
type combining struct {
	value, total batch.Field // Of an input row and an output row.
	out          *batch.Type
	// A total starts as a copy of zero, or else as create of the first value, or else as that value.
	zero   batch.Batch
	create *udf.Func
	add    *udf.Func // Nil if the rows have only keys.
}

// ReduceByKey folds the values of each key with a func(V, V) V, before the shuffle and again after it.
func ReduceByKey(parent *lineage.Node, fn *udf.Func, options []Option) *lineage.Node {
	d := deriveKeyed("ReduceByKey", parent.Type.Go, parent)
	d.recipe(ReduceByKey, parent, fn, options)
	return d.aggregate(parent, combining{add: fn}, fn, options)
}

// AggregateByKey folds the values of each key into a copy of the one element of zero, and merges the results.
// A nil merge stands for add.
func AggregateByKey(parent *lineage.Node, zero any, add, merge *udf.Func, row reflect.Type, options []Option) *lineage.Node {
	operator := "AggregateByKey"
	if merge == nil {
		operator, merge = "FoldByKey", add
	}
	d := deriveKeyed(operator, row, parent)
	d.recipe(AggregateByKey, parent, zero, add, merge, row, options)
	f := combining{zero: value.Clone(batch.Of(zero)), add: add}
	return d.aggregate(parent, f, merge, options)
}

// CombineByKey makes a total from the first value of each key, adds the others, and merges the results.
func CombineByKey(parent *lineage.Node, create, add, merge *udf.Func, row reflect.Type, options []Option) *lineage.Node {
	d := deriveKeyed("CombineByKey", row, parent)
	d.recipe(CombineByKey, parent, create, add, merge, row, options)
	d.check(create.Err)
	return d.aggregate(parent, combining{create: create, add: add}, merge, options)
}

// Distinct keeps the first of each set of equal rows.
func Distinct(parent *lineage.Node, options []Option) *lineage.Node {
	d := deriveBare("Distinct", parent.Type.Go, parent)
	d.recipe(Distinct, parent, options)
	d.partition(options, parent)
	in := d.distinctKeys(parent)
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		c := d.combiner(t, d.onlyKeys())
		return d.combine(c, c, in(t).next, 0)
	}
	return d.finish(d.plan)
}

func (d *keyed) onlyKeys() combining {
	return combining{value: noValue, total: noValue, out: d.key.Type}
}

// distinctKeys brings the keys of parent to their partitions, and drops most repeats on the way.
func (d *keyed) distinctKeys(parent *lineage.Node) input {
	if d.Err != nil {
		return nil
	}
	return d.input(parent, d.key.Type, func(t *lineage.Task) collector { return d.combiner(t, d.onlyKeys()) })
}

func (d *keyed) aggregate(parent *lineage.Node, first combining, merge *udf.Func, options []Option) *lineage.Node {
	d.partition(options, parent)
	d.check(merge.Err)
	if first.value, first.total, first.out = noValue, d.Type.Field(1), d.Type; !d.bare {
		first.value = parent.Type.Field(1)
	}
	later := combining{value: first.total, total: first.total, out: d.Type, add: merge}
	in := d.input(parent, d.Type, func(t *lineage.Task) collector { return d.combiner(t, first) })
	arriving := later
	if d.inPlace(parent) {
		arriving = first
	}
	d.plan.Func = first.add
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		return d.combine(d.combiner(t, arriving), d.combiner(t, later), in(t).next, 0)
	}
	return d.finish(d.plan)
}

// combine streams the total of each key. If there are too many for c to hold, it stores partial totals in buckets,
// and then has merge combine one bucket at a time.
func (d *keyed) combine(c, merge *combiner, next lineage.Stream, depth int) lineage.Stream {
	f := &filler{collector: c}
	for f.fill(next) {
		if depth == maxDepth {
			continue
		}
		b := d.divide(c.task, f, flow{c.out, next}, depth)
		return eachBucket(func(bucket int) lineage.Stream {
			return d.combine(merge, merge, b.open(c.task, bucket).next, b.below(bucket, depth))
		}, b)
	}
	return lineage.Once(c.take())
}

// combiner is the collector that keeps one total for each key.
type combiner struct {
	combining
	task           *lineage.Task
	creates, folds *lineage.Caller
	key            *keys.Type
	table          *keys.Table
	totals         *batch.Buffer // By the number of the key.
	run            *batch.Buffer

	bytes    int64 // Of the keys, and of the totals when they were last measured.
	keyBytes int64
	unsure   int64 // The bytes of the values folded in since, by which totals that refer to memory may have grown.

	slots, firsts, repeats []int32
}

func (d *keyed) combiner(t *lineage.Task, f combining) *combiner {
	table := d.table(t)
	table.Reset(0)
	return &combiner{
		combining: f, task: t, creates: t.Caller(f.create), folds: t.Caller(f.add),
		key: d.key, table: table, totals: f.total.Buffer(), run: f.out.Buffer(),
	}
}

func (c *combiner) add(rows batch.Batch) {
	c.slots = resize(c.slots, rows.Len)
	c.table.Add(rows.Column(), c.slots)
	values := rows.Field(c.value)
	if c.table.Keys().Len > c.totals.Len {
		values = c.start(values)
	}
	if c.combining.add == nil {
		return
	}
	totals := batch.Pick(c.totals.Column(), c.slots)
	c.folds.Call(len(c.slots), totals, values, totals)
	if !c.total.Flat {
		c.unsure += weigh(rows)
	}
}

// start gives each new key its total. It returns the values that are still to be added, and leaves their slots.
func (c *combiner) start(values udf.Column) udf.Column {
	known := c.totals.Len
	fresh := c.totals.Extend(c.table.Keys().Len - known)
	if c.zero.Len > 0 {
		c.total.Copy(fresh.Len, fresh.Column(), udf.Column{Base: c.zero.Base})
	} else {
		c.separateFirsts(known)
		if firsts := batch.Pick(values, c.firsts); c.create != nil {
			c.creates.Call(fresh.Len, firsts, fresh.Column())
		} else {
			c.total.Copy(fresh.Len, fresh.Column(), firsts)
		}
		values = batch.Pick(values, c.repeats)
	}
	c.task.Must(value.Own(fresh)) // The function may update a total, so that must share nothing with a cache or another.
	keyBytes := value.Size(c.table.Keys().Slice(known, c.totals.Len))
	c.keyBytes += keyBytes
	c.bytes += keyBytes + weigh(fresh)
	return values
}

// separateFirsts finds the first row of each new key, and keeps the slots of the other rows.
func (c *combiner) separateFirsts(known int) {
	c.firsts, c.repeats = c.firsts[:0], c.repeats[:0]
	for row, slot := range c.slots {
		if int(slot) == known+len(c.firsts) {
			c.firsts = append(c.firsts, int32(row))
		} else {
			c.slots[len(c.repeats)] = slot
			c.repeats = append(c.repeats, int32(row))
		}
	}
	c.slots = c.slots[:len(c.repeats)]
}

func (c *combiner) full() bool {
	if c.unsure >= max(runBytes/2, c.bytes) {
		c.bytes, c.unsure = c.keyBytes+weigh(c.totals.Batch), 0
	}
	return c.bytes >= runBytes
}

func (c *combiner) take() batch.Batch {
	run := c.run.Resize(c.totals.Len)
	c.key.Copy(run.Len, run.Column(), c.table.Keys().Column())
	c.total.Copy(run.Len, run.Field(c.total), c.totals.Column())
	c.table.Reset(0)
	c.totals.Len, c.bytes, c.keyBytes, c.unsure = 0, 0, 0, 0
	return run
}
