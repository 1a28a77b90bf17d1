package diagnosis_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/output/render"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/lda"
)

// These are the things that have really gone wrong for Spark's users.

func (p program) documents() engine.RDD[lda.Document] {
	docs := make([]lda.Document, 12)
	for i := range docs {
		docs[i] = lda.Document{Counts: []float64{float64(i), 1, 2, float64(i % 3), 5}}
	}
	return engine.Map(engine.Parallelize(p.sc, docs), func(d lda.Document) lda.Document { return d })
}

func (p program) ratings() engine.RDD[als.Rating] {
	return engine.Map(p.sc.Range(0, 200), func(i int) als.Rating { return als.Rating{User: i % 17, Product: i % 13, Rating: 3} })
}

func TestEdgesLeftEachIteration(t *testing.T) {
	twins(t, func(p program, bug bool) {
		options := []lda.Option{lda.EM, lda.K(2), lda.MaxIter(100)}
		if bug {
			options = append(options, lda.ReproduceLeak)
		}
		model, err := lda.Fit(p.documents(), options...)
		p.must(err)
		defer model.Unpersist()
		if !bug {
			p.want()
			return
		}
		found := p.want(engine.MissingUnpersist, engine.EmptyUnpersist)
		leak, empty := found[0], found[1]
		p.says(sourceLine(p, leak.Site.Library), "Persist(")
		p.says(sourceLine(p, empty.Site.Library), "checkpointer.Update(g.View(), compute)")
		p.says(leak, "tokenCounts-0", "The Unpersist at "+empty.Site.String()+" missed them")
		p.equal(leak.Count, 98) // The model holds the last three.
		table := render.Text(p.sc.PersistentRDDs())
		p.says(table, "98 × tokenCounts-*", "nobody", "lda.Model", "104 persisted", "98 dead", leak.Site.String())
		p.Log("\n", table, "\n", found)
		for line := range strings.Lines(table + "\n" + found.String()) {
			if utf8.RuneCountInString(strings.TrimSpace(line)) > 120 {
				p.Errorf("too wide: %s", line)
			}
		}
		p.equal(p.sc.UnpersistDead(), 98)
		p.want()
	})
}

func sourceLine(p program, where string) string {
	file, number, _ := strings.Cut(where, ":")
	text, err := os.ReadFile(filepath.Join("..", "..", "..", file))
	p.must(err)
	line, err := strconv.Atoi(number)
	p.must(err)
	return strings.Split(string(text), "\n")[line-1]
}

func TestFitReturnsWithItsLastThree(t *testing.T) {
	twins(t, func(p program, bug bool) {
		fit := func() {
			held := []ints{p.numbers().Cache()}
			for p.count(held[0]); len(held) < 3; {
				held = append(held, sums(held[len(held)-1]).Cache())
				if p.count(held[len(held)-1]); !bug {
					held[len(held)-2].Unpersist()
				}
			}
			if p.count(held[2]); !bug {
				held[2].Unpersist()
			}
		}
		if fit(); bug {
			p.want(engine.MissingUnpersist, engine.MissingUnpersist)
			for _, entry := range p.sc.PersistentRDDs() {
				p.equal([]any{entry.Owner, entry.Dead}, "[nobody true]")
			}
		}
	})
}

func TestModelDroppedWithoutUnpersist(t *testing.T) {
	twins(t, func(p program, bug bool) {
		model, err := als.Fit(p.ratings(), als.MaxIter(2))
		p.must(err)
		p.want()
		p.equal(p.sc.PersistentRDDs()[0].Owner, "als.Model")
		if !bug {
			model.Unpersist()
			return
		}
		runtime.KeepAlive(model)
		p.says(p.want(engine.MissingUnpersist), "als.Model", "is gone")
	})
}

func TestFitsPushOutTheUsersCache(t *testing.T) {
	twins(t, func(p program, bug bool) {
		mine := p.numbers().SetName("mine").Cache()
		p.count(mine, mine)
		var models []ints
		for range 4 {
			model := p.numbers().SetName("fit").Cache()
			if p.count(model, model); !bug {
				model.Unpersist()
			}
			models = append(models, model)
		}
		if p.count(mine); bug {
			f := p.want(engine.EvictionThrash)[0]
			p.says(f, `"mine"`, `by "fit"`, "4 partitions computed again")
			entry := p.sc.PersistentRDDs()[0]
			p.equal([]any{entry.Evictions, entry.Recomputes, entry.RecomputeTime == f.Time}, "[4 4 true]")
			p.says(render.Text(p.sc.PersistentRDDs()), `evicted by "fit"`, "recomputing took")
		}
		runtime.KeepAlive(models)
		mine.Unpersist()
	}, engine.Memory("20k"))
}

