package scheduler

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/spark"
)

// Refresh brings the figures of a cluster's caches up to date. If Spark has gone, so have they.
func (rt *Runtime) Refresh() {
	if rt.cluster != nil && rt.mirror(rt.life, nil) != nil {
		for _, d := range rt.Persisted() {
			if cache := d.Cache(); cache != nil {
				cache.Clear()
			}
		}
	}
}

// mirror copies the sizes of cached blocks from Spark. Any of the partitions just computed that is not among them did
// not fit.
func (rt *Runtime) mirror(ctx context.Context, computed map[lineage.Part]bool) error {
	c := rt.cluster
	c.mirroring.Lock()
	defer c.mirroring.Unlock()
	status, err := c.spark.Status(ctx)
	if err != nil {
		return err
	}
	before := c.status.Swap(&status)
	lostExecutor := before != nil && slices.ContainsFunc(before.Executors, func(id string) bool { return !slices.Contains(status.Executors, id) })
	blocks := map[[2]int]spark.Block{}
	for _, b := range status.Blocks {
		key := [2]int{b.Handle, b.Partition}
		blocks[key] = spark.Block{Memory: blocks[key].Memory + b.Memory, Disk: blocks[key].Disk + b.Disk}
	}
	for _, d := range rt.Persisted() {
		for p, cache := 0, d.Cache(); cache != nil && p < d.Partitions; p++ {
			if b, cached := blocks[[2]int{d.ID, p}]; cached {
				cache.Mirror(p, b.Memory, b.Disk)
			} else if cache.Block(p) != nil || computed[lineage.Part{Dataset: d, Partition: p}] {
				cache.Vacate(p, !lostExecutor)
			}
		}
	}
	return nil
}
