package engine

import "github.com/sluice/sluice/internal/dataflow/op"

// Each family of calls has its own type of trailing option, so that one which does not fit is a compile error.
// Of two options that set the same thing, the later counts.
type (
	// Option is a setting of a reader of records, such as [ReadCSV]. Each reader lists those that its format has.
	Option interface {
		op.Option
		forReader()
	}
	// RangeOption is [Partitions] or [Step].
	RangeOption interface {
		op.Option
		forRange()
	}
	// ShuffleOption is [Partitions] or a [Partitioner].
	ShuffleOption interface {
		op.Option
		forShuffle()
	}
	// SortOption is [Partitions] or [Descending].
	SortOption interface {
		op.Option
		forSort()
	}
	// PartitionsOption is [Partitions], which fits every call that makes partitions.
	PartitionsOption interface {
		Option
		RangeOption
		ShuffleOption
		SortOption
	}
	// WeightedOption is [PreservePartitioning] or a [Sampler].
	WeightedOption interface {
		op.Option
		forWeighted()
	}
	// MapOption is [PreservePartitioning].
	MapOption interface {
		WeightedOption
		forMap()
	}
	// SampleOption is [WithReplacement].
	SampleOption interface {
		op.Option
		forSample()
	}
	// TreeOption is [Depth].
	TreeOption interface {
		op.Option
		forTree()
	}
	// CSVOption is [Overwrite] or [KeepFormulas].
	CSVOption interface {
		op.Option
		forCSV()
	}
	// SaveOption is [Overwrite].
	SaveOption interface {
		CSVOption
		// Overwrites reports whether the option lets a save replace an earlier one. By it, a model's Save can take
		// both Overwrite and options of its own.
		Overwrites() bool
	}
)

// option belongs to every family. The type under which it is exported says where it fits.
type option struct{ op.Option }

func (option) forReader()   {}
func (option) forRange()    {}
func (option) forShuffle()  {}
func (option) forSort()     {}
func (option) forWeighted() {}
func (option) forMap()      {}
func (option) forSample()   {}
func (option) forTree()     {}
func (option) forCSV()      {}

func (o option) Overwrites() bool { return o.Option == op.Option(op.Overwrite) }

// Partitions sets the number of partitions of a source or a shuffle.
//
// By default a source chooses it from the size of its input, and a shuffle keeps its input's.
func Partitions(n int) PartitionsOption { return option{op.Partitions(n)} }

var (
	// PreservePartitioning promises that a partition function leaves each key in its partition, so that a later
	// operation by key needs no shuffle. A zip keeps the partitioner of its first input.
	PreservePartitioning MapOption = option{op.PreservePartitioning}
	// Descending makes a sort start with the largest key.
	Descending SortOption = option{op.Descending}
)
