// Package mltest sets up the tests of the algorithms.
package mltest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/enginetest"
)

// Context returns an engine that is closed with the test.
func Context(tb testing.TB, options ...engine.ContextOption) *engine.Context {
	tb.Helper()
	sc, err := engine.NewContext(options...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := sc.Close(); err != nil {
			tb.Error(err)
		}
	})
	return sc
}

// SharedData returns the path of a public data set, for a package two folders below the module's root. It skips the
// test if the file is absent.
func SharedData(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join("..", "..", "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("the public data set is not beside the module: %v", err)
	}
	return path
}

// File writes a temporary file and returns its path.
func File(tb testing.TB, name, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Persisted returns the names of the persisted data sets.
func Persisted(sc *engine.Context) []string {
	var names []string
	for _, entry := range sc.PersistentRDDs() {
		names = append(names, entry.Name)
	}
	return names
}

// WantPersisted checks the names of the persisted data sets, in the order they were made.
func WantPersisted(tb testing.TB, sc *engine.Context, want ...string) {
	tb.Helper()
	if got := Persisted(sc); !slices.Equal(got, want) {
		tb.Errorf("persisted: %q, want %q", got, want)
	}
}

// WantError checks that the error's message has all the parts.
func WantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			tb.Errorf("error %v, want one that says %q", err, part)
		}
	}
}

// CancelOnce runs a fit that would not end, cancels it once a data set with the prefix in its name is persisted, and
// checks that it says so and leaves nothing behind.
func CancelOnce(tb testing.TB, sc *engine.Context, prefix string, fit func(context.Context) error) {
	tb.Helper()
	ctx, cancel := context.WithCancel(tb.Context())
	defer cancel()
	go func() {
		defer cancel()
		for ctx.Err() == nil && !slices.ContainsFunc(Persisted(sc), func(s string) bool { return strings.HasPrefix(s, prefix) }) {
			time.Sleep(100 * time.Microsecond)
		}
	}()
	if err := fit(ctx); !errors.Is(err, context.Canceled) {
		tb.Errorf("error %v, want context.Canceled", err)
	}
	WantPersisted(tb, sc)
}

// Median returns the middle of an odd number of values.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// WantNoFindings runs an algorithm on cached and on uncached input, each in a context of its own. It checks that the
// input is computed once, and that nothing is diagnosed while the result is held or after the release that run returns.
func WantNoFindings[T any](t *testing.T, rows []T, run func(t *testing.T, input engine.RDD[T]) (release func())) {
	t.Helper()
	for name, level := range map[string]engine.Level{"cached": engine.MemoryOnly, "uncached": engine.NotPersisted} {
		t.Run(name, func(t *testing.T) {
			sc := Context(t)
			var computed atomic.Int64
			input := engine.Map(engine.Parallelize(sc, rows, engine.Partitions(3)), func(row T) T { computed.Add(1); return row })
			if level != engine.NotPersisted {
				input.Persist(level)
			}
			release := run(t, input)
			enginetest.Check(t, sc)
			release()
			enginetest.Check(t, sc)
			if left := len(sc.PersistentRDDs()); left > 1 || left == 1 && input.Level() == engine.NotPersisted {
				t.Errorf("left persisted: %q", Persisted(sc))
			}
			if n := computed.Load(); n != int64(len(rows)) {
				t.Errorf("%d rows were computed for an input of %d", n, len(rows))
			}
			runtime.KeepAlive(input)
		})
	}
}
