package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/format/sparklog"
)

// task is what a task that succeeded must have read, consumers first.
type task struct {
	steps []step
	spent time.Duration
}

// step is the reading of one partition.
type step struct {
	rdd       *rdd
	partition int32
	consumer  int32 // Its place among the steps from 1, or 0 for the task itself.

	hit, evicted bool
	// excused means that it is neither a first computation nor a second.
	excused bool
}

type visit struct {
	rdd       *rdd
	partition int32
}

// surveys are the methods whose jobs read part of an RDD, or read it in advance by design. PySpark's take is runJob.
var surveys = strings.Fields(`take first head tail isEmpty show showString runJob lookup takeSample zipWithIndex histogram
	sortBy sortByKey RangePartitioner`)

func (p *player) endTask(e *sparklog.Event) error {
	launch, started := p.launches[e.Task.ID]
	if delete(p.launches, e.Task.ID); !started {
		launch = p.events
	}
	// Spark repeats the end of a task whose output it has lost.
	if e.TaskEnd.Reason == "Resubmitted" || e.TaskEnd.Reason == "FetchFailed" {
		if p.losses++; e.TaskEnd.Reason == "Resubmitted" {
			return nil
		}
	}
	p.totals.Tasks++
	p.troubled = p.troubled || e.TaskEnd.Reason != "Success"
	p.totals.TaskTime += milliseconds(e.Task.Finished - e.Task.Launched)
	s := p.stages[attempt{e.StageID, e.StageAttempt}]
	if s == nil { // It outlived its job.
		return nil
	}
	partition, placed := e.Task.Index, !s.partial
	if e.Task.Partition != nil && *e.Task.Partition >= 0 {
		partition, placed = *e.Task.Partition, true
	}
	if partition < 0 || partition >= s.output.dataset.Partitions {
		return fmt.Errorf("the log is damaged: stage %d has no partition %d", s.id, partition)
	}
	succeeded, start := e.TaskEnd.Reason == "Success", milliseconds(e.Task.Launched-s.job.began)
	s.times = append(s.times, scheduler.TaskTime{
		Start: start, End: start + milliseconds(e.Task.Finished-e.Task.Launched), Partition: int32(partition), Failed: !succeeded,
	})
	if succeeded && !s.done[e.Task.Index] { // A speculative copy may succeed too.
		s.done[e.Task.Index] = true
		p.follow(s, partition, run{e, launch, placed})
	}
	return nil
}

// run is the attempt at a task that succeeded.
type run struct {
	*sparklog.Event
	launch int
	placed bool // Whether its partition is known. Before Spark 3.3, that of a partial stage is a guess.
}

// follow works out what the task read, and updates the caches.
func (p *player) follow(s *stage, partition int, t run) {
	excused := s.partial || t.TaskType == "ResultTask" && s.survey
	if t.TaskType == "ShuffleMapTask" {
		if len(s.done) == 1 { // A shuffle that is written again after a loss may be the one that was lost.
			s.replacing = s.output.shuffledAt != 0 && s.output.shuffledAt <= p.losses
			s.output.shuffledAt = p.losses + 1
		}
		excused = excused || s.replacing
	}
	first := step{rdd: s.output, partition: int32(partition), excused: excused}
	steps := p.trace(s, first, t.launch)
	if b := p.missed(steps, t); b != nil {
		p.evict(b)
		steps = p.trace(s, first, p.events+1)
	}
	hits, changed := slices.ContainsFunc(steps, func(s step) bool { return s.hit }), false
	for i := range steps {
		at := &steps[i]
		c := at.rdd.cache
		if c == nil {
			continue
		}
		if c.last = max(c.last, s.job.round); c.first == 0 {
			c.first = c.last
		}
		c.excused = c.excused || !t.placed
		b := c.block(int(at.partition))
		if at.hit {
			if b.prefilled == "" || b.prefilled != s.job.query {
				c.Hits.Add(1)
			}
			b.prefilled = ""
			continue
		}
		p.fill(b, t)
		if changed = true; !hits && t.Metrics.Input.Bytes != nil {
			b.sourced = *t.Metrics.Input.Bytes
		}
		if i == 0 && t.TaskType == "ResultTask" { // Adaptive execution fills a cache, and then reads it, for one action.
			b.prefilled = s.job.query
		}
	}
	if changed {
		p.record()
	}
	if p.running[s.job.id] == s.job {
		s.job.tasks = append(s.job.tasks, task{steps, milliseconds(t.Metrics.RunTime)})
	}
}

