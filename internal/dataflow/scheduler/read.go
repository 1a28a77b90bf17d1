package scheduler

import (
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
)

// Read streams any partition of a parent to the Source of a plan that is Streamed.
func Read(t *lineage.Task, parent *lineage.Dataset, partition int) lineage.Stream {
	return t.Pull(partition, func(inner *lineage.Task, add func(batch.Batch) bool) {
		compute(inner, parent, lineage.Sink{Add: add})
	})
}
