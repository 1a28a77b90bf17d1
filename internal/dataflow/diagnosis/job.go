package diagnosis

import (
	"cmp"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// Job gathers the passes of a running job. They are judged when it succeeds, so a job that fails or is cancelled
// counts for nothing.
type Job struct {
	input, action *lineage.Dataset
	whole         bool
	start         int
	run           *run

	mu     sync.Mutex
	trails []*Pass
}

// BeginJob starts a job. It is whole if it computes every partition of the input for the user.
func (t *Tracker) BeginJob(input, action *lineage.Dataset, whole bool) *Job {
	t.mu.Lock()
	defer t.mu.Unlock()
	j := &Job{input: input, action: action, whole: whole, start: t.tick(), run: t.run}
	t.running[j] = true
	return j
}

// Add takes the trail of a task that has succeeded.
func (j *Job) Add(trail *Pass) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.trails = append(j.trails, trail)
}

// EndJob judges the job.
func (t *Tracker) EndJob(j *Job, succeeded bool) {
	j.mu.Lock()
	trails := j.trails
	j.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.running, j)
	if !succeeded {
		t.lastFailure = t.tick()
		return
	}
	v := verdict{Tracker: t, job: j, end: t.tick()}
	for _, trail := range trails {
		v.judge(trail)
		j.run.work.time += trail.spent
	}
	v.blameDifferences()
	for _, h := range v.begun {
		t.stopAwaiting(h)
	}
	if j.whole && j.start > t.lastWhole.start {
		t.lastWhole = wholeJob{j.start, j.run, j.action.Operator, j.action.Made}
	}
}

// verdict is the judging of one job.
type verdict struct {
	*Tracker
	job       *Job
	end       int
	differing []*Pass
	begun     []*history // Those that awaited an ancestor and have now been computed.
}

func (v *verdict) judge(trail *Pass) {
	var room [16]*Pass
	passes := room[:0]
	for p := trail.earlier; p != nil; p = p.earlier { // Inputs come before their consumers.
		if passes = append(passes, p); !p.pulled {
			p.consumer.spent += p.spent
		}
	}
	for _, p := range slices.Backward(passes) {
		if cache := p.dataset.Cache(); cache != nil {
			historyOf(p.dataset).lastUse = use{v.end, cache.Hits.Load(), v.store.Evictions() - cache.Evictions(), v.job.action.Made, v.job.run}
		}
		historyOf(p.dataset).touched(v.job.run, v.job.start)
		// What is computed only for the sake of a repeated descendant is that descendant's cost.
		p.excused = p.excused || p.consumer.excused || p.consumer.again
		if p.complete && !p.stored {
			v.computed(p, historyOf(p.dataset))
		}
	}
}

func (v *verdict) computed(p *Pass, h *history) {
	if h.partitions == nil {
		h.partitions = make([]computation, p.dataset.Partitions)
	}
	if h.computed = true; h.awaited != nil {
		v.begun = append(v.begun, h)
	}
	last := &h.partitions[p.partition]
	earlier, before := *last, computation{}
	for before = range earlier.standing {
		break
	}
	v.job.run.work.add(work{partitions: 1, bytes: p.print.bytes(p.dataset.Type)})
	if last.print = p.print.sum(); earlier.print != 0 && earlier.print != last.print && !h.unstable {
		h.unstable, v.differing = true, append(v.differing, p)
	}
	p.again = before.at != 0 || p.evicted || h.release.held(p.partition)
	if p.again && h.release != nil && h.release.at < v.job.start {
		v.retract(h, UnnecessaryPersist)
	}
	if p.excused {
		return
	}
	last.record(v.end, v.job.run)
	if p.again && (!p.reread || before.at != v.end || p.evicted) {
		v.recomputed(p, h, before, earlier)
	}
}

