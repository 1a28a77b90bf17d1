package engine_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

var modelSeeds = flag.Int("model.seeds", 20, "how many random pipelines to check against the model")

// A pipeline leaves out an operator whose result would be larger than these.
const (
	modelMaxRows       = 6000
	modelMaxPartitions = 24
)

// modelActions each compare an action with the model, and return the rows that it gave, if any.
var modelActions = map[string]func(t *testing.T, m modelled) ([]modelRow, error){
	"Collect": func(t *testing.T, m modelled) ([]modelRow, error) {
		rows, err := m.rdd.Collect()
		return m.check(t, rows, err)
	},
	"Rows": func(t *testing.T, m modelled) (rows []modelRow, _ error) {
		for r, err := range m.rdd.Rows() {
			if err != nil {
				return nil, err
			}
			rows = append(rows, r)
		}
		return m.check(t, rows, nil)
	},
	"Save": func(t *testing.T, m modelled) ([]modelRow, error) {
		folder := t.TempDir() + "/saved"
		if err := m.rdd.Save(folder); err != nil {
			return nil, err
		}
		rows, err := engine.Load[modelRow](m.rdd.Context(), folder).Collect()
		return m.check(t, rows, err)
	},
	"Take": func(t *testing.T, m modelled) ([]modelRow, error) {
		m = m.inOrder()
		m.rows = m.rows[:min(len(m.rows), 70)]
		rows, err := m.rdd.Take(70)
		return m.check(t, rows, err)
	},
	"TakeOrderedBy": func(t *testing.T, m modelled) ([]modelRow, error) {
		rows, err := engine.TakeOrderedBy(m.rdd, 9, modelRank)
		want := slices.SortedFunc(slices.Values(m.rows), modelOrder)
		return modelled{rows: want[:min(len(want), 9)], ordered: true}.check(t, rows, err)
	},
	"TreeAggregate": func(t *testing.T, m modelled) ([]modelRow, error) {
		rows, err := engine.TreeAggregate(m.rdd, nil,
			func(all []modelRow, r modelRow) []modelRow { return append(all, r) },
			func(a, b []modelRow) []modelRow { return append(a, b...) })
		return m.permuted(m.rdd).check(t, rows, err)
	},
	"Foreach": func(t *testing.T, m modelled) ([]modelRow, error) {
		seen := engine.AccumulatorFunc(nil, func(a, b []modelRow) []modelRow { return append(a, b...) })
		err := m.rdd.Foreach(func(r modelRow) { seen.Add([]modelRow{r}) })
		return m.permuted(m.rdd).check(t, seen.Value(), err)
	},
	"CountByKey": func(t *testing.T, m modelled) ([]modelRow, error) {
		counts, err := engine.CountByKey(m.rdd)
		var rows []modelRow
		for _, key := range slices.Sorted(maps.Keys(counts)) {
			rows = append(rows, kv(key, int(counts[key])))
		}
		return m.byKey(m.rdd, func(values []int) int { return len(values) }).check(t, rows, err)
	},
	"Lookup": func(t *testing.T, m modelled) ([]modelRow, error) {
		values, err := engine.Lookup(m.rdd, 3)
		var rows []modelRow
		for _, v := range values {
			rows = append(rows, kv(3, v))
		}
		return m.flatMapped(m.rdd, func(r modelRow) []modelRow { return kvIf(r.Key == 3, r) }).check(t, rows, err)
	},
}

func (m modelled) check(t *testing.T, rows []modelRow, err error) ([]modelRow, error) {
	got, want := rows, m.rows
	if !m.ordered {
		got, want = slices.SortedFunc(slices.Values(got), modelOrder), slices.SortedFunc(slices.Values(want), modelOrder)
	}
	if err == nil && !slices.Equal(got, want) {
		t.Fatalf("got %d rows %v, want %d rows %v", len(got), got[:min(len(got), 20)], len(want), want[:min(len(want), 20)])
	}
	return rows, err
}

func pickFrom[V any](random *rand.Rand, choices map[string]V) (string, V) {
	name := slices.Sorted(maps.Keys(choices))[random.IntN(len(choices))]
	return name, choices[name]
}

// modelRun is one random program. Its choices depend on the seed alone.
type modelRun struct {
	*testing.T
	random       *rand.Rand
	sc           *engine.Context
	disk         *scriptedDisk
	sets         []modelled
	checkpointed bool
	results      [][]modelRow
}

func (run *modelRun) level() engine.Level { return engine.Level(run.random.IntN(6)) }

