package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
)

func here() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprintf("_test.go:%d", line)
}

func TestFailuresNameTheirCause(t *testing.T) {
	sc := open(t)
	r := sc.Range(1, 5, engine.Partitions(2))
	divided, site := engine.Map(r, func(i int) int { return 1 / (i - 3) }), here()
	_ = fails(t, engine.GroupByKey(modulo(divided.Cache(), 2)), "Map at failure"+site, "partition 1, element 3:", "divide by zero")
	_ = fails(t, r.Filter(func(int) bool { runtime.Goexit(); return true }), "partition 0", "Goexit")
	_ = fails(t, engine.ReduceByKey(modulo(r, 1), func(int, int) int { panic("no") }), "elements 1 and 2: panic: no")
	_ = fails(t, engine.TryMap(r, func(i int) (int64, error) { return r.Count() }), "cannot run inside")
	err := fails(t, engine.TryMapPartitions(r, func(context.Context, int, []int) ([]int, error) { return nil, io.EOF }))
	equal(t, errors.Is(err, io.EOF), true)

	_ = fails(t, modulo(sc.Range(0, 3, engine.Partitions(0)), 2).Cache(), "Range at", "not 0")
	_ = fails(t, engine.ZipPartitions(r, sc.Range(0, 3), func(a, _ []int) []int { return a }), "2 and 3 partitions")
	_ = fails(t, engine.Join(modulo(r, 2), modulo(open(t).Range(0, 1), 2)), "different contexts")
	_ = fails(t, engine.PartitionBy(modulo(r, 9), engine.NewPartitioner(2, func(k int) int { return k })), "key 2 to partition 2")
	_ = fails(t, engine.PartitionBy(modulo(r, 9), engine.NewPartitioner(2, func(string) int { return 0 })), "takes string")
	_ = fails(t, engine.SortByKey(modulo(engine.RDD[int]{}, 2)).Cache(), "unset")
	equal(t, collect(t, r), []int{1, 2, 3, 4})
}

func TestCancellationLeavesStuckFunctionsBehind(t *testing.T) {
	sc := open(t, engine.Master("local"))
	ctx, cancel := context.WithCancel(t.Context())
	stuck := make(chan struct{})
	defer close(stuck)
	r := sc.Range(0, 3)
	err := fails(t, r.WithContext(ctx).Filter(func(int) bool { cancel(); <-stuck; return true }))
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, collect(t, r), []int{0, 1, 2})
}

func TestCancellationStopsWithinABatch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, calls := counted(open(t).Range(0, 1000, engine.Partitions(1)))
	slowCalls := make(chan int, 1000)
	_ = fails(t, r.WithContext(ctx).Filter(func(i int) bool {
		if slowCalls <- i; i == 2 {
			cancel()
		}
		time.Sleep(3 * time.Millisecond)
		return true
	}), "canceled")
	time.Sleep(50 * time.Millisecond)
	equal(t, calls.Load(), 1000)
	equal(t, len(slowCalls), 3)
}
