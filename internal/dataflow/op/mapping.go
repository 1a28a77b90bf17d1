package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// mapping finishes a data set that has one row for each of its parent's. apply makes out of equally many rows.
func (d draft) mapping(parent *lineage.Node, fn *udf.Func, apply func(m *mapper, in, out batch.Batch)) *lineage.Node {
	return d.step(parent, fn, func(t *lineage.Task, f *lineage.Caller) lineage.Step {
		return &mapper{Caller: f, task: t, apply: apply, out: d.Type.Buffer()}
	})
}

// mapper passes its rows on as soon as they are large enough to fill a batch.
type mapper struct {
	*lineage.Caller
	task  *lineage.Task
	apply func(m *mapper, in, out batch.Batch)
	in    batch.Batch
	out   *batch.Buffer
	gauge value.Gauge
	errs  []error
}

func (m *mapper) Feed(rows batch.Batch) { m.in = rows }

func (m *mapper) Next() batch.Batch {
	m.out.Len = 0
	for m.gauge.Reset(); m.in.Len > 0 && !m.gauge.Full(); {
		made := m.out.Extend(min(m.in.Len, m.gauge.Step(m.out.Type)))
		m.apply(m, m.in.Slice(0, made.Len), made)
		m.gauge.Add(made)
		m.in = m.in.Slice(made.Len, m.in.Len)
	}
	return m.out.Batch
}

// Map applies a func(T) U.
func Map(parent *lineage.Node, fn *udf.Func) *lineage.Node {
	d := derive("Map", fn.Type.Out(0), parent)
	d.recipe(Map, parent, fn)
	return d.mapping(parent, fn, func(m *mapper, in, out batch.Batch) { m.Call(in.Len, in.Column(), out.Column()) })
}

// TryMap applies a func(T) (U, error).
func TryMap(parent *lineage.Node, fn *udf.Func) *lineage.Node {
	d := derive("TryMap", fn.Type.Out(0), parent)
	d.recipe(TryMap, parent, fn)
	return d.mapping(parent, fn, func(m *mapper, in, out batch.Batch) {
		m.errs = resize(m.errs, in.Len)
		m.Call(in.Len, in.Column(), out.Column(), columnOf(m.errs))
		for _, err := range m.errs {
			m.task.Must(err)
		}
	})
}

// MapToPair applies a func(T) (K, V).
func MapToPair(parent *lineage.Node, fn *udf.Func, pair reflect.Type) *lineage.Node {
	d := derive("MapToPair", pair, parent)
	d.recipe(MapToPair, parent, fn, pair)
	key, value := d.Type.Field(0), d.Type.Field(1)
	return d.mapping(parent, fn, func(m *mapper, in, out batch.Batch) {
		m.Call(in.Len, in.Column(), out.Field(key), out.Field(value))
	})
}

// MapValues applies a func(V) W to the values of pairs.
func MapValues(parent *lineage.Node, fn *udf.Func, pair reflect.Type) *lineage.Node {
	d := derive("MapValues", pair, parent)
	d.recipe(MapValues, parent, fn, pair)
	return d.eachValue(parent, fn)
}

func (d draft) eachValue(parent *lineage.Node, fn *udf.Func) *lineage.Node {
	d.Partitioner = parent.Partitioner
	key, from, to := d.Type.Field(0), parent.Type.Field(1), d.Type.Field(1)
	return d.mapping(parent, fn, func(m *mapper, in, out batch.Batch) {
		key.Copy(in.Len, out.Field(key), in.Field(key))
		m.Call(in.Len, in.Field(from), out.Field(to))
	})
}

// KeyBy pairs each row with the result of a func(T) K.
func KeyBy(parent *lineage.Node, fn *udf.Func, pair reflect.Type) *lineage.Node {
	return keyBy("KeyBy", parent, fn, pair)
}

func keyBy(operator string, parent *lineage.Node, fn *udf.Func, pair reflect.Type) *lineage.Node {
	d := derive(operator, pair, parent)
	d.recipe(keyBy, operator, parent, fn, pair)
	key, value := d.Type.Field(0), d.Type.Field(1)
	return d.mapping(parent, fn, func(m *mapper, in, out batch.Batch) {
		value.Copy(in.Len, out.Field(value), in.Column())
		m.Call(in.Len, in.Column(), out.Field(key))
	})
}
