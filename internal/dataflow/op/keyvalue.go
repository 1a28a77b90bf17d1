package op

import (
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Project keeps one field of each row.
func Project(operator string, parent *lineage.Node, index int) *lineage.Node {
	field := parent.Type.Field(index)
	d := derive(operator, field.Go, parent)
	d.recipe(Project, operator, parent, index)
	return d.step(parent, nil, func(*lineage.Task, *lineage.Caller) lineage.Step {
		out := d.Type.Buffer()
		return lineage.Transform(func(in batch.Batch) batch.Batch {
			field.Copy(in.Len, out.Resize(in.Len).Column(), in.Field(field))
			return out.Batch
		})
	})
}

// FlatMapValues applies a func(V) []W to the values of pairs.
func FlatMapValues(parent *lineage.Node, fn *udf.Func, pair reflect.Type) *lineage.Node {
	d := derive("FlatMapValues", pair, parent)
	d.recipe(FlatMapValues, parent, fn, pair)
	d.Partitioner = parent.Partitioner
	key, from, to := d.Type.Field(0), parent.Type.Field(1), d.Type.Field(1)
	return d.step(parent, fn, func(_ *lineage.Task, f *lineage.Caller) lineage.Step {
		var result batch.Header
		if !value.Changeable(to.Go) {
			f.Taking(func(unsafe.Pointer) {}) // The values are passed on before the next call.
		}
		return newFanOut(d.Type, key, func(row batch.Batch) batch.Batch {
			f.Call(1, row.Field(from), udf.Column{Base: unsafe.Pointer(&result)})
			return batch.Batch{Type: to.Type, Base: result.Base, Len: result.Len}
		})
	})
}

// fanOut pairs the start of each row with each of the values that expand gives for the row, a batch at a time.
type fanOut struct {
	key, value batch.Field
	expand     func(row batch.Batch) batch.Batch
	in         batch.Batch
	row        batch.Batch // The row being expanded.
	values     batch.Batch // Those of its values that are left.
	wanted     int         // The size of the last batch fed, which tells how eager the consumer is.
	out        *batch.Buffer
	gauge      value.Gauge
}

func newFanOut(pair *batch.Type, key batch.Field, expand func(row batch.Batch) batch.Batch) *fanOut {
	return &fanOut{key: key, value: pair.Field(1), expand: expand, out: pair.Buffer()}
}

func (s *fanOut) Feed(rows batch.Batch) { s.in, s.wanted = rows, min(rows.Len, batch.Rows) }

func (s *fanOut) Next() batch.Batch {
	s.out.Len = 0
	for s.gauge.Reset(); s.out.Len < s.wanted && !s.gauge.Full() && s.values.Len+s.in.Len > 0; {
		if s.values.Len == 0 {
			s.row, s.in = s.in.Slice(0, 1), s.in.Slice(1, s.in.Len)
			s.values = s.expand(s.row)
			continue
		}
		added := s.out.Extend(min(s.values.Len, s.out.Type.Rows()-s.out.Len))
		s.key.Copy(added.Len, added.Field(s.key), udf.Column{Base: s.row.Base})
		s.value.Copy(added.Len, added.Field(s.value), s.values.Column())
		s.values = s.values.Slice(added.Len, s.values.Len)
		s.gauge.Add(added)
	}
	return s.out.Batch
}
