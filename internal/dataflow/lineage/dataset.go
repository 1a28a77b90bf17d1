// Package lineage is the untyped graph of data sets, and the contract between operators and the tasks that run them.
package lineage

import (
	"fmt"
	"iter"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/reuse"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Engine is the context that a data set belongs to.
type Engine interface {
	NextID() int
	Store() *storage.Store
	// Watch is told of each handle that user code is given.
	Watch(handle *Node)
	// Admit is told of each data set that has no Err once its plan is set, and may find one.
	Admit(*Dataset, Recipe) error
	Renamed(*Dataset)
}

// Dataset is a vertex of the graph. Its exported fields are fixed before anyone else sees it.
type Dataset struct {
	_           udf.Driver
	Engine      Engine
	ID          int
	Operator    string // As the user spells it, such as "ReduceByKey".
	Type        *batch.Type
	Partitions  int
	Partitioner *Partitioner // Nil unless each key is known to be in its partition.
	Made        site.Mark
	// Err is the first mistake in the definition of this data set or of an ancestor. Every action fails with it.
	Err error
	// Inputs are the files that this data set and its ancestors read.
	Inputs *Input
	// History belongs to package diagnosis, which alone changes it.
	History any
	// Backend belongs to the back end, which may set it when it admits the data set.
	Backend any
	// Logical is the node of a plan of matrices whose value this is, or nil.
	Logical *reuse.Node
	// Costly means that an action of a library keeps the partitions while it runs, if it needs them twice.
	Costly bool
	// Settled is set once the data set is no longer to be persisted unasked.
	Settled atomic.Bool

	plan  atomic.Pointer[Plan]
	cache atomic.Pointer[Cache]

	mu    sync.Mutex
	name  string
	owner string
}

// Plan says how to compute a partition. It has either a Step or a Source.
type Plan struct {
	// Parents give their partition of the same number.
	Parents []*Dataset
	// Streamed means that Source is given no partitions, and reads those it wants of Parents with scheduler.Read.
	Streamed bool
	// Rereads means that several partitions read the same partition of a parent.
	Rereads bool
	// InMemory means that the rows are at hand, so that reading them twice wastes nothing.
	InMemory bool
	// Parts, if not nil, says which partitions of Parents make up a partition when they are put end to end.
	Parts func(partition int) []Part
	// EndToEnd means that the partitions are those of each of Parents in turn.
	EndToEnd bool
	// Reads, if not nil, says which partitions of Parents a partition reads in some other way.
	Reads func(partition int) []Part
	// Shuffles must be complete before any partition starts.
	Shuffles []*Shuffle
	// Func is the user's function, if there is one.
	Func *udf.Func
	// Step transforms the batches of the only parent as they stream by.
	Step func(t *Task) Step
	// Source starts a stream. It is given a copy of the whole partition of each parent.
	Source func(t *Task, parents []batch.Batch) Stream
	// Checkpoint holds the partitions once the lineage has been cut.
	Checkpoint *storage.Set
}

// Partitioner assigns keys to partitions.
type Partitioner struct {
	Partitions int
	Func       *udf.Func   // The user's rule, if there is one.
	Bounds     batch.Batch // For ranges, the last key of each but the final one. With neither, keys are hashed.
}

// Equal reports whether both are known to put every key in the same partition.
func (p *Partitioner) Equal(q *Partitioner) bool {
	if p == nil || q == nil || p.Partitions != q.Partitions || p.Func != q.Func || p.Bounds.Type != q.Bounds.Type {
		return false
	}
	return p.Bounds == q.Bounds || reflect.DeepEqual(p.Bounds.Value().Interface(), q.Bounds.Value().Interface())
}

// Automatic reports whether the data set is persisted unasked.
func (d *Dataset) Automatic() bool {
	c := d.Cache()
	return c != nil && c.Reason != ""
}

// Plan returns the current plan.
func (d *Dataset) Plan() *Plan { return d.plan.Load() }

// SetPlan defines the data set, or replaces its lineage with a checkpoint.
func (d *Dataset) SetPlan(p *Plan) { d.plan.Store(p) }

// Ancestors yields d and what it is made from, each once. It leaves out those that cut says end the lineage.
func (d *Dataset) Ancestors(cut func(*Dataset) bool) iter.Seq[*Dataset] {
	return func(yield func(*Dataset) bool) {
		seen := map[*Dataset]bool{}
		for todo := []*Dataset{d}; len(todo) > 0; {
			a := todo[len(todo)-1]
			if todo = todo[:len(todo)-1]; seen[a] || cut(a) {
				continue
			}
			if seen[a] = true; !yield(a) {
				return
			}
			plan := a.Plan()
			todo = append(todo, plan.Parents...)
			for _, s := range plan.Shuffles {
				todo = append(todo, s.Parent)
			}
		}
	}
}

// Checkpointed reports whether the lineage has been cut.
func (d *Dataset) Checkpointed() bool { return d.Plan() != nil && d.Plan().Checkpoint != nil }

// Cache returns nil unless the data set is persisted.
func (d *Dataset) Cache() *Cache { return d.cache.Load() }

// SwapCache replaces the cache and returns the old one.
func (d *Dataset) SwapCache(c *Cache) *Cache { return d.cache.Swap(c) }

// CompareAndSwapCache replaces the cache if it is still old.
func (d *Dataset) CompareAndSwapCache(old, c *Cache) { d.cache.CompareAndSwap(old, c) }

// Level returns the level that the data set is persisted at.
func (d *Dataset) Level() storage.Level {
	if c := d.Cache(); c != nil {
		return c.Level
	}
	return storage.None
}

// Name returns the name that the user gave, or "".
func (d *Dataset) Name() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.name
}

// SetName sets the name.
func (d *Dataset) SetName(name string) {
	d.mu.Lock()
	d.name = name
	d.mu.Unlock()
	if d.Engine != nil {
		d.Engine.Renamed(d)
	}
}

// Owner returns the model that holds the data set, or "".
func (d *Dataset) Owner() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.owner
}

// SetOwner records the model that holds the data set, such as "lda.Model".
func (d *Dataset) SetOwner(owner string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.owner = owner
}

func (d *Dataset) String() string {
	text := fmt.Sprintf("RDD[%s]", typeName(d.Type.Go))
	if d.Engine == nil {
		return text + " (unset)"
	}
	if name := d.Name(); name != "" {
		text += fmt.Sprintf(" %q", name)
	}
	if d.Err != nil {
		return fmt.Sprintf("%s (will fail: %v)", text, d.Err)
	}
	if d.Partitions == 1 {
		return text + " (1 partition)"
	}
	return fmt.Sprintf("%s (%d partitions)", text, d.Partitions)
}

// Describe names the operator and where it was called, for errors.
func (d *Dataset) Describe() string {
	text := d.Operator
	if name := d.Name(); name != "" {
		text += fmt.Sprintf(" %q", name)
	}
	if where := d.Made.String(); where != "" {
		text += " at " + where
	}
	return text
}
