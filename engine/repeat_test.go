package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
)

func TestAPersistedPartitionIsComputedOnce(t *testing.T) {
	const rows = 3000
	count := func(r engine.RDD[int]) { equal(t, len(collect(t, r)) > 0, true) }
	for name, use := range map[string]func(a, b engine.RDD[int]){
		"a union":             func(a, b engine.RDD[int]) { count(a.Union(a).Union(b).Union(b)) },
		"a zip with itself":   func(a, b engine.RDD[int]) { count(engine.Keys(engine.Zip(a, a)).Union(b)) },
		"zips in both orders": func(a, b engine.RDD[int]) { count(engine.Keys(engine.Zip(a, b).Union(engine.Zip(b, a)))) },
		"concurrent jobs": func(a, b engine.RDD[int]) {
			var jobs sync.WaitGroup
			for _, r := range []engine.RDD[int]{a, a, a, b} {
				jobs.Go(func() {
					if n, err := r.Count(); n != rows || err != nil {
						t.Errorf("counted %d, %v", n, err)
					}
				})
			}
			jobs.Wait()
		},
		"a job inside a loop over the rows": func(a, b engine.RDD[int]) {
			for range a.Rows() {
				count(a.Union(b))
				break
			}
		},
	} {
		for _, level := range []engine.Level{engine.MemoryOnly, engine.DiskOnly} {
			sc, calls := open(t), new(atomic.Int64)
			slow := func() engine.RDD[int] {
				return engine.Map(sc.Range(0, rows, engine.Partitions(1)), func(n int) int {
					if calls.Add(1); n == 0 {
						time.Sleep(5 * time.Millisecond) // Long enough for another task to want the partition.
					}
					return n
				}).Persist(level)
			}
			if use(slow(), slow()); calls.Load() != 2*rows {
				t.Errorf("%s at %v: %d calls for %d rows", name, level, calls.Load(), 2*rows)
			}
		}
	}
}

func TestAWaitingTaskTakesOverFromOneThatFailsOrIsCancelled(t *testing.T) {
	for _, cancelled := range []bool{false, true} {
		entered, leave, first := make(chan bool), make(chan bool), new(atomic.Bool)
		r := engine.TryMap(open(t).Range(0, 3, engine.Partitions(1)), func(n int) (int, error) {
			if first.CompareAndSwap(false, true) {
				close(entered)
				<-leave
				return 0, errors.New("the first try fails")
			}
			return n, nil
		}).Cache()
		ctx, cancel := context.WithCancel(t.Context())
		failure := make(chan error)
		go func() { _, err := r.WithContext(ctx).Count(); failure <- err }()
		<-entered
		impatient, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
		equal(t, errors.Is(fails(t, r.WithContext(impatient)), context.DeadlineExceeded), true)
		stop()
		if cancelled {
			time.AfterFunc(5*time.Millisecond, cancel) // The first function is still stuck.
		} else {
			time.AfterFunc(5*time.Millisecond, func() { leave <- true })
		}
		equal(t, collect(t, r), []int{0, 1, 2})
		equal(t, <-failure != nil, true)
		close(leave)
		cancel()
	}
}

func TestPartitionsThatDoNotFitStillPassWhole(t *testing.T) {
	for _, level := range []engine.Level{engine.MemoryOnly, engine.MemoryOnlySerialized} {
		numbers := open(t, engine.Memory("64k")).Range(0, 20_000, engine.Partitions(1))
		words := engine.Map(engine.Map(numbers, func(n int) int { return n }).Persist(level), func(n int) string { return fmt.Sprint(n) })
		want := collect(t, words)
		equal(t, len(want), 20_000)
		equal(t, collect(t, words.Persist(level).Union(words)), slices.Concat(want, want))
	}
}

func TestAnUnknownLevelIsRefused(t *testing.T) {
	sc := open(t)
	for _, level := range []engine.Level{-1, engine.MemoryAndDiskSerialized + 1} {
		func() {
			defer func() { equal(t, strings.Contains(fmt.Sprint(recover()), "is not a storage level"), true) }()
			sc.Range(0, 1).Persist(level)
		}()
	}
	equal(t, len(sc.PersistentRDDs()), 0)
}

// rotating gives each partition in another order every time.
func rotating(r engine.RDD[int]) engine.RDD[int] {
	calls := new(atomic.Int64)
	return engine.MapPartitions(r, func(rows []int) []int {
		by := calls.Add(1)
		return slices.Concat(rows[by:], rows[:by])
	})
}

func TestALostFileNeverDropsOrRepeatsRowsInUnstableOrder(t *testing.T) {
	salt := new(atomic.Int64)
	for name, c := range map[string]struct {
		shuffle func(engine.RDD[int]) engine.RDD[int]
		refused bool
	}{
		"stable":      {func(r engine.RDD[int]) engine.RDD[int] { return r.Repartition(3) }, false},
		"Repartition": {func(r engine.RDD[int]) engine.RDD[int] { return rotating(r).Repartition(3) }, true},
		"sort": {func(r engine.RDD[int]) engine.RDD[int] {
			return engine.SortBy(rotating(r), func(n int) int { return n }, engine.Partitions(3))
		}, false},
		"by key": {func(r engine.RDD[int]) engine.RDD[int] {
			return engine.Values(engine.PartitionBy(modulo(rotating(r), 7), engine.HashPartitioner(3)))
		}, false},
		"by a key that changes": {func(r engine.RDD[int]) engine.RDD[int] {
			salted := engine.KeyBy(r, func(int) int64 { return salt.Add(1) })
			return engine.Values(engine.PartitionBy(salted, engine.HashPartitioner(3)))
		}, true},
	} {
		sc := open(t, engine.Memory("1k"), engine.Master("local"))
		scriptDisk(sc).script.Store(&diskScript{fault: missingFile, first: 2, last: 2})
		numbers := sc.Range(0, 1000, engine.Partitions(1))
		r := c.shuffle(numbers)
		for range 2 {
			rows, err := r.Collect()
			if slices.Sort(rows); c.refused != (err != nil) || err == nil && !slices.Equal(rows, collect(t, numbers)) ||
				err != nil && !strings.Contains(err.Error(), "define it again") {
				t.Errorf("%s: %d rows, %v", name, len(rows), err)
			}
		}
	}
}

func TestRowsFailsIfARepeatedTaskChangesItsOrder(t *testing.T) {
	sc := open(t, engine.Master("local"))
	disk, numbers := scriptDisk(sc), sc.Range(0, 100, engine.Partitions(1))
	kept := engine.Map(numbers, func(n int) int { return n }).Persist(engine.DiskOnly)
	collect(t, kept)
	disk.script.Store(&diskScript{fault: missingFile, first: 1, last: 2}) // The cache, and then its replacement.
	var last error
	for _, err := range rotating(numbers).Union(kept).Coalesce(1).Rows() {
		last = err
	}
	equal(t, strings.Contains(fmt.Sprint(last), "another order"), true)
}
