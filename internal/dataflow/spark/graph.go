package spark

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"weak"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/value/ship"
)

// rdd is what the driver keeps for a data set. Spark is told of it when it is first needed.
type rdd struct {
	packet ship.Packet
	// writers has, for each shuffle of the plan, the handle of the RDD that does each step.
	writers [][]int
	defined bool
}

func rddOf(d *lineage.Dataset) *rdd {
	r, _ := d.Backend.(*rdd)
	return r
}

func (b *backend) newSink() int { return -int(b.sinks.Add(1)) }

// Admit encodes the recipe, or says why that cannot travel.
func (b *backend) Admit(d *lineage.Dataset, recipe lineage.Recipe) (err error) {
	if recipe.Define == nil {
		return errors.New("this operator cannot run on a cluster")
	}
	r := &rdd{}
	for _, s := range d.Plan().Shuffles {
		steps := []int{b.newSink()}
		if s.Ranges != nil {
			steps = append(steps, b.newSink(), b.newSink())
		}
		r.writers = append(r.writers, steps)
	}
	if r.packet, err = b.outbox.Pack(definition{d.ID, d.Operator, d.Made.Resolve(), recipe, r.writers}, driverHandles{}); err != nil {
		return fmt.Errorf("it cannot be sent to the cluster: %w", err)
	}
	if d.Backend = r; d.Plan().InMemory {
		d.Plan().Source = nil // The driver need not keep the rows, which the packet has.
	}
	b.datasets.Store(d.ID, weak.Make(d))
	runtime.AddCleanup(d, func(id int) { b.datasets.Delete(id) }, d.ID)
	return nil
}

func (b *backend) find(id int) *lineage.Dataset {
	if d, ok := b.datasets.Load(id); ok {
		return d.(weak.Pointer[lineage.Dataset]).Value()
	}
	return nil
}

// define tells Spark of a data set and of the ancestors that it does not know. It needs the lock for defining.
func (b *backend) define(d *lineage.Dataset) error {
	unknown := d.Ancestors(func(a *lineage.Dataset) bool { return rddOf(a).defined })
	for _, d := range slices.SortedFunc(unknown, func(a, b *lineage.Dataset) int { return a.ID - b.ID }) {
		if err := b.defineOne(d); err != nil {
			return err
		}
	}
	return nil
}

func (b *backend) defineOne(d *lineage.Dataset) error {
	r, inputs := rddOf(d), narrowInputs(d)
	for i, s := range d.Plan().Shuffles {
		handles := r.writers[i]
		for step, writer := range writersOf(s, handles) {
			packet, err := b.outbox.Pack(shuffleSink{r.packet.Data, i, step}, nil)
			if packet.Needs = r.packet.Needs; err == nil {
				err = b.send(handles[step], writer.Partitions, describe(d), packet, writer.Inputs)
			}
			if err != nil {
				return err
			}
			runtime.AddCleanup(s, b.spark.Forget, handles[step])
		}
		inputs = append(inputs, bridge.Input{Handle: handles[len(handles)-1], Outputs: s.Outputs()})
	}
	if err := b.send(d.ID, d.Partitions, describe(d), r.packet, inputs); err != nil {
		return err
	}
	r.defined, r.packet.Data = true, nil
	runtime.AddCleanup(d, b.spark.Forget, d.ID)
	if name := d.Name(); name != "" {
		return b.spark.SetName(d.ID, name)
	}
	return nil
}

// describe is a call site for Spark's UI, which takes the words before " at " for the operation.
func describe(d *lineage.Dataset) string {
	return d.Operator + " at " + cmp.Or(d.Made.String(), "an unknown line")
}

// narrowInputs says which partitions each reads, so that Spark can run a task where those are cached.
func narrowInputs(d *lineage.Dataset) (inputs []bridge.Input) {
	plan, places := d.Plan(), map[*lineage.Dataset]int{}
	for _, parent := range plan.Parents {
		if _, seen := places[parent]; !seen {
			places[parent], inputs = len(inputs), append(inputs, bridge.Input{Handle: parent.ID})
		}
	}
	reads := plan.Parts
	if reads == nil {
		reads = plan.Reads
	}
	for p := 0; reads != nil && p < d.Partitions; p++ {
		for _, part := range reads(p) {
			in := &inputs[places[part.Dataset]]
			in.Reads = append(in.Reads, [2]int{p, part.Partition})
		}
	}
	return inputs
}

// send defines an RDD, after the blobs that Spark does not have yet. It needs the lock for defining.
func (b *backend) send(handle, partitions int, where string, packet ship.Packet, inputs []bridge.Input) error {
	r := bridge.RDD{Handle: handle, Partitions: partitions, Site: where, Recipe: packet.Data, Inputs: inputs}
	for _, blob := range packet.Needs {
		if r.Blobs = append(r.Blobs, blob.ID); blob.Data == nil {
			continue
		}
		if err := b.spark.AddBlob(blob.ID, blob.Data); err != nil {
			return err
		}
		blob.Data = nil
		runtime.AddCleanup(blob, b.spark.ForgetBlob, blob.ID)
	}
	defer runtime.KeepAlive(packet.Needs)
	return b.spark.Define(r)
}

// Renamed does not wait, since Spark may be waiting for a host that has fallen silent.
func (b *backend) Renamed(d *lineage.Dataset) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.renamed = append(b.renamed, d)
	go func() {
		b.defining.Lock()
		defer b.defining.Unlock()
		b.sendNames()
	}()
}

// sendNames needs the lock for defining.
func (b *backend) sendNames() {
	b.mu.Lock()
	waiting := b.renamed
	b.renamed = nil
	b.mu.Unlock()
	for _, d := range waiting {
		if r := rddOf(d); r != nil && r.defined {
			_ = b.spark.SetName(d.ID, d.Name()) // If Spark has gone, the next action says so.
		}
	}
}

// definition is a data set as it travels.
type definition struct {
	id       int
	operator string
	made     site.Site
	recipe   lineage.Recipe
	writers  [][]int
}