// trace walks from a partition up to the caches, shuffles and sources. It is repeated for no partition, so that a
// lineage of diamonds, or a damaged one with a cycle, takes no longer than it is large.
func (p *player) trace(s *stage, first step, launch int) []step {
	steps := []step{first}
	for i := 0; i < len(steps); i++ {
		at := &steps[i]
		r, again := at.rdd, p.visited[visit{at.rdd, at.partition}]
		p.visited[visit{r, at.partition}] = true
		// What one query computes twice, as it does to sample for a sort, is the choice of Spark's planner.
		at.excused = at.excused || s.job.query != "" && r.query == s.job.query && r.queryStage != s.id
		if r.cache != nil {
			b := r.cache.block(int(at.partition))
			at.hit = again || !b.unclaimed && (len(b.replicas) > 0 || b.emptied > launch && b.filled != 0)
			if !at.hit && b.filled != 0 {
				at.evicted = !b.lost && r.cache.Dropped(b.partition)
				at.excused = at.excused || !at.evicted
			}
		}
		if at.hit || again {
			continue
		}
		consumer, excused := int32(i+1), at.excused
		r.inputs(int(at.partition), func(parent *rdd, partition int, sure bool) {
			steps = append(steps, step{rdd: parent, partition: int32(partition), consumer: consumer, excused: excused || !sure})
		})
	}
	for _, at := range steps { // Clearing would cost each task as much as the largest.
		delete(p.visited, visit{at.rdd, at.partition})
	}
	return slices.Clone(steps)
}

// missed returns a block that the task seemed to read, if its input bytes show that it cannot have: there are none,
// or just as many as when the block was computed from files. Only that shows an eviction in a log with no updates.
func (p *player) missed(steps []step, t run) *block {
	if p.totals.Sized || !t.placed || t.Metrics.Input.Bytes == nil {
		return nil
	}
	var only *block
	for _, at := range steps {
		if len(at.rdd.parents) > 0 && !at.hit && (len(at.rdd.parents) > 1 || at.rdd.parents[0].dataset.Partitions != at.rdd.dataset.Partitions) {
			return nil // It may have read other things too, or stopped early.
		} else if at.hit {
			only = at.rdd.cache.block(int(at.partition))
		}
	}
	if only == nil {
		return nil
	}
	// The task that seemed to compute the block may have read it, from one that ran beside it or that failed.
	if only.filled > t.launch || p.troubled || p.losses > 0 {
		only.sourced = 0
	}
	read, level := *t.Metrics.Input.Bytes, only.cache.Level
	absent := level == storage.MemoryOnly && read == 0 // Bytes may be none, but objects never are.
	reread := (level == storage.MemoryOnly || level == storage.MemoryOnlySerialized) && read > 0 && read == only.sourced
	if only.filled < t.launch && (absent || reread) {
		return only
	}
	return nil
}

// fill notes that the task computed a block.
func (p *player) fill(b *block, t run) {
	b.filled, b.unclaimed, b.lost, b.sourced, b.prefilled = p.events, false, false, 0, ""
	switch {
	case !p.totals.Sized:
		p.place(b, []replica{{executor: t.Task.Executor}})
	case len(b.replicas) == 0 && b.emptied < t.launch && t.placed: // It did not fit.
		p.evict(b)
	}
}

// trail gives the task to diagnosis. A log does not say how a task's time was shared, so each pass has all of it.
func (t task) trail() *diagnosis.Pass {
	passes := append(make([]*diagnosis.Pass, 0, len(t.steps)+1), diagnosis.NewTrail(&lineage.Dataset{}, false))
	for _, at := range t.steps {
		d := &at.rdd.dataset
		pass := passes[at.consumer].Input(d, d.Plan(), int(at.partition))
		if pass.Logged(t.spent, at.evicted); at.hit {
			pass.Hit()
		} else if !at.excused {
			pass.Complete()
		}
		passes = append(passes, pass)
	}
	return passes[0]
}
