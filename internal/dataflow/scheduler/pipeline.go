package scheduler

import (
	"slices"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// pipeline is a source and the streaming operators fused after it.
type pipeline struct {
	source  *lineage.Dataset
	plan    *lineage.Plan   // The source's.
	parents []batch.Batch   // The partitions of the source's parents that are ready.
	links   []link          // In the order that rows pass them.
	pass    *diagnosis.Pass // The source's.
	watch   diagnosis.Stopwatch
}

// link is an operator, or a tap that copies passing rows into a cache.
type link struct {
	dataset *lineage.Dataset
	open    func(*lineage.Task) lineage.Step
	step    lineage.Step
	tap     *storage.Writer
	pass    *diagnosis.Pass // Nil for a tap.
}

// compute sends the task's partition of d to the sink. A source that needs whole partitions of its parents waits on an
// explicit stack while they are computed, so lineage of any depth takes no recursion.
func compute(t *lineage.Task, d *lineage.Dataset, sink lineage.Sink) {
	output := t.Running
	for stack := []*pipeline{trace(t, d, t.Pass.(*diagnosis.Pass))}; ; {
		top := stack[len(stack)-1]
		if ready := len(top.parents); ready < len(top.plan.Parents) && !top.plan.Streamed {
			stack = append(stack, trace(t, top.plan.Parents[ready], top.pass))
			continue
		}
		if len(stack) == 1 {
			top.run(t, output, sink.Add)
			break
		}
		stack[len(stack)-1], stack = nil, stack[:len(stack)-1]
		waiting := stack[len(stack)-1]
		rows := waiting.plan.Parents[len(waiting.parents)].Type.Buffer()
		top.run(t, waiting.source, func(b batch.Batch) bool { rows.Append(b); return true })
		waiting.parents = append(waiting.parents, rows.Batch)
	}
	if t.Running = output; sink.Close != nil {
		sink.Close()
	}
}

// rowsInFlight bounds the rows that the buffers of a very long pipeline hold in all.
const rowsInFlight = 1 << 20

// trace follows d back to a cached partition or a source.
func trace(t *lineage.Task, d *lineage.Dataset, consumer *diagnosis.Pass) *pipeline {
	p := &pipeline{pass: consumer}
	for {
		p.source, p.plan, t.Running = d, d.Plan(), d
		p.pass = p.pass.Input(d, p.plan, t.Partition)
		if cache := d.Cache(); cache != nil {
			if hit := readCache(t, cache); hit != nil {
				p.plan = hit
				p.pass.Hit()
				break
			}
			p.pass.Miss(cache)
			p.links = append(p.links, tap(t, d, cache))
		}
		if p.plan.Step == nil {
			break
		}
		p.links = append(p.links, link{dataset: d, open: p.plan.Step, pass: p.pass})
		d = p.plan.Parents[0]
	}
	slices.Reverse(p.links)
	t.MaxRows = min(t.MaxRows, max(16, rowsInFlight/(1+len(p.links))))
	return p
}

// readCache returns a plan that reads the task's partition from the cache, or nil if it is not there.
func readCache(t *lineage.Task, cache *lineage.Cache) *lineage.Plan {
	block := cache.Block(t.Partition)
	if block == nil {
		return nil
	}
	r, err := block.Open(0, 0)
	if err != nil {
		block.Release()
		return nil
	}
	cache.Hits.Add(1)
	stream := t.Read(r)
	return &lineage.Plan{Source: func(*lineage.Task, []batch.Batch) lineage.Stream { return stream }}
}

func tap(t *lineage.Task, d *lineage.Dataset, cache *lineage.Cache) link {
	w := cache.Writer(t.Partition)
	t.Defer(w.Abort)
	return link{dataset: d, tap: w, step: lineage.Transform(func(rows batch.Batch) batch.Batch {
		t.Must(w.Append(rows))
		return rows
	})}
}

// run moves every batch from the source to add, which works for the consumer.
func (p *pipeline) run(t *lineage.Task, consumer *lineage.Dataset, add func(batch.Batch) bool) {
	t.BeginPass()
	for i := range p.links {
		if l := &p.links[i]; l.step == nil {
			t.Running = l.dataset
			l.step = l.open(t)
		}
	}
	t.Running, t.Pass = p.source, p.pass
	p.watch.Round()
	source := t.Rebatch(p.plan.Source(t, p.parents))
	p.watch.Charge(p.pass)
	p.parents = nil
	if !p.pump(t, source, consumer, add) {
		// The consumer has enough, but a cache takes only whole partitions.
		for len(p.links) > 0 && p.links[len(p.links)-1].tap == nil {
			p.links = p.links[:len(p.links)-1]
		}
		if len(p.links) > 0 {
			p.pump(t, source, consumer, func(batch.Batch) bool { return true })
		}
	}
	for _, l := range p.links {
		if t.Running = l.dataset; l.tap != nil {
			t.Must(l.tap.Commit(nil))
			t.Cached(l.dataset)
		}
	}
}

// pump drains the last link that has rows before it asks the one before for more. It reports whether it reached the end.
func (p *pipeline) pump(t *lineage.Task, source lineage.Stream, consumer *lineage.Dataset, add func(batch.Batch) bool) bool {
	for at := len(p.links) - 1; ; {
		var rows batch.Batch
		pass := p.pass
		if at < 0 {
			t.Running = p.source
			p.watch.Round()
			rows = source()
		} else {
			t.Running, pass = p.links[at].dataset, p.links[at].pass
			rows = p.links[at].step.Next()
		}
		p.watch.Charge(pass)
		pass.Saw(rows)
		switch {
		case rows.Len == 0 && at < 0:
			p.complete()
			return true
		case rows.Len == 0:
			at--
		case at+1 < len(p.links):
			at++
			p.links[at].step.Feed(rows)
		default:
			if t.Running = consumer; !add(rows) {
				return false
			}
			p.watch.Charge(nil)
		}
	}
}

func (p *pipeline) complete() {
	p.pass.Complete()
	for _, l := range p.links {
		l.pass.Complete()
	}
}
