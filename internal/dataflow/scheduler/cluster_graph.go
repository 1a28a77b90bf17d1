package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"weak"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/ship"
)

// remote is what a cluster's driver keeps for a data set. Spark is told of it when it is first needed.
type remote struct {
	packet ship.Packet
	// writers has the handle of the RDD that writes each shuffle of the plan.
	writers []int
	defined bool
}

func remoteOf(d *lineage.Dataset) *remote {
	r, _ := d.Remote.(*remote)
	return r
}

func (c *cluster) newSink() int { return -int(c.sinks.Add(1)) }

// Admit takes a data set whose plan is set. On a cluster it encodes the recipe, or says why that cannot travel.
func (rt *Runtime) Admit(d *lineage.Dataset, recipe lineage.Recipe) (err error) {
	c := rt.cluster
	if c == nil {
		return nil
	}
	if recipe.Define == nil {
		return errors.New("this operator cannot run on a cluster")
	}
	r := &remote{}
	for range d.Plan().Shuffles {
		r.writers = append(r.writers, c.newSink())
	}
	if r.packet, err = c.outbox.Pack(definition{d.ID, d.Operator, d.Made.Resolve(), recipe, r.writers}, driverHandles{}); err != nil {
		return fmt.Errorf("it cannot be sent to the cluster: %w", err)
	}
	d.Remote = r
	c.datasets.Store(d.ID, weak.Make(d))
	runtime.AddCleanup(d, func(id int) { c.datasets.Delete(id) }, d.ID)
	return nil
}

func (c *cluster) find(id int) *lineage.Dataset {
	if d, ok := c.datasets.Load(id); ok {
		return d.(weak.Pointer[lineage.Dataset]).Value()
	}
	return nil
}

// define tells Spark of a data set and of the ancestors that it does not know. It needs the lock for defining.
func (c *cluster) define(d *lineage.Dataset) error {
	var unknown []*lineage.Dataset
	seen := map[*lineage.Dataset]bool{}
	for todo := []*lineage.Dataset{d}; len(todo) > 0; {
		if d, todo = todo[len(todo)-1], todo[:len(todo)-1]; seen[d] || remoteOf(d).defined {
			continue
		}
		seen[d], unknown, todo = true, append(unknown, d), append(todo, d.Plan().Parents...)
		for _, s := range d.Plan().Shuffles {
			todo = append(todo, s.Parent)
		}
	}
	slices.SortFunc(unknown, func(a, b *lineage.Dataset) int { return a.ID - b.ID })
	for _, d := range unknown {
		if err := c.defineOne(d); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) defineOne(d *lineage.Dataset) error {
	r, inputs := remoteOf(d), narrowInputs(d)
	for i, s := range d.Plan().Shuffles {
		packet, err := c.outbox.Pack(shuffleSink{r.packet.Data, i}, nil)
		if packet.Needs = r.packet.Needs; err == nil {
			err = c.send(r.writers[i], s.Parent.Partitions, describe(d), packet, []spark.Input{{Handle: s.Parent.ID}})
		}
		if err != nil {
			return err
		}
		inputs = append(inputs, spark.Input{Handle: r.writers[i], Outputs: max(1, cmp.Or(s.Outputs, d.Partitions))})
	}
	if err := c.send(d.ID, d.Partitions, describe(d), r.packet, inputs); err != nil {
		return err
	}
	r.defined, r.packet.Data = true, nil
	runtime.AddCleanup(d, func(handles []int) {
		for _, handle := range handles {
			c.spark.Forget(handle)
		}
	}, append([]int{d.ID}, r.writers...))
	if name := d.Name(); name != "" {
		return c.spark.SetName(d.ID, name)
	}
	return nil
}

// describe is a call site for Spark's UI, which takes the words before " at " for the operation.
func describe(d *lineage.Dataset) string {
	return d.Operator + " at " + cmp.Or(d.Made.String(), "an unknown line")
}

// narrowInputs says which partitions each reads, so that Spark can run a task where those are cached.
func narrowInputs(d *lineage.Dataset) (inputs []spark.Input) {
	plan, places := d.Plan(), map[*lineage.Dataset]int{}
	for _, parent := range plan.Parents {
		if _, seen := places[parent]; !seen {
			places[parent], inputs = len(inputs), append(inputs, spark.Input{Handle: parent.ID})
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
func (c *cluster) send(handle, partitions int, where string, packet ship.Packet, inputs []spark.Input) error {
	rdd := spark.RDD{Handle: handle, Partitions: partitions, Site: where, Recipe: packet.Data, Inputs: inputs}
	for _, blob := range packet.Needs {
		if rdd.Blobs = append(rdd.Blobs, blob.ID); blob.Data == nil {
			continue
		}
		if err := c.spark.AddBlob(blob.ID, blob.Data); err != nil {
			return err
		}
		blob.Data = nil
		runtime.AddCleanup(blob, c.spark.ForgetBlob, blob.ID)
	}
	defer runtime.KeepAlive(packet.Needs)
	return c.spark.Define(rdd)
}

// Renamed implements lineage.Engine.
func (rt *Runtime) Renamed(d *lineage.Dataset) {
	if c := rt.cluster; c != nil && remoteOf(d) != nil {
		c.defining.Lock()
		defer c.defining.Unlock()
		if remoteOf(d).defined {
			_ = c.spark.SetName(d.ID, d.Name()) // If Spark has gone, the next action says so.
		}
	}
}

var sparkLevels = map[storage.Level]string{
	storage.None: "NONE", storage.MemoryOnly: "MEMORY_ONLY", storage.MemoryAndDisk: "MEMORY_AND_DISK", storage.DiskOnly: "DISK_ONLY",
	storage.MemoryOnlySerialized: "MEMORY_ONLY_SER", storage.MemoryAndDiskSerialized: "MEMORY_AND_DISK_SER",
}

// persist gives Spark's RDD the level that the data set now has. Whatever stops that stops the next action too.
func (c *cluster) persist(d *lineage.Dataset) {
	c.defining.Lock()
	defer c.defining.Unlock()
	if c.define(d) == nil {
		_ = c.spark.Persist(d.ID, sparkLevels[d.Level()])
	}
}

// definition is a data set as it travels.
type definition struct {
	id       int
	operator string
	made     site.Site
	recipe   lineage.Recipe
	writers  []int
}
