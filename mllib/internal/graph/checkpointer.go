package graph

import "github.com/sluice/sluice/engine"

// Persisted is the persisted state of one round of a loop. A [*Graph] is one, and [Single] makes one of a data set.
type Persisted interface {
	Materialize() error
	Checkpoint() error
	Unpersist()
}

// Checkpointer keeps a loop's memory and lineage bounded.
type Checkpointer struct {
	// Interval is the number of rounds from one checkpoint to the next.
	Interval int
	// Keep is how many of the latest rounds stay persisted.
	Keep int

	rounds int
	held   []Persisted
}

// Update computes the next round, and only then releases the rounds that are no longer kept, since it is made from
// them. Even if Update fails, Release releases next.
func (c *Checkpointer) Update(next Persisted) error {
	c.held = append(c.held, next)
	c.rounds++
	if err := next.Materialize(); err != nil {
		return err
	}
	c.releaseAllBut(c.Keep)
	if c.rounds%c.Interval == 0 {
		return next.Checkpoint()
	}
	return nil
}

// Release releases every round that is still kept.
func (c *Checkpointer) Release() { c.releaseAllBut(0) }

func (c *Checkpointer) releaseAllBut(n int) {
	for len(c.held) > n {
		c.held[0].Unpersist()
		c.held[0] = nil // Its lineage must not stay reachable through the array.
		c.held = c.held[1:]
	}
}

// Single returns the round that consists of one data set.
func Single[T any](r engine.RDD[T]) Persisted { return single[T]{r} }

type single[T any] struct{ rdd engine.RDD[T] }

func (s single[T]) Checkpoint() error { return s.rdd.Checkpoint() }
func (s single[T]) Unpersist()        { s.rdd.Unpersist() }

func (s single[T]) Materialize() error {
	_, err := s.rdd.Count()
	return err
}
