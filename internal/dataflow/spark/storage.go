package spark

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

var sparkLevels = map[storage.Level]string{
	storage.None: "NONE", storage.MemoryOnly: "MEMORY_ONLY", storage.MemoryAndDisk: "MEMORY_AND_DISK", storage.DiskOnly: "DISK_ONLY",
	storage.MemoryOnlySerialized: "MEMORY_ONLY_SER", storage.MemoryAndDiskSerialized: "MEMORY_AND_DISK_SER",
}

// Persisted gives Spark's RDD the level that the data set now has. If that fails, the next job tries again.
func (b *backend) Persisted(ctx context.Context, d *lineage.Dataset) {
	b.mu.Lock()
	b.levels = append(b.levels, d)
	b.mu.Unlock()
	_ = b.inTurn(ctx, func() error { return b.sendLevels(nil) })
}

// sendLevels tells Spark the levels of some data sets and of those that wait. It needs the lock for defining.
func (b *backend) sendLevels(datasets []*lineage.Dataset) (first error) {
	b.mu.Lock()
	datasets, b.levels = append(datasets, b.levels...), nil
	b.mu.Unlock()
	for _, d := range datasets {
		level, err := d.Level(), b.define(d)
		if err == nil {
			err = b.spark.Persist(d.ID, sparkLevels[level])
		}
		if err != nil {
			b.refused, first = append(b.refused, d), cmp.Or(first, fmt.Errorf("%s could not be made %v: %w", d.Describe(), level, err))
		}
	}
	return first
}

// retryLevels gives up those that are refused again, so that they fail only one job. It needs the lock for defining.
func (b *backend) retryLevels() error {
	err := b.sendLevels(slices.Clone(b.refused))
	b.refused = nil
	return err
}

// Refresh asks Spark. If that has gone, so have the caches.
func (b *backend) Refresh() {
	if b.mirror(context.Background(), nil) != nil {
		for _, d := range b.rt.Persisted() {
			if cache := d.Cache(); cache != nil {
				cache.Clear()
			}
		}
	}
}

// mirror copies the sizes of cached blocks from Spark. Any of the partitions just computed that is not among them did
// not fit.
func (b *backend) mirror(ctx context.Context, computed map[lineage.Part]bool) error {
	b.mirroring.Lock()
	defer b.mirroring.Unlock()
	status, err := b.spark.Status(ctx, true)
	if err != nil {
		return err
	}
	lostExecutor := slices.ContainsFunc(b.executors, func(id string) bool { return !slices.Contains(status.Executors, id) })
	b.executors = status.Executors
	blocks := map[[2]int]bridge.Block{}
	for _, block := range status.Blocks {
		key := [2]int{block.Handle, block.Partition}
		blocks[key] = bridge.Block{Memory: blocks[key].Memory + block.Memory, Disk: blocks[key].Disk + block.Disk}
	}
	for _, d := range b.rt.Persisted() {
		for p, cache := 0, d.Cache(); cache != nil && p < d.Partitions; p++ {
			if block, cached := blocks[[2]int{d.ID, p}]; cached {
				cache.Mirror(p, block.Memory, block.Disk)
			} else if cache.Block(p) != nil || computed[lineage.Part{Dataset: d, Partition: p}] {
				cache.Vacate(p, !lostExecutor)
			}
		}
	}
	return nil
}
