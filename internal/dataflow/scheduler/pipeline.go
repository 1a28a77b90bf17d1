package scheduler

import (
	"cmp"
	"context"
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
	next    lineage.Stream  // The source's rows, once it runs.
	watch   diagnosis.Stopwatch
}

// link is an operator, or a tap that fills a cache before it passes any rows on. So the tap's claim is held only while
// ancestors are computed, whatever its consumer waits for.
type link struct {
	dataset *lineage.Dataset
	open    func(*lineage.Task) lineage.Step
	step    lineage.Step
	tap     *storage.Writer
	unclaim func()          // Nil if the tap is for this task alone.
	pass    *diagnosis.Pass // Nil for a tap.
}

// NewTask returns a task that works for output. If firstBatch is not zero, it starts with so many rows.
func NewTask(ctx context.Context, partition int, output *lineage.Dataset, firstBatch int, exchange lineage.Exchange) *lineage.Task {
	return &lineage.Task{
		Ctx: ctx, Partition: partition, Running: output, BatchRows: cmp.Or(firstBatch, batch.Rows), MaxRows: batch.Rows,
		Enlist: Enlist, Exchange: exchange,
	}
}

// Read streams any partition of a parent to the Source of a plan that is Streamed.
func Read(t *lineage.Task, parent *lineage.Dataset, partition int) lineage.Stream {
	return t.Pull(partition, func(inner *lineage.Task, add func(batch.Batch) bool) {
		Compute(inner, parent, lineage.Sink{Add: add})
	})
}

// Compute sends the task's partition of d to the sink. A source that needs whole partitions of its parents waits on an
// explicit stack while they are computed, so lineage of any depth takes no recursion.
func Compute(t *lineage.Task, d *lineage.Dataset, sink lineage.Sink) {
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
			hit, unclaim := readOrClaim(t, cache)
			if hit != nil {
				p.plan = hit
				p.pass.Hit()
				break
			}
			p.pass.Miss(cache)
			w := cache.Writer(t.Partition)
			t.Defer(w.Abort)
			p.links = append(p.links, link{dataset: d, tap: w, unclaim: unclaim})
		} else if p.links == nil && p.revisit(t) {
			break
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

// revisit has a partition that one task needs again and again kept for that task. It reports whether it is there.
func (p *pipeline) revisit(t *lineage.Task) (kept bool) {
	if p.plan.InMemory || p.plan.Checkpoint != nil {
		return false
	}
	set := t.Visit(p.source)
	if set == nil {
		return false
	}
	if r, err := set.Open(0, 0, 0); err == nil {
		p.plan = reading(t, r)
		p.pass.Hit()
		return true
	}
	w := set.Writer(0)
	t.Defer(w.Abort)
	p.links = append(p.links, link{dataset: p.source, tap: w})
	return false
}

// readOrClaim is readCache, except that it waits for a task that is computing the partition, and claims one that is missing.
func readOrClaim(t *lineage.Task, cache *lineage.Cache) (hit *lineage.Plan, unclaim func()) {
	if hit = readCache(t, cache); hit != nil {
		return hit, nil
	}
	unclaim = cache.Claim(t)
	if hit = readCache(t, cache); hit != nil {
		unclaim()
	}
	return hit, unclaim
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
	return reading(t, r)
}

func reading(t *lineage.Task, r *storage.Reader) *lineage.Plan {
	stream := t.Read(r)
	return &lineage.Plan{Source: func(*lineage.Task, []batch.Batch) lineage.Stream { return stream }}
}

// run moves every batch from the source to add, which works for the consumer.
func (p *pipeline) run(t *lineage.Task, consumer *lineage.Dataset, add func(batch.Batch) bool) {
	t.BeginPass()
	for i := range p.links {
		if l := &p.links[i]; l.tap == nil {
			t.Running = l.dataset
			l.step = l.open(t)
		}
	}
	t.Running, t.Pass = p.source, p.pass
	p.watch.Round()
	p.next = t.Rebatch(p.plan.Source(t, p.parents))
	p.watch.Charge(p.pass)
	p.parents = nil
	for i := 0; i < len(p.links); i++ {
		if p.links[i].tap != nil && p.fill(t, i) {
			p.links, i = p.links[i+1:], -1
		}
	}
	p.pump(t, p.links, consumer, add)
}

// fill runs the links before a tap into its cache, and reports whether they have ended. Then the cache is the source.
// Otherwise the partition does not fit, and the tap gives what it took before it lets the rest through.
func (p *pipeline) fill(t *lineage.Task, i int) (ended bool) {
	l, wanted := &p.links[i], t.BatchRows
	if l.unclaim != nil {
		defer l.unclaim()
	}
	ended = p.pump(t, p.links[:i], l.dataset, func(rows batch.Batch) bool {
		t.Must(l.tap.Append(rows))
		return !l.tap.Refused()
	})
	t.Running, t.BatchRows = l.dataset, wanted
	r, err := l.tap.Reread()
	t.Must(err)
	if taken := t.Rebatch(t.Read(r)); ended {
		if l.unclaim != nil {
			t.Cached(l.dataset)
		}
		p.source, p.pass, p.next = l.dataset, nil, taken
	} else {
		l.step = &replay{taken: taken}
	}
	return ended
}

// replay is the step of a tap whose partition did not fit.
type replay struct {
	taken lineage.Stream
	fed   batch.Batch
}

func (r *replay) Feed(rows batch.Batch) { r.fed = rows }

func (r *replay) Next() (rows batch.Batch) {
	if rows = r.taken(); rows.Len == 0 {
		rows, r.fed = r.fed, batch.Batch{}
	}
	return rows
}

// pump drains the last link that has rows before it asks the one before for more. It reports whether it reached the end.
func (p *pipeline) pump(t *lineage.Task, links []link, consumer *lineage.Dataset, add func(batch.Batch) bool) bool {
	for at := len(links) - 1; ; {
		var rows batch.Batch
		pass := p.pass
		if at < 0 {
			t.Running = p.source
			p.watch.Round()
			rows = p.next()
		} else {
			t.Running, pass = links[at].dataset, links[at].pass
			rows = links[at].step.Next()
		}
		p.watch.Charge(pass)
		pass.Saw(rows)
		switch {
		case rows.Len == 0 && at < 0:
			p.pass.Complete()
			for _, l := range links {
				if ender, ok := l.step.(lineage.Ender); ok {
					ender.End()
				}
				l.pass.Complete()
			}
			return true
		case rows.Len == 0:
			at--
		case at+1 < len(links):
			at++
			links[at].step.Feed(rows)
		default:
			if t.Running = consumer; !add(rows) {
				return false
			}
			p.watch.Charge(nil)
		}
	}
}
