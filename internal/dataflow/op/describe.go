package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/profile"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/value/batch"
)

// Describe fills a slice, given by its address, of structs that have the fields of a profile.Summary.
func Describe(n *lineage.Node, into any) error {
	d := derive("Describe", n.Type.Go, n)
	columns, err := record.Columns(n.Type.Go, "", true)
	if d.fault(err) != nil {
		return d.Err
	}
	p := profiling{n.Type.Go}
	parts := summarise(d.Operator, n, batch.TypeOf(reflect.TypeFor[profile.Column]()), nil, p.start)
	merged, err := mergeSummaries(parts, 1, nil, p.merge, p.merge)
	if err != nil {
		return err
	}
	out := reflect.ValueOf(into).Elem()
	for i, c := range batch.View[profile.Column](merged) {
		out.Set(reflect.Append(out, reflect.ValueOf(c.Summary(columns[i])).Convert(out.Type().Elem())))
	}
	return nil
}

// profiling makes a row for each column.
type profiling struct{ row reflect.Type }

func (p profiling) start(t *lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
	columns, err := record.Columns(p.row, "", true)
	t.Must(err)
	s := profile.NewScanner(columns)
	return func(rows batch.Batch) bool { s.Add(rows); return true }, func() batch.Batch { return batch.Of(s.Columns()) }
}

func (p profiling) merge(t *lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
	columns, err := record.Columns(p.row, "", true)
	t.Must(err)
	s, next := profile.NewScanner(columns), 0
	return func(rows batch.Batch) bool {
		for _, c := range batch.View[profile.Column](rows) {
			s.Merge(next%len(columns), c)
			next++
		}
		return true
	}, func() batch.Batch { return batch.Of(s.Columns()) }
}
