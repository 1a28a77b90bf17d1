package diagnosis

import (
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
)

// Pass is one reading of a partition by a task. The passes of a task form a tree, whose root stands for its sink.
type Pass struct {
	dataset   *lineage.Dataset
	partition int
	consumer  *Pass
	root      *Pass
	earlier   *Pass // The pass begun before this one. In the root, the last that was begun.

	stored   bool // Read from a cache, a checkpoint or memory, and so not computed.
	evicted  bool // Missing from its cache for lack of memory.
	excused  bool // Neither a first computation nor a second.
	reread   bool // Below an operator that reads each input partition several times.
	pulled   bool // Timed as part of its consumer too.
	complete bool
	again    bool

	fetched, withdrawn bool // Only in a worker.

	print fingerprint
	spent time.Duration
}

// NewTrail returns the root of the passes of a task that works for output. If the task only surveys its input, or
// repeats one whose result was lost, it is excused.
func NewTrail(output *lineage.Dataset, excused bool) *Pass {
	root := &Pass{dataset: output, excused: excused}
	root.root = root
	return root
}

// Input begins a pass over an input of p.
func (p *Pass) Input(d *lineage.Dataset, plan *lineage.Plan, partition int) *Pass {
	in := &Pass{
		dataset: d, partition: partition, consumer: p, root: p.root, earlier: p.root.earlier,
		stored: plan.InMemory || plan.Checkpoint != nil, excused: p.excused, reread: p.reread,
	}
	if p != p.root {
		consumer := p.dataset.Plan()
		in.pulled, in.reread = consumer.Streamed, p.reread || consumer.Rereads
	}
	p.root.earlier = in
	return in
}

// Hit says that the partition came from the cache.
func (p *Pass) Hit() { p.stored = true }

// Miss says that the partition was not in the cache.
func (p *Pass) Miss(cache *lineage.Cache) {
	p.evicted = cache.Dropped(p.partition)
	cache.SetHolder(labelOf(p.dataset))
}

// Saw takes note of the next rows. A nil pass ignores them.
func (p *Pass) Saw(rows batch.Batch) {
	if p != nil && !p.stored {
		p.print.add(rows)
	}
}

// Complete says that every row has been seen. A nil pass ignores it.
func (p *Pass) Complete() {
	if p != nil {
		p.complete = true
	}
}

// Stopwatch shares out a pipeline's time among its passes. Reading the clock for every batch would slow the cheapest
// operators, so after the first rounds it times only a sample.
type Stopwatch struct {
	rounds int
	last   time.Duration
	weight int
}

var epoch = time.Now()

// Round is called before each batch is taken from the source.
func (s *Stopwatch) Round() {
	const timed, oneIn = 64, 32
	switch s.rounds++; {
	case s.rounds == 1:
		s.last, s.weight = time.Since(epoch), 1
	case s.rounds <= timed:
	case s.rounds%oneIn == oneIn/2:
		s.last, s.weight = time.Since(epoch), oneIn
	default:
		s.weight = 0
	}
}

// Charge gives the time since the last charge to p, which may be nil.
func (s *Stopwatch) Charge(p *Pass) {
	if s.weight != 0 {
		s.charge(p)
	}
}

func (s *Stopwatch) charge(p *Pass) {
	now := time.Since(epoch)
	if p != nil {
		p.spent += (now - s.last) * time.Duration(s.weight)
	}
	s.last = now
}
