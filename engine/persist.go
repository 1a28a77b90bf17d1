package engine

import (
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// Level says where the partitions of a persisted data set are kept.
type Level int

// String gives the name of the constant.
func (l Level) String() string { return storage.Level(l).String() }

const (
	// NotPersisted is the level of a data set that is computed each time it is needed.
	NotPersisted = Level(storage.None)
	// MemoryOnly keeps the partitions that fit in the budget and recomputes the others.
	MemoryOnly = Level(storage.MemoryOnly)
	// MemoryAndDisk moves the partitions that do not fit to temporary files.
	MemoryAndDisk = Level(storage.MemoryAndDisk)
	// DiskOnly keeps every partition in a temporary file.
	DiskOnly = Level(storage.DiskOnly)
	// MemoryOnlySerialized is MemoryOnly with the rows kept as bytes, which is smaller and slower to read.
	MemoryOnlySerialized = Level(storage.MemoryOnlySerialized)
	// MemoryAndDiskSerialized is MemoryAndDisk with the rows in memory kept as bytes.
	MemoryAndDiskSerialized = Level(storage.MemoryAndDiskSerialized)
)

// Site is where something was asked for.
type Site struct {
	// User is the line of the cell or program, such as "cell 3:2".
	User string
	// Library is the line of a library that acted for it, such as "mllib/lda/em.go:120", or "".
	Library string
}

// String gives the user's line, after the library's if there is one.
func (s Site) String() string { return site.Site(s).String() }

// Cache is Persist(MemoryOnly).
func (r RDD[T]) Cache() RDD[T] { return r.Persist(MemoryOnly) }

// Persist keeps each partition of r once it has been computed, and returns r. It runs no job. A new level replaces
// the old one and drops what was kept. Tasks that need a partition at the same time wait for one to compute it.
// Persist panics if the level is not one of the constants.
func (r RDD[T]) Persist(level Level) RDD[T] {
	scheduler.Persist(node(r), storage.Level(level))
	return r
}

// Unpersist releases the partitions kept for r, and returns r, which can still be computed from its lineage.
func (r RDD[T]) Unpersist() RDD[T] { return r.Persist(NotPersisted) }

// Level returns the level that r is persisted at.
func (r RDD[T]) Level() Level { return Level(node(r).Level()) }

// Checkpoint computes r now, writes it under the [CheckpointDir] and forgets its lineage, so that what it was made
// from can be freed. If it fails, r is unchanged. The files go when nothing refers to r any more.
func (r RDD[T]) Checkpoint() error { return scheduler.Checkpoint(node(r)) }

// IsCheckpointed reports whether Checkpoint has succeeded.
func (r RDD[T]) IsCheckpointed() bool { return node(r).Checkpointed() }
