package engine

import "github.com/sluice/sluice/internal/dataflow/op"

// Option is a trailing setting of a source or a transformation. One that does not apply is an error.
type Option = op.Option

// Partitions sets the number of partitions of a source or a shuffle.
//
// By default a source chooses it from the size of its input, and a shuffle keeps its input's.
func Partitions(n int) Option { return op.Partitions(n) }

const (
	// PreservePartitioning promises that a partition function leaves each key in its partition, so that a later
	// operation by key needs no shuffle. A zip keeps the partitioner of its first input.
	PreservePartitioning = op.PreservePartitioning
	// Descending makes a sort start with the largest key.
	Descending = op.Descending
)
