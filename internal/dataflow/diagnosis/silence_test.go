package diagnosis_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/lda"
)

func TestCorrectProgramsRaiseNothing(t *testing.T) {
	pairs := func(r ints) engine.RDD[engine.Pair[int, int]] {
		return engine.KeyBy(r, func(i int) int { return i % 7 })
	}
	for name, run := range map[string]func(p program, r ints){
		"ZipWithIndex": func(p program, r ints) { p.ok(engine.ZipWithIndex(r).Count()) },
		"RangeBounds": func(p program, r ints) {
			keyed := pairs(r)
			bounds, err := engine.RangeBounds(keyed, 3)
			p.must(err)
			p.ok(engine.PartitionBy(keyed, engine.RangePartitioner(bounds)).Count())
		},
		"SortByKey":      func(p program, r ints) { p.ok(engine.SortByKey(pairs(r)).Count()) },
		"TakeSample":     func(p program, r ints) { p.ok(r.TakeSample(5, 1)) },
		"TakeSample all": func(p program, r ints) { p.ok(r.TakeSample(5000, 1)) },
		"Cartesian":      func(p program, r ints) { p.ok(engine.Cartesian(r.Sample(0.1, 1), sums(p.numbers())).Count()) },
		"Cartesian self": func(p program, r ints) { few := sums(r); p.ok(engine.Cartesian(few, few).Count()) },
		"Histogram":      func(p program, r ints) { _, _, err := engine.Histogram(r, 4); p.must(err) },
		"Take":           func(p program, r ints) { p.ok(r.Take(300)); p.ok(r.First()); p.ok(r.IsEmpty()); p.count(r) },
		"Rows cut short": func(p program, r ints) {
			for range r.Rows() {
				break
			}
			p.count(r)
		},
		"Rows behind a shuffle": func(p program, r ints) {
			defer r.Cache().Unpersist()
			p.count(r)
			for _, err := range sums(r).Rows() {
				p.must(err)
			}
		},
		"in-memory sources": func(p program, _ ints) {
			a, b := p.sc.Range(0, 9), engine.Parallelize(p.sc, []int{1, 2})
			p.count(a, b, a, b)
		},
		"checkpoint":      func(p program, r ints) { p.must(r.Checkpoint()); p.count(r, r) },
		"Unpersist twice": func(p program, r ints) { p.count(r.Cache(), r); r.Unpersist().Unpersist() },
		"new level":       func(p program, r ints) { p.count(r.Cache(), r); p.count(r.Persist(engine.DiskOnly), r); r.Unpersist() },
		"still held":      func(p program, r ints) { defer r.Cache().Unpersist(); p.count(r, r); p.want() },
		"loop that releases its input": func(p program, r ints) {
			for range 3 {
				round := sums(r).Cache()
				p.count(round)
				r.Unpersist()
				r = round
			}
			p.count(r)
			r.Unpersist()
		},
		"concurrent jobs": func(p program, r ints) {
			defer r.Cache().Unpersist()
			var jobs sync.WaitGroup
			for range 4 {
				jobs.Go(func() { _, _ = r.Count() })
			}
			jobs.Wait()
			p.count(r)
		},
		"failed and cancelled jobs": func(p program, r ints) {
			ctx, cancel := context.WithCancel(p.Context())
			_, cancelled := r.Filter(func(i int) bool {
				if i == 600 {
					cancel()
				}
				return true
			}).WithContext(ctx).Count()
			failing := engine.TryMap(r, func(i int) (int, error) { return i, map[int]error{999: errors.New("bad row")}[i] }).Cache()
			_, failed := failing.Count()
			failing.Unpersist()
			p.equal(cancelled != nil && failed != nil, true)
			p.count(r)
		},
		"online LDA": func(p program, _ ints) { p.ok(lda.Fit(p.documents(), lda.Online)) },
		"default LDA": func(p program, _ ints) {
			model, err := lda.Fit(p.documents())
			p.must(err)
			p.want()
			model.Unpersist()
		},
		"default ALS": func(p program, r ints) {
			model, err := als.Fit(p.ratings())
			p.must(err)
			p.count(r)
			p.want()
			model.Unpersist()
		},
		"AnalyzeBlocks": func(p program, _ ints) { p.ok(als.AnalyzeBlocks(p.ratings(), 3, 2)) },
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t)
			run(p, p.numbers())
			p.want()
		})
	}
}

func TestLostShuffleIsNoRecompute(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	p := open(t, engine.Memory("1k"))
	shuffled := p.numbers().Repartition(2)
	p.ok(shuffled.First())
	files, _ := filepath.Glob(filepath.Join(folder, "*", "block-*"))
	for _, file := range files {
		p.must(os.Remove(file))
	}
	p.count(shuffled)
	p.equal(len(files), 4)
	p.want()
}

func TestEqualRowsAtOtherAddressesDoNotDiffer(t *testing.T) {
	type shared struct {
		sync.Mutex
		calls int
	}
	type row struct {
		small  bool
		at     *int
		words  []string
		counts map[int]int
		boxed  any
		when   time.Time
		f      func() int
		state  *shared
	}
	p, calls := open(t), new(atomic.Int64)
	r := engine.Map(p.numbers(), func(i int) row {
		state := &shared{calls: int(calls.Add(1))}
		return row{true, &i, []string{"a", string(rune(i))}, map[int]int{1: i, 2: 0}, &i, time.Unix(int64(i), 0), func() int { return i }, state}
	})
	p.ok(r.Take(900)) // In other batches than Count's.
	p.ok(r.Count())
	p.ok(r.Count())
	p.want(engine.MissingPersist)
}

func TestWarningIsWithdrawnIfTheChildIsNeverComputed(t *testing.T) {
	p := open(t)
	parent := p.numbers().Cache()
	p.count(parent, parent)
	child := next(parent).Cache()
	parent.Unpersist()
	p.want(engine.PrematureUnpersist)
	p.must(p.sc.Unpersist(child.ID()))
	p.want()
}

func TestCacheKeptThroughAnEviction(t *testing.T) {
	p := open(t, engine.Memory("20k"))
	victim, idle := p.numbers().Cache(), p.numbers().Cache()
	p.count(victim, idle, idle)
	newcomer := p.numbers().Cache()
	p.ok(newcomer.Take(1000))
	idle.Unpersist()
	p.says(p.want(engine.LaggingUnpersist), "eviction")
	p.equal(victim.Level(), newcomer.Level())
}
