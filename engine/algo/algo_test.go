package algo_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/engine/enginetest"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error %v, want one that says %q", err, part)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	sc := enginetest.NewContext(t)
	numbers := sc.Range(0, 4, engine.Partitions(2))
	_, err := algo.Fetch("Peek", numbers, 2)
	wantError(t, err, "Peek: there is no partition 2 among 2")
	_, err = algo.Fetch("Peek", engine.RDD[int]{}, 0)
	wantError(t, err, "unset")
	wantError(t, algo.Materialize(algo.Map(numbers, func(_ context.Context, n int) (int, error) { return n, nil })), "has 2 rows")
	wantError(t, algo.Materialize(numbers, numbers.Repartition(3)), "equally many")
	wantError(t, algo.Materialize(algo.Define[int](algo.Step{Name: "Idle"})), "Idle: a step needs")
	wantError(t, algo.Materialize(algo.Define[string](algo.Step{Name: "Reverse", Inputs: []algo.Dataset{numbers}, Body: reverse})), "gave a []int")
	_, err = algo.Place(engine.RangePartitioner([]string{"m"}), nil)
	wantError(t, err, "not int")
}

func TestParcelsArriveInTheOrderOfTheirSenders(t *testing.T) {
	sc := enginetest.NewContext(t)
	parcels := engine.KeyBy(sc.Range(0, 7, engine.Partitions(4)), func(n int) int { return n % 2 })
	inboxes := algo.Gather(algo.Deliver(parcels, 3), func(_ context.Context, i int, rows []int) (string, error) { return fmt.Sprint(i, rows), nil })
	if got, err := algo.Fetch("Peek", inboxes); fmt.Sprint(got, err) != "[0 [0 2 4 6] 1 [1 3 5] 2 []] <nil>" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCostlyStepIsComputedOnceInAJob(t *testing.T) {
	sc := enginetest.NewContext(t)
	var calls atomic.Int64
	costly := algo.Define[int](algo.Step{
		Name: "Costly", Inputs: []algo.Dataset{sc.Range(0, 4, engine.Partitions(2))}, Costly: true,
		Body: func(_ *algo.Task, in []any) algo.Stream { calls.Add(1); return algo.Once(in[0]) },
	})
	if err := algo.Materialize(costly, costly.Repartition(2)); err != nil || calls.Load() != 2 || costly.Level() != engine.NotPersisted {
		t.Errorf("%v, after %d calls for 2 partitions, at the level %v", err, calls.Load(), costly.Level())
	}
}

func TestCheckpointerKeepsAndCutsAsAsked(t *testing.T) {
	sc := enginetest.NewContext(t)
	for _, c := range []struct{ interval, keep, firstCut int }{{0, 0, 10}, {3, 1, 3}, {-1, 1, 0}} {
		rounds, r, firstCut := algo.Checkpointer{Interval: c.interval, Keep: c.keep}, sc.Range(0, 2), 0
		for round := 1; round <= 11; round++ {
			r = engine.Map(r, func(n int) int { return n + 1 })
			if err := rounds.Update(algo.Parts{r}, nil); err != nil || len(sc.PersistentRDDs()) != 1 {
				t.Fatalf("%+v: %v, and persisted are %v", c, err, sc.PersistentRDDs())
			}
			if r.IsCheckpointed() {
				firstCut = cmp.Or(firstCut, round)
			}
		}
		if first, err := r.First(); first != 11 || err != nil {
			t.Errorf("%+v: got %v, %v", c, first, err)
		}
		if rounds.Release(); firstCut != c.firstCut || len(sc.PersistentRDDs()) > 0 {
			t.Errorf("%+v: first cut in round %d, and persisted are %v", c, firstCut, sc.PersistentRDDs())
		}
	}
}

func TestStepsAndFetchCannotChangeADataSet(t *testing.T) {
	lists := engine.Parallelize(enginetest.NewContext(t), [][]int{{1}})
	spoilt := algo.Define[[]int](algo.Step{Name: "Spoil", Inputs: []algo.Dataset{lists}, Body: func(_ *algo.Task, in []any) algo.Stream {
		in[0].([][]int)[0][0]++
		return algo.Once(in[0])
	}}).Cache()
	defer spoilt.Unpersist()
	for range 2 {
		for want, r := range map[int]engine.RDD[[]int]{1: lists, 2: spoilt} {
			got, err := algo.Fetch("Peek", r)
			if err != nil || got[0][0] != want {
				t.Fatalf("got %v, %v; want %d", got, err, want)
			}
			got[0][0] = 9
		}
	}
}
