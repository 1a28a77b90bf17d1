package op

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
)

// keyed is a data set being defined by an operation on keys. Every row that it handles starts with its key, or is one.
type keyed struct {
	draft
	key  *keys.Type
	plan *lineage.Plan
	rule *lineage.Partitioner
	bare bool // Whether whole rows are the keys. A data set's partitioner is about pairs, and says nothing of those.
}

// deriveKeyed starts an operation on the keys of pairs.
func deriveKeyed(operator string, row reflect.Type, parents ...*lineage.Node) *keyed {
	return withKey(derive(operator, row, parents...), parents[0].Type.Field(0).Go)
}

// deriveBare starts an operation whose keys are the rows themselves.
func deriveBare(operator string, row reflect.Type, parents ...*lineage.Node) *keyed {
	d := withKey(derive(operator, row, parents...), parents[0].Type.Go)
	d.bare = true
	return d
}

func withKey(d draft, key reflect.Type) *keyed {
	k, err := keys.TypeOf(key)
	d.check(err)
	return &keyed{draft: d, key: k, plan: &lineage.Plan{}}
}

// noValue is the value of a row that is only a key.
var noValue = batch.Field{Type: batch.TypeOf(reflect.TypeFor[struct{}]())}

// partition chooses the partitioner: the one asked for, else the largest that a parent has, else a hash over as many
// partitions as the largest parent.
func (d *keyed) partition(options []Option, parents ...*lineage.Node) {
	s := d.settings(options, partitionsOption, partitionerOption)
	var inherited *lineage.Partitioner
	widest := 1
	for _, parent := range parents {
		widest = max(widest, parent.Partitions)
		if parent.Partitioner != nil && (inherited == nil || parent.Partitions > inherited.Partitions) {
			inherited = parent.Partitioner
		}
	}
	if s.partitions != 0 || d.bare {
		inherited = nil
	}
	d.rule = cmp.Or(s.partitioner, inherited, &lineage.Partitioner{Partitions: cmp.Or(s.partitions, widest)})
	if d.Partitions = d.rule.Partitions; s.partitions != 0 && s.partitions != d.Partitions {
		d.check(fmt.Errorf("%d partitions were asked for, but the partitioner has %d", s.partitions, d.Partitions))
	}
	if !d.bare {
		d.Partitioner = d.rule
	}
	if d.rule.Func != nil {
		d.check(d.rule.Func.Err)
	}
	if takes := keyOf(d.rule); d.Err == nil && takes != nil && takes != d.key.Go {
		d.check(fmt.Errorf("the partitioner takes %v, but the keys are %v", takes, d.key.Go))
	}
}

// inPlace reports whether each row of parent is already in the partition of its key.
func (d *keyed) inPlace(parent *lineage.Node) bool {
	return !d.bare && d.rule.Equal(parent.Partitioner)
}

// shuffle adds a stage that writes rows of a type for each partition of parent.
func (d *keyed) shuffle(parent *lineage.Node, row *batch.Type, write func(*lineage.Task, lineage.Outlet) lineage.Sink) *lineage.Shuffle {
	s := d.newShuffle(parent, row, write)
	if d.Err == nil {
		d.plan.Shuffles = append(d.plan.Shuffles, s)
	}
	return s
}

// flow is a stream whose type is known even if it has no rows.
type flow struct {
	row  *batch.Type
	next lineage.Stream
}

// input streams the rows of a parent that belong to the task's partition.
type input func(t *lineage.Task) flow

// rows brings every row of parent to its partition.
func (d *keyed) rows(parent *lineage.Node) input {
	return d.input(parent, parent.Type, func(t *lineage.Task) collector { return newPile(t, parent.Type) })
}

// input brings the rows of parent to their partitions, unless they are there already. On their way into a shuffle
// they gather in a collector, which makes rows of the given type.
func (d *keyed) input(parent *lineage.Node, row *batch.Type, collect func(*lineage.Task) collector) input {
	if d.inPlace(parent) {
		d.plan.Parents, d.plan.Streamed = append(d.plan.Parents, parent.Dataset), true
		return func(t *lineage.Task) flow { return flow{parent.Type, scheduler.Read(t, parent.Dataset, t.Partition)} }
	}
	s := d.shuffle(parent, row, func(t *lineage.Task, out lineage.Outlet) lineage.Sink {
		return route(t, out, collect(t), d.Partitions, placeByKey(t, d.key, d.rule))
	})
	return func(t *lineage.Task) flow { return flow{row, t.Rebatch(fetch(t, s))} }
}
