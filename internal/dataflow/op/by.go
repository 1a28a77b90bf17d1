package op

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/profile"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// This file holds the operators that take a key function. Each is a chain of others, all under its name.

func pairOf(key, value reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Key", Type: key}, {Name: "Value", Type: value}})
}

func keyedRows(operator string, parent *lineage.Node, key *udf.Func) *lineage.Node {
	return keyBy(operator, parent, key, pairOf(key.Type.Out(0), parent.Type.Go))
}

// GroupBy gathers the rows of each result of a func(T) K.
func GroupBy(parent *lineage.Node, key *udf.Func, row reflect.Type, options []Option) *lineage.Node {
	return groupByKey("GroupBy", keyedRows("GroupBy", parent, key), row, options)
}

// JoinBy is the join that an operator's name stands for, of rows and not of pairs.
func JoinBy(operator string, left, right *lineage.Node, leftKey, rightKey *udf.Func, joined reflect.Type, options []Option) *lineage.Node {
	kind := joinKind{operator, joined.Field(1).Type != right.Type.Go, joined.Field(0).Type != left.Type.Go}
	left, right = keyedRows(operator, left, leftKey), keyedRows(operator, right, rightKey)
	return Project(operator, join(kind, left, right, pairOf(leftKey.Type.Out(0), joined), options), 1)
}

// measure is an engine.Measure as a float64.
type measure struct {
	x       float64
	present bool
}

// measurer converts a column of any engine.Measure.
type measurer struct {
	number  batch.Field
	flag    uintptr // The offset of Present, or 0 if there is none.
	numbers *batch.Buffer
	wide    []float64
}

func newMeasurer(t *batch.Type) *measurer {
	m := &measurer{number: batch.Field{Type: t}}
	if t.Go.Kind() == reflect.Struct {
		m.number, m.flag = t.Field(0), t.Field(1).Offset
	}
	m.numbers = m.number.Buffer()
	return m
}

func (m *measurer) convert(from batch.Batch, to udf.Column) {
	m.number.Copy(from.Len, m.numbers.Resize(from.Len).Column(), from.Field(m.number))
	m.wide = widen(m.numbers.Batch, m.wide)
	for i, x := range m.wide {
		*(*measure)(udf.At(&to, i)) = measure{x, m.flag == 0 || *(*bool)(unsafe.Add(from.At(i), m.flag))}
	}
}

// measured pairs the key of each row with its measure, which means nothing if value is nil.
func measured(operator string, parent *lineage.Node, key, value *udf.Func) *lineage.Node {
	d := derive(operator, pairOf(key.Type.Out(0), reflect.TypeFor[measure]()), parent)
	d.recipe(measured, operator, parent, key, value)
	if value != nil {
		d.check(value.Err)
	}
	to := d.Type.Field(1)
	return d.step(parent, key, func(t *lineage.Task, keyOf *lineage.Caller) lineage.Step {
		out, fill := d.Type.Buffer(), func(batch.Batch, udf.Column) {}
		if value != nil {
			valueOf, values := t.Caller(value), batch.TypeOf(value.Type.Out(0)).Buffer()
			m := newMeasurer(values.Type)
			fill = func(in batch.Batch, measures udf.Column) {
				valueOf.Call(in.Len, in.Column(), values.Resize(in.Len).Column())
				m.convert(values.Batch, measures)
			}
		}
		return lineage.Transform(func(in batch.Batch) batch.Batch {
			keyOf.Call(in.Len, in.Column(), out.Resize(in.Len).Column())
			fill(in, out.Field(to))
			return out.Batch
		})
	})
}

// CountBy counts the rows of each result of a func(T) K.
func CountBy(parent *lineage.Node, key *udf.Func, row reflect.Type, options []Option) *lineage.Node {
	return keyCounts("CountBy", measured("CountBy", parent, key, nil), row, options)
}

// StatsBy summarises the results of a func(T) V for each of a func(T) K. The row's value has the fields of engine.Summary.
func StatsBy(parent *lineage.Node, key, value *udf.Func, row reflect.Type, options []Option) *lineage.Node {
	return summaries(momentsByKey(measured("StatsBy", parent, key, value), options), row)
}

func momentsByKey(pairs *lineage.Node, options []Option) *lineage.Node {
	d := deriveKeyed("StatsBy", pairOf(pairs.Type.Field(0).Go, reflect.TypeFor[profile.Moments]()), pairs)
	d.recipe(momentsByKey, pairs, options)
	add := udf.Of2x1(func(m profile.Moments, v measure) profile.Moments {
		if v.present {
			m.AddOne(v.x)
		}
		return m
	})
	merge := udf.Of2x1(func(a, b profile.Moments) profile.Moments { a.Merge(b); return a })
	return d.aggregate(pairs, combining{zero: batch.Of([]profile.Moments{{}}), add: add}, merge, options)
}

func summaries(pairs *lineage.Node, row reflect.Type) *lineage.Node {
	d := derive("StatsBy", row, pairs)
	d.recipe(summaries, pairs, row)
	return d.eachValue(pairs, udf.Of1x1(func(m profile.Moments) profile.Figures {
		s := m.Summary()
		if s.Count == 0 {
			s.Mean, s.Min, s.Max = math.NaN(), math.NaN(), math.NaN()
		}
		return s
	}))
}
