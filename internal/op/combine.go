package op

import (
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/codec"
	"github.com/sluice/sluice/internal/keys"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/udf"
)

// ReduceByKey folds the values of each key with a func(V, V) V, before the shuffle and again after it.
func ReduceByKey(parent *lineage.Node, fn *udf.Func, options []Option) *lineage.Node {
	d := deriveKeyed("ReduceByKey", parent.Type.Go, parent)
	d.partition(options, parent)
	key, value := d.Type.Field(0), d.Type.Field(1)
	combine := func(t *lineage.Task) collector {
		return &combiner{
			f: t.Caller(fn), pair: d.Type, keyType: d.key, key: key, value: value,
			table: d.key.NewTable(), totals: value.Buffer(),
		}
	}
	in := d.input(parent, combine)
	d.plan.Func = fn
	d.plan.Source = func(t *lineage.Task, parents []batch.Batch) lineage.Stream {
		c, next := combine(t), in(t, parents)
		for rows := next(); rows.Len > 0; rows = next() {
			c.add(rows)
		}
		return lineage.Once(c.take())
	}
	return d.finish(d.plan)
}

// combiner is the collector that keeps one total for each key.
type combiner struct {
	f          *lineage.Caller
	pair       *batch.Type
	keyType    *keys.Type
	key, value batch.Field
	table      *keys.Table
	totals     *batch.Buffer // By the number of the key.
	bytes      int64

	slots, firsts, repeats []int32
}

func (c *combiner) add(rows batch.Batch) int64 {
	c.slots = resize(c.slots, rows.Len)
	c.table.Add(rows.Column(), c.slots)
	values := rows.Field(c.value)
	if c.table.Keys().Len > c.totals.Len {
		values = c.start(values)
	}
	totals := batch.Pick(c.totals.Column(), c.slots)
	c.f.Call(len(c.slots), totals, values, totals)
	return c.bytes
}

// start makes the first value of each new key its total. It returns the other values and leaves their slots.
func (c *combiner) start(values udf.Column) udf.Column {
	known := c.totals.Len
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
	fresh := c.totals.Extend(len(c.firsts))
	c.value.Copy(fresh.Len, fresh.Column(), batch.Pick(values, c.firsts))
	if c.value.Mutable {
		// The function may update its first argument, so that must share nothing with a cache or another total.
		for i := range fresh.Len {
			total := fresh.Slice(i, i+1)
			total.CopyFrom(codec.Clone(total))
		}
	}
	c.bytes += codec.Size(fresh) + codec.Size(c.table.Keys().Slice(known, c.totals.Len))
	return batch.Pick(values, c.repeats)
}

func (c *combiner) take() batch.Batch {
	pairs := c.pair.Make(c.totals.Len)
	c.key.Copy(pairs.Len, pairs.Field(c.key), c.table.Keys().Column())
	c.value.Copy(pairs.Len, pairs.Field(c.value), c.totals.Take().Column())
	c.table, c.bytes = c.keyType.NewTable(), 0
	return pairs
}
