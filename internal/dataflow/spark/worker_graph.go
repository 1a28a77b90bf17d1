package spark

import (
	"errors"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/value/batch"
)

// Stand-ins for the engine's own objects in a recipe.
type (
	theRuntime struct{}
	datasetRef struct {
		id, partitions int
		operator       string
		row            *batch.Type
		partitioner    *lineage.Partitioner
	}
	nodeRef datasetRef
)

type driverHandles struct{}

func (driverHandles) Restore(any) any { return nil }

func (driverHandles) StandIn(object any) any {
	ref := func(d *lineage.Dataset) datasetRef {
		return datasetRef{d.ID, d.Partitions, d.Operator, d.Type, d.Partitioner}
	}
	switch object := object.(type) {
	case *scheduler.Runtime:
		return theRuntime{}
	case *lineage.Node:
		return nodeRef(ref(object.Dataset))
	case *lineage.Dataset:
		return ref(object)
	}
	return nil
}

// StandIn implements ship.Handles.
func (*conversation) StandIn(any) any { return nil }

// Restore implements ship.Handles.
func (c *conversation) Restore(standIn any) any {
	switch ref := standIn.(type) {
	case nodeRef:
		return &lineage.Node{Dataset: c.resolve(datasetRef(ref))}
	case datasetRef:
		return c.resolve(ref)
	}
	return c.rt
}

// resolve returns a data set that has been defined here, or else one that reads Spark's cache or checkpoint of it.
func (c *conversation) resolve(ref datasetRef) *lineage.Dataset {
	if d := c.datasets[ref.id]; d != nil {
		return d
	}
	d := &lineage.Dataset{Engine: c.rt, ID: ref.id, Operator: ref.operator, Type: ref.row, Partitions: ref.partitions, Partitioner: ref.partitioner}
	d.SetPlan(&lineage.Plan{Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		pass := t.Pass.(*diagnosis.Pass)
		pass.Fetched()
		next, key := c.Read(d.ID, t.Partition), [2]int{d.ID, t.Partition}
		return decodeFrames(t, d.Type, 0, func() ([]byte, error) {
			c.fetching[key] = pass
			return next()
		})
	}})
	c.datasets[d.ID] = d
	return d
}

// defineAncestors goes by ID, since a data set is always made after its parents.
func (c *conversation) defineAncestors() error {
	ancestors := c.Recipes[1:]
	slices.SortFunc(ancestors, func(a, b bridge.Recipe) int { return a.Handle - b.Handle })
	for _, recipe := range ancestors {
		if _, err := c.defineFrom(recipe.Data, recipe.Name); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversation) defineFrom(data []byte, name string) (*lineage.Dataset, error) {
	decoded, err := c.inbox.Unpack(data, c)
	if err != nil {
		return nil, err
	}
	return c.define(decoded.(definition), name)
}

// define makes the driver's call again.
func (c *conversation) define(def definition, name string) (*lineage.Dataset, error) {
	define := reflect.ValueOf(def.recipe.Define)
	arguments, call := make([]reflect.Value, len(def.recipe.Arguments)), define.Call
	for i, argument := range def.recipe.Arguments {
		if arguments[i] = reflect.ValueOf(argument); argument == nil {
			arguments[i] = reflect.Zero(define.Type().In(i))
		}
	}
	if define.Type().IsVariadic() {
		call = define.CallSlice
	}
	d := call(arguments)[0].Interface().(*lineage.Node).Dataset
	if d.Err != nil {
		return nil, d.Err
	}
	if len(d.Plan().Shuffles) != len(def.writers) {
		return nil, errors.New(def.operator + " has other shuffles in the worker than in the driver")
	}
	for i, s := range d.Plan().Shuffles {
		c.writers[s] = def.writers[i]
	}
	d.ID, d.Operator, d.Made, c.datasets[def.id] = def.id, def.operator, site.Known(def.made), d
	d.SetName(name)
	return d, nil
}
