package diagnosis_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

type ints = engine.RDD[int]

// program is a context with shorthands that fail the test on any error.
type program struct {
	testing.TB
	sc *engine.Context
}

func open(t testing.TB, options ...engine.ContextOption) program {
	t.Helper()
	sc, err := engine.NewContext(append([]engine.ContextOption{engine.Master("local[2]"), engine.Memory("256m")}, options...)...)
	p := program{t, sc}
	p.must(err)
	t.Cleanup(func() { p.must(sc.Close()) })
	return p
}

func (p program) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p program) ok(_ any, err error) {
	p.Helper()
	p.must(err)
}

func (p program) count(all ...ints) {
	p.Helper()
	for _, r := range all {
		p.ok(r.Count())
	}
}

func (p program) runtime() *scheduler.Runtime { return (*scheduler.Runtime)(p.sc) }

// numbers returns a data set that takes computing: 8 kB in four partitions.
func (p program) numbers() ints { return next(p.sc.Range(0, 1000, engine.Partitions(4))) }

func next(r ints) ints { return engine.Map(r, func(i int) int { return i + 1 }) }

func sums(r ints) ints {
	pairs := engine.MapToPair(r, func(i int) (int, int) { return i % 97, i })
	return engine.Values(engine.ReduceByKey(pairs, func(a, b int) int { return a + b }))
}

func even(i int) bool { return i%2 == 0 }

// want checks the kinds of the findings, and returns them.
func (p program) want(kinds ...engine.FindingKind) engine.Findings {
	p.Helper()
	findings := p.sc.Diagnose()
	if !slices.EqualFunc(findings, kinds, func(f engine.Finding, k engine.FindingKind) bool { return f.Kind == k }) {
		p.Fatalf("want %v, got:\n%v", kinds, findings)
	}
	return findings
}

func (p program) says(v any, parts ...string) {
	p.Helper()
	text := strings.Join(strings.Fields(fmt.Sprint(v)), " ")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("no %q in:\n%v", part, v)
		}
	}
}

func (p program) equal(got, want any) {
	p.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		p.Errorf("got %v, want %v", got, want)
	}
}

func here() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", filepath.Base(file), line)
}

// twins runs a case with its bug, and then without, when it must be silent.
func twins(t *testing.T, run func(p program, bug bool), options ...engine.ContextOption) {
	t.Run("bug", func(t *testing.T) { run(open(t, options...), true) })
	t.Run("fixed", func(t *testing.T) {
		p := open(t, options...)
		run(p, false)
		p.want()
	})
}