// recomputed finds whose fault a second computation is, if anyone's. Before is the last that stands, and earlier all.
func (v *verdict) recomputed(p *Pass, h *history, before, earlier computation) {
	d, spent := p.dataset, cost{1, p.spent, p.print.bytes(p.dataset.Type)}
	cache, first := d.Cache(), h.firstPersist
	h.repeats++
	if cache != nil {
		h.redone.add(spent, 1)
		h.raced = h.raced || before.at == v.end && !p.evicted
	}
	switch {
	case p.evicted && cache != nil:
		v.thrashed(d, cache, spent)
	case first.at == 0 && !h.unstable:
		if weighed := &h.partitions[p.partition].weighed; *weighed != nil && !(*weighed).over() {
			spent.bytes = 0 // A cache would hold the partition once.
		} else {
			*weighed = v.job.run
		}
		v.charge(d, MissingPersist, d.Made, v.repeating(earlier, spent), v.during)
	case h.release != nil && h.release.at < v.job.start && (h.release.held(p.partition) || cache == nil):
		v.releasedTooSoon(p, h, spent)
	case before.at != 0 && before.at < first.at && first.at < v.job.start && v.persistedLate(h, before):
		v.charge(d, LaggingPersist, first.site, v.repeating(earlier, spent), v.during)
	}
}

// persistedLate reports whether the notebook has a computation, the Persist and the job in the order in which they ran.
func (v *verdict) persistedLate(h *history, before computation) bool {
	first := h.firstPersist
	return !first.run.edited() && (before.run == first.run || !h.revisits(first.run, first.at)) &&
		(v.job.run == first.run || !h.revisits(v.job.run, first.at))
}

// share is the job's part in a claim.
func (v *verdict) share(spent cost) share { return share{cost: spent, run: v.job.run} }

// repeating is share for work that is only wasted because of earlier computations.
func (v *verdict) repeating(earlier computation, spent cost) share {
	s := v.share(spent)
	for c := range earlier.standing {
		s.after = append(s.after, c.run.cell)
	}
	return s
}

// thrashed raises a finding once evictions have cost as much as computing the whole data set.
func (v *verdict) thrashed(d *lineage.Dataset, cache *lineage.Cache, spent cost) {
	h := historyOf(d)
	if h.claim(EvictionThrash) == nil {
		if spent = h.redone; spent.partitions < d.Partitions {
			return
		}
	}
	v.charge(d, EvictionThrash, cache.Site, v.share(spent), nil).evictor = cache.Evictor()
}

func (v *verdict) releasedTooSoon(p *Pass, h *history, spent cost) {
	r, child := h.release, h.release.childAbove(p)
	// Clearing up through the context is a mistake only for what was already waiting.
	below := !r.run.edited() && !h.revisits(v.job.run, r.at) && (child != nil || !r.sweep)
	if r.run == v.job.run || below {
		c := v.charge(p.dataset, PrematureUnpersist, r.site, v.share(spent), nil)
		c.restOn(r.run)
		if v.during(c); child != nil && h.release.waiting <= 0 { // Or else the children were named at the release.
			c.addChild(child)
		}
	}
	h.release.cached[p.partition] = h.release.cached[p.partition] && p.dataset.Cache() == nil
}

// blameDifferences names each data set that gave different rows although none of its ancestors has.
func (v *verdict) blameDifferences() {
	slices.SortFunc(v.differing, func(a, b *Pass) int { return cmp.Compare(a.dataset.ID, b.dataset.ID) })
	for _, p := range v.differing {
		d := p.dataset
		v.retract(historyOf(d), MissingPersist)
		inherited := false
		for a := range d.Ancestors(func(*lineage.Dataset) bool { return inherited }) {
			inherited = a != d && historyOf(a).unstable
		}
		if !inherited {
			v.charge(d, DifferentRows, d.Made, v.share(cost{1, p.spent, 0}), v.during).partition = p.partition
		}
	}
}

// during records the action in which a claim arose.
func (v *verdict) during(c *claim) { c.action, c.other = v.job.action.Operator, v.job.action.Made }
