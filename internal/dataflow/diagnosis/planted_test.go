package diagnosis_test

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
)

// numbering is the step that fails the job if its rows differ.
const numbering = 7

var steps = []func(p program, r ints) ints{
	func(_ program, r ints) ints { return next(r) },
	func(_ program, r ints) ints { return sums(r) },
	func(_ program, r ints) ints { return r.Filter(func(i int) bool { return i%11 != 0 }) },
	func(_ program, r ints) ints { return r.Repartition(3) },
	func(_ program, r ints) ints { return r.Coalesce(2) },
	func(_ program, r ints) ints { return engine.Distinct(r) },
	func(_ program, r ints) ints { return engine.SortBy(r, func(i int) int { return -i }) },
	func(_ program, r ints) ints { return engine.Keys(engine.ZipWithIndex(r)) },
	func(_ program, r ints) ints { return engine.MapPartitions(r, func(rows []int) []int { return rows }) },
	func(p program, r ints) ints { return r.Union(p.numbers()) },
	func(p program, r ints) ints { return engine.Subtract(r, next(p.sc.Range(-9, -5))) },
	func(p program, r ints) ints {
		return engine.Keys(engine.Cartesian(r, next(p.sc.Range(0, 2)))).Coalesce(3)
	},
}

var actions = []func(p program, r ints){
	func(p program, r ints) { p.count(r) },
	func(p program, r ints) { p.ok(r.Collect()) },
	func(p program, r ints) { p.ok(r.TreeReduce(func(a, b int) int { return max(a, b) })) },
	func(p program, r ints) { p.ok(r.TakeSample(3, 1)) },
	func(p program, r ints) { p.ok(engine.Top(r, 2)) },
	func(p program, r ints) { p.ok(engine.CountByValue(r)) },
	func(p program, r ints) { _, _, err := engine.Histogram(r, 3); p.must(err) },
}

// pipeline is rounds that each cache a data set made from the last one's, use it a few times and release the last.
type pipeline struct {
	program
	random   *rand.Rand
	culprit  int
	unstable bool
}

func (p *pipeline) derive(r ints) ints {
	for range p.random.IntN(3) {
		if step := p.random.IntN(len(steps)); step != numbering || !p.unstable {
			r = steps[step](p.program, r)
		}
	}
	return r
}

func (p *pipeline) use(r ints) { actions[p.random.IntN(len(actions))](p.program, p.derive(r)) }

func (p *pipeline) run(bug engine.FindingKind) {
	rounds := 1 + p.random.IntN(4)
	faulty := p.random.IntN(rounds)
	r, release := p.numbers(), func() {}
	for round := range rounds {
		if round == faulty {
			r, release = p.round(r, release, bug)
		} else {
			r, release = p.round(r, release, 0)
		}
	}
	p.use(r)
	release()
}

func (p *pipeline) round(last ints, releaseLast func(), bug engine.FindingKind) (ints, func()) {
	var calls atomic.Int64
	r := engine.Map(p.derive(last), func(i int) int {
		if bug == engine.DifferentRows {
			return i + int(calls.Add(1))
		}
		return i + 1
	})
	culprit, release := r, func() { r.Unpersist() }
	switch bug {
	case engine.MissingPersist, engine.DifferentRows:
		release = func() {}
	case engine.LaggingPersist:
		p.count(r)
		r.Cache()
		// If a shuffle hides the last round from the second count, keeping that round until then is a bug of its own.
		releaseLast()
	default:
		r.Cache()
	}
	p.count(r)
	releaseLast()
	for range 1 + p.random.IntN(2) {
		p.use(r)
	}
	switch bug {
	case engine.UnnecessaryPersist:
		culprit = next(p.derive(r)).Cache()
		p.count(culprit)
		culprit.Unpersist()
	case engine.EmptyUnpersist:
		culprit = next(r).Unpersist()
	case engine.MissingUnpersist:
		release = func() {}
	case engine.PrematureUnpersist:
		r.Unpersist()
	case engine.LaggingUnpersist:
		release = func() { p.use(p.numbers()); r.Unpersist() }
	}
	if bug != 0 {
		p.culprit = culprit.ID()
	}
	return r, release
}

func TestPlantedBugIsTheOnlyFinding(t *testing.T) {
	for _, bug := range []engine.FindingKind{
		0, engine.MissingPersist, engine.LaggingPersist, engine.UnnecessaryPersist, engine.MissingUnpersist,
		engine.PrematureUnpersist, engine.LaggingUnpersist, engine.DifferentRows, engine.EmptyUnpersist,
	} {
		for seed := range uint64(25) {
			t.Run(fmt.Sprint(bug, "/", seed), func(t *testing.T) {
				p := &pipeline{program: open(t), random: rand.New(rand.NewPCG(seed, uint64(bug))), unstable: bug == engine.DifferentRows}
				if p.run(bug); bug == 0 {
					p.want()
				} else {
					p.equal(p.want(bug)[0].IDs, []int{p.culprit})
				}
			})
		}
	}
}