func TestReusingAVariableInLaterCells(t *testing.T) {
	twins(t, func(p program, bug bool) {
		s := p.session()
		for run := range 4 {
			notices := s.cell(func() {
				if !bug {
					s.variables["counts"].Unpersist()
				}
				counts := sums(p.numbers()).Cache()
				p.count(counts, counts)
				s.variables["counts"] = counts
			})
			if p.equal(len(notices) == 1, bug && run > 0); len(notices) > 0 {
				p.says(notices[0], "missing-unpersist", "UnpersistDead")
			}
		}
		if p.equal(s.cell(func() {}), "[]"); !bug {
			return
		}
		list := p.sc.PersistentRDDs()
		p.equal([]any{list[0].Owner, list[3].Owner, list[3].Name}, "[nobody counts counts]")
		p.equal(p.want(engine.MissingUnpersist)[0].Count, 3)
		p.says(p.sc.Unpersist(list[0].ID, 9999), "9999")
		p.must(p.sc.Unpersist(list[0].ID))
		p.equal([]int{p.sc.UnpersistDead(), p.sc.UnpersistAll(), len(p.sc.PersistentRDDs())}, "[2 1 0]")
		p.want()
	})
}

func TestParentReleasedBeforeItsChildren(t *testing.T) {
	twins(t, func(p program, bug bool) {
		parent := p.numbers().Cache()
		p.count(parent, parent)
		left, right := parent.Filter(even).SetName("left").Cache(), sums(parent).SetName("right").Cache()
		if !bug {
			p.count(left, right)
		}
		_, line := parent.Unpersist(), here()
		if bug {
			p.says(p.want(engine.PrematureUnpersist), line, `"left"`, `"right"`, "will compute")
		}
		if p.count(left, right); bug {
			p.says(p.want(engine.PrematureUnpersist), line, `"left"`, `"right"`, "8 partitions computed again")
		}
		p.sc.UnpersistAll()
		runtime.KeepAlive([]ints{left, right})
	})
}

func TestFilterAndItsComplement(t *testing.T) {
	twins(t, func(p program, bug bool) {
		const pause = 2 * time.Millisecond
		slow := engine.MapPartitions(p.numbers(), func(rows []int) []int { time.Sleep(pause); return rows })
		input, line := engine.Map(slow, func(int) string { return "0123456789" }), here()
		if !bug {
			defer input.Cache().Unpersist()
		}
		p.ok(input.Filter(func(s string) bool { return s == "" }).Count())
		if p.ok(input.Filter(func(s string) bool { return s != "" }).Count()); bug {
			f := p.want(engine.MissingPersist)[0]
			p.equal([]any{f.Site, f.Bytes, f.Time >= 4*pause}, []any{line, 1000 * (int(unsafe.Sizeof("")) + 10), true})
		}
	})
}

func TestRowsDifferWhenRecomputed(t *testing.T) {
	var calls atomic.Int64
	for name, f := range map[string]func([]int) []int{
		"values": func(rows []int) []int { return append(slices.Clone(rows[1:]), 0)[:int(calls.Add(1))] },
		"order": func(rows []int) []int {
			rows = slices.Clone(rows)
			rand.New(rand.NewPCG(uint64(calls.Add(1)), 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			return rows
		},
	} {
		t.Run(name, func(t *testing.T) {
			twins(t, func(p program, bug bool) {
				culprit := engine.MapPartitions(p.numbers(), f)
				input := next(next(culprit))
				if !bug {
					p.must(input.Checkpoint())
				}
				splits := input.RandomSplit([]float64{1, 1}, 7)
				p.count(splits[0])
				_, err := splits[1].Count()
				if p.equal(err != nil, bug); bug {
					p.equal(p.want(engine.DifferentRows)[0].IDs, []int{culprit.ID()})
				}
			})
		})
	}
}

func TestDeepLineage(t *testing.T) {
	twins(t, func(p program, bug bool) {
		base := next(p.sc.Range(0, 3, engine.Partitions(1))).Cache()
		defer base.Unpersist()
		p.count(base)
		r := base
		for range 20_000 {
			r = next(r)
		}
		if p.must(r.Save(filepath.Join(p.TempDir(), "rows"))); bug {
			p.count(r)
			p.equal(p.want(engine.MissingPersist)[0].IDs, []int{r.ID()})
		}
	})
}