// source returns an accumulator of the rows that the new source has produced.
func (run *modelRun) source() *engine.AccumulatorVar[int] {
	rows := make([]modelRow, []int{0, 1, 40, 700, 700, 3000}[run.random.IntN(6)])
	keys := []int{4, 100, 3000}[run.random.IntN(3)]
	for i := range rows {
		rows[i] = kv(run.random.IntN(keys), run.random.IntN(500))
	}
	produced := engine.Accumulator(0)
	rdd := engine.Parallelize(run.sc, rows, engine.Partitions(1+run.random.IntN(6)))
	run.sets = append(run.sets, modelled{rdd.Filter(func(modelRow) bool { produced.Add(1); return true }), rows, true})
	return produced
}

func (run *modelRun) transform() {
	name, operator := pickFrom(run.random, modelOperators)
	a, b := len(run.sets)-1-run.random.IntN(2), run.random.IntN(len(run.sets))
	m := operator(modelInput{run.sets[a], run.sets[b], 1 + run.random.IntN(5), run.level(), run.random})
	if len(m.rows) > modelMaxRows || m.rdd.NumPartitions() > modelMaxPartitions {
		return
	}
	switch run.random.IntN(12) {
	case 0:
		equal(run, m.rdd.Checkpoint(), nil)
		run.checkpointed = true
	case 1, 2, 3, 4:
		m.rdd.Persist(run.level())
	case 5:
		run.sets[b].rdd.Persist(run.level())
	}
	run.Logf("%d = %s(%d, %d), %v, checkpointed %t", len(run.sets), name, a, b, m.rdd.Level(), m.rdd.IsCheckpointed())
	run.sets = append(run.sets, m)
}

// act runs an action under a fault. Lost files must make no difference, and other faults none once they have passed.
func (run *modelRun) act() {
	ctx, cancel := context.WithCancel(run.Context())
	defer cancel()
	first := 1 + run.random.Int64N(1<<run.random.IntN(6))
	script := &diskScript{fault: diskFault(run.random.IntN(5)), first: first, last: first + run.random.Int64N(3), cancel: cancel}
	name, action := pickFrom(run.random, modelActions)
	if script.fault == missingFile && run.checkpointed {
		script.fault = corruptFile // It strikes new files only, and so spares the checkpoints.
	}
	run.Logf("%s of %d, fault %d from %d to %d", name, len(run.sets)-1, script.fault, script.first, script.last)
	m := run.sets[len(run.sets)-1]
	run.disk.script.Store(script)
	rows, err := action(run.T, m.same(m.rdd.WithContext(ctx)))
	run.disk.script.Store(&diskScript{})
	if script.fault == fullDisk && errors.Is(err, syscall.ENOSPC) || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		rows, err = action(run.T, m)
	}
	if err != nil {
		run.Fatal(err)
	}
	run.results = append(run.results, rows)
}

func (run *modelRun) play(cores int) {
	budget := engine.Memory([]string{"1k", "8k", "40k", "200k"}[run.random.IntN(4)])
	run.sc = open(run, budget, engine.Master(fmt.Sprintf("local[%d]", cores)))
	run.disk = scriptDisk(run.sc)
	store := (*scheduler.Runtime)(run.sc).Store()
	run.Log(run.sc)
	produced := run.source()
	run.source()
	for range 3 {
		for range 1 + run.random.IntN(4) {
			run.transform()
		}
		run.act()
		run.act()
		if used := store.Usage().Memory; used > store.Budget() {
			run.Fatalf("%d bytes are in use", used)
		}
	}
	collect(run, run.sets[0].rdd)
	equal(run, produced.Value(), len(run.sets[0].rows))
	equal(run, run.sc.Close(), nil)
	eventually(run, "every file is closed", func() bool { return run.disk.open.Load() == 0 })
	eventually(run, "every block is free", func() bool { return store.Usage() == storage.Usage{} })
}

func TestRandomPipelinesMatchTheModel(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var struck int64
	for seed := range uint64(*modelSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			temporaryFiles(t)
			var first [][]modelRow
			for _, cores := range []int{1, 2, 5} {
				run := &modelRun{T: t, random: rand.New(rand.NewPCG(seed, 4))}
				if run.play(cores); cores == 1 {
					first = run.results
				}
				equal(t, slices.EqualFunc(run.results, first, slices.Equal), true)
				left, err := os.ReadDir(os.TempDir())
				equal(t, []any{len(left), err}, []any{0, nil})
				struck += run.disk.struck.Load()
			}
		})
	}
	t.Logf("%d faults struck", struck)
	equal(t, struck > 0, true)
}
