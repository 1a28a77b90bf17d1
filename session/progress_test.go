package session

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"testing"
)

// progressOf runs a cell and returns the last line of each of its progress displays, without figures that vary.
func (n *notebook) progressOf(code string, interrupt bool) []string {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var mu sync.Mutex
	var lines []string
	_, err := n.session.Run(ctx, Cell{Code: code, Show: func(b Display) {
		mu.Lock()
		defer mu.Unlock()
		if b.Progress.Done {
			lines = append(lines, regexp.MustCompile(`-?\d+\.\d+(e-\d+)?`).ReplaceAllString(b.String(), "X"))
		} else if interrupt {
			cancel()
		}
	}})
	if err != nil {
		n.Log(err)
	}
	mu.Lock()
	defer mu.Unlock()
	return lines
}

func TestProgress(t *testing.T) {
	t.Setenv("SLUICE_PROGRESS", "")
	n := newNotebookIn(t, "off")
	n.expect(`slow := engine.Map(engine.Parallelize(sc, []int{0, 1}), func(i int) int { time.Sleep(800 * time.Millisecond); return i })`, "")
	for _, c := range []struct{ code, want string }{
		{`engine.Distinct(slow).Count()`, "Count: done in X s · 2 stages · 4 tasks"},
		{`slow.Filter(func(int) bool { return false }).Reduce(func(a, b int) int { return a })`, "Reduce: failed after X s · stage 1/1 · 2/2 tasks"},
		{`engine.Map(slow, func(i int) int { return i / (i - i) }).Count()`, "Count: failed after X s · stage 1/1 · 0/2 tasks"},
		{
			`als.Fit(engine.Map(slow, func(i int) als.Rating { return als.Rating{i, i, 3} }), als.MaxIter(3))`,
			"als.Fit: done in X s · 3 iterations · loss X",
		},
		{
			`lda.Fit(engine.Map(slow, func(i int) lda.Document { return lda.Document{Counts: []float64{1, 2}} }), lda.EM, lda.MaxIter(3))`,
			"lda.Fit: done in X s · 3 iterations · log likelihood/token X",
		},
		{
			`graph.ConnectedComponents(graph.FromEdges(engine.Map(slow, func(i int) graph.Edge[int] { return graph.Edge[int]{i, i + 5, 0} }), 0))`,
			"ConnectedComponents: done in X s · 2 iterations · labels changed 0",
		},
	} {
		if got := n.progressOf(c.code, false); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s\ngot  %q\nwant %q", c.code, got, c.want)
		}
	}
	got := n.progressOf(`engine.Map(slow, func(i int) int { for { time.Sleep(time.Millisecond) } }).Count()`, true)
	if want := "Count: interrupted after X s · stage 1/1 · 0/2 tasks"; !slices.Equal(got, []string{want}) {
		t.Errorf("got %q, want %q", got, want)
	}
	t.Setenv("SLUICE_PROGRESS", "off")
	if got := n.progressOf(`slow.Count()`, false); got != nil {
		t.Errorf("turned off, it shows %q", got)
	}
}
