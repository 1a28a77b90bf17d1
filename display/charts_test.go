package display

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"io"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"
	"weak"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
)

type pair = engine.Pair[int, int]

func newContext(t testing.TB, options ...engine.ContextOption) *engine.Context {
	t.Helper()
	sc, err := engine.NewContext(append([]engine.ContextOption{engine.Master("local[2]")}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sc.Close() })
	return sc
}

// pairs has rows of 16 bytes, made by an operator so that computing them again counts.
func pairs(sc *engine.Context, rows, partitions int) engine.RDD[pair] {
	source := engine.Parallelize(sc, make([]int, rows), engine.Partitions(partitions))
	return engine.Map(source, func(i int) pair { return pair{Key: i, Value: 1} })
}

func compute[T any](t testing.TB, r engine.RDD[T]) engine.RDD[T] {
	t.Helper()
	if _, err := r.Count(); err != nil {
		t.Fatal(err)
	}
	return r
}

func plus(a, b int) int { return a + b }

// shows checks that every form of a chart is sound, and that the text and the picture both say some things.
func shows(t *testing.T, c Chart, wants ...string) mime.Bundle {
	t.Helper()
	b := render.Value(c)
	if size := decode(t, b).Bounds().Size(); size != image.Pt(2*b.Width, 2*b.Height) {
		t.Errorf("a PNG of %v is shown at %d×%d", size, b.Width, b.Height)
	}
	if svg := b.Data[mime.SVG]; len(svg) == 0 || len(svg) > 500_000 || bytes.Contains(svg, []byte("NaN")) {
		t.Errorf("the SVG has %d bytes, or a NaN", len(svg))
	}
	lettering := svgText(t, b.Data[mime.SVG])
	for _, want := range wants {
		if !strings.Contains(c.String(), want) || !strings.Contains(lettering, want) {
			t.Errorf("want %q in both\n%s\nand\n%s", want, c, lettering)
		}
	}
	for line := range strings.Lines(c.String()) {
		if utf8.RuneCountInString(line) > terminalWidth {
			t.Errorf("too wide: %s", line)
		}
	}
	return b
}

func svgText(t *testing.T, svg []byte) string {
	t.Helper()
	var text []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.Join(text, "|")
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(data)) > 0 {
			text = append(text, string(data))
		}
	}
}

func TestNothingToShow(t *testing.T) {
	sc := newContext(t)
	shows(t, CacheHistory(sc), "was persisted or released")
	shows(t, Overlay(CacheDuring(sc, "idle", func() {})), "was persisted or released")
	shows(t, Overlay(), "was persisted or released")
	shows(t, Timeline(sc), "job has run")
	pairs(sc, 1, 1).Cache()
	shows(t, CacheHistory(sc), "0 B")
}

func TestChartErrors(t *testing.T) {
	sc := newContext(t)
	c := CacheHistory(sc)
	for want, charts := range map[string][]Chart{
		"the context is nil":       {CacheHistory(nil), CacheDuring(nil, "", func() {}), Timeline(nil), Overlay(CacheHistory(nil))},
		"chart 2 is neither":       {Overlay(c, Timeline(sc)), Overlay(c, Chart{})},
		"6 charts apart, not 7":    {Overlay(Overlay(c, c, c), c, c, c, c)},
		"job 9 is not among":       {Timeline(sc, 9)},
		"the RDD is unset":         {Lineage(engine.RDD[int]{})},
		"takes an engine.RDD, not": {Lineage(nil), Lineage((*engine.RDD[int])(nil)), Lineage(struct{ engine.RDD[int] }{})},
	} {
		for _, chart := range charts {
			if chart.err == nil || !strings.Contains(chart.String(), want) {
				t.Errorf("got %q, want an error with %q", chart, want)
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	sc := newContext(t)
	for name, want := range map[string]string{
		`</text><script>&"`:      `</text><script>&"`,
		"a\n\x1b\xff\uffff":      `a\n\x1b\xff\uffff`,
		strings.Repeat("é", 1e5): "ééé…",
	} {
		var r engine.RDD[pair]
		shows(t, CacheDuring(sc, name, func() { r = compute(t, pairs(sc, 9, 2).SetName(name).Cache()) }), want)
		shows(t, Lineage(&r), want)
	}
}

func TestChartsAndRecordsKeepNoDataSet(t *testing.T) {
	sc := newContext(t)
	var charts []Chart
	dataset := func() weak.Pointer[lineage.Dataset] {
		r := compute(t, engine.ReduceByKey(pairs(sc, 9, 2), plus).Cache())
		charts = append(charts, Lineage(r), Timeline(sc), CacheHistory(sc))
		return weak.Make(lineage.Of(r.Unpersist()).Dataset)
	}()
	// A worker may take a moment to end after its job has.
	for i := 0; dataset.Value() != nil; i++ {
		if runtime.GC(); i == 200 {
			t.Fatal("the data set is still alive")
		}
	}
	runtime.KeepAlive(charts)
}
