package engine_test

import (
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/sluice/sluice/engine"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t testing.TB, options ...engine.ContextOption) *engine.Context {
	t.Helper()
	sc, err := engine.NewContext(append([]engine.ContextOption{engine.Master("local[2]"), engine.Memory("256m")}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := sc.Close(); err != nil {
			t.Error(err)
		}
	})
	return sc
}

func collect[T any](t testing.TB, r engine.RDD[T]) []T {
	t.Helper()
	rows, err := r.Collect()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.300v, want %.300v", any(got), any(want))
	}
}

func fails[T any](t testing.TB, r engine.RDD[T], parts ...string) error {
	t.Helper()
	_, err := r.Collect()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
	return err
}

func glom[T any](r engine.RDD[T]) engine.RDD[[]T] {
	return engine.MapPartitions(r, func(rows []T) [][]T { return [][]T{append([]T{}, rows...)} })
}

// counted returns r and the number of its rows that have been computed.
func counted[T any](r engine.RDD[T]) (engine.RDD[T], *atomic.Int64) {
	calls := new(atomic.Int64)
	return engine.Map(r, func(row T) T { calls.Add(1); return row }), calls
}

func add(a, b int) int { return a + b }

func modulo(r engine.RDD[int], n int) engine.RDD[engine.Pair[int, int]] {
	return engine.MapToPair(r, func(i int) (int, int) { return i % n, i })
}

func TestSettings(t *testing.T) {
	t.Setenv("SLUICE_MASTER", "local[3]")
	t.Setenv("SLUICE_MEMORY", "1.5 GB")
	sc, err := engine.NewContext()
	equal(t, err, nil)
	equal(t, sc.String(), "Context(local[3], 1.5g)")
	equal(t, sc.Close(), nil)
	_ = fails(t, sc.Range(0, 1), "closed")
	for _, bad := range []engine.ContextOption{engine.Master("yarn"), engine.Master("local[0]"), engine.Memory("512"), engine.Memory("0g")} {
		if _, err := engine.NewContext(bad); err == nil {
			t.Errorf("%v was accepted", bad)
		}
	}
}
