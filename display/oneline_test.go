package display

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/output/render"
)

var nan, inf = math.NaN(), math.Inf(1)

func TestFormsOfTheSameData(t *testing.T) {
	type celsius float32
	type row struct {
		x       int
		Comment []string
		Hidden  int `display:"-"`
		y       celsius
	}
	x, y := []int{0, 1, 2}, []float64{5, 9, 7}
	five, nine, seven := 5, 9, 7
	for name, chart := range map[string]func(...any) Chart{"Line": Line, "Scatter": Scatter, "Bar": Bar} {
		want := chart(x, y, XLabel("x"), YLabel("y")).String()
		for _, data := range [][]any{
			{y}, {&y}, {[3]uint8{5, 9, 7}}, {[]any{5, 9.0, celsius(7)}}, {[]*int{&five, &nine, &seven}}, {y, nil},
			{mat.NewVecDense(3, y)}, {*mat.NewDense(1, 3, y)}, {x, mat.NewDense(3, 1, y)},
			{map[int]int64{2: 7, 0: 5, 1: 9}}, {[]pair{{2, 7}, {0, 5}, {1, 9}}}, {[][2]float64{{0, 5}, {1, 9}, {2, 7}}},
			{[]row{{x: 0, y: 5}, {x: 1, y: 9}, {x: 2, y: 7}}}, {[]*row{{x: 0, y: 5}, {x: 1, y: 9}, {x: 2, y: 7}}},
			{x, map[string][]float64{"y": y}}, {map[string][]pair{"y": {{0, 5}, {1, 9}, {2, 7}}}},
		} {
			if got := chart(append(data, XLabel("x"), YLabel("y"))...); got.err != nil || got.String() != want {
				t.Errorf("%s of %T is\n%s\nwant\n%s", name, data[len(data)-1], got, want)
			}
		}
	}
}

func TestOneLineErrors(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	three := []int{1, 2, 3}
	for want, charts := range map[string][]Chart{
		"x has 3 values, but y has 2":    {Line(three, []int{1, 2}), Scatter(three, []int{1, 2}), Bar([]string{"a", "b", "c"}, []int{1, 2})},
		"a has 3 values, but b has 1":    {Bar(map[string][]int{"a": three, "b": {1}})},
		"must be numbers":                {Line([]string{"a"}), Histogram([]string{"a"}), Line(map[int]string{1: "a"})},
		`write display.Title("Loss")`:    {Line(three, "Loss"), HeatMap("Loss"), Histogram(three, "Loss")},
		"the RDD is unset":               {Histogram(engine.RDD[int]{})},
		"has more than 1,000,000 rows":   {Line(pairs(newContext(t), mostRDDRows+1, 2))},
		"takes no display.XLabel":        {LossCurve("Loss", []float64{1}).XLabel("x")},
		"a value of type":                {Line(3), Bar((*mat.Dense)(nil)), HeatMap(func() {})},
		"row 1 has 1 value, but row 0":   {Line([][]int{{1, 2}, {3}}), HeatMap([][]int{{1, 2}, {3}})},
		"row 1 is of type string":        {Line([]any{1, "a"})},
		"row 1 is nil":                   {Line([]*pair{{}, nil})},
		"a chart tells apart":            {Line(mat.NewDense(2, 9, nil)), Line(mat.NewDense(2, 500, nil)), Line([][]int{make([]int, 99)})},
		"nested too deeply":              {Line(loop)},
		"their own x":                    {Line(three, map[int]int{1: 1, 2: 2, 3: 3})},
		"mix numbers":                    {Line(map[int]int{1: 1}, map[string]int{"a": 1})},
		"from 1 to 1000":                 {Histogram(three, Bins(0)), Histogram(three, Bins(1e9))},
		"only Histogram takes Bins":      {Bar(three, Bins(2)), Bar(three).Bins(2)},
		"one more edge":                  {Histogram(three, three)},
		"rising order":                   {Histogram([]int{2, 1}, []int{1}), Histogram([]float64{nan, 1}, []int{1})},
		"there are 3 names for 1 row":    {HeatMap(three, three, [][]int{three})},
		"slice of rows of numbers":       {HeatMap(three), HeatMap([][]string{{"a"}}), HeatMap(map[int]int{})},
		"more than 100,000,000 cells":    {HeatMap(mat.NewDiagDense(100_000, nil))},
		"display.Line: the job had died": {Line([]int(nil), errors.New("the job had died"))},
	} {
		for i, chart := range charts {
			if chart.err == nil || !strings.Contains(chart.String(), want) {
				t.Errorf("chart %d is %q, want an error with %q", i, chart, want)
			}
		}
	}
}

func TestOneLineNothingToShow(t *testing.T) {
	for i, c := range []Chart{
		Line(), Line(nil), Line([]int{}, []int{}), Scatter([]pair(nil)), Bar(map[string]int{}), Histogram([]float64{}),
		Histogram([]float64{}, []int{}), HeatMap([][]int{}), HeatMap([][]int{{}}), HeatMap(mat.Dense{}), Line(mat.Dense{}),
		Line([]float64{nan}), Bar([]float64{inf}), Histogram([]float64{-inf}), HeatMap([][]float64{{nan}}),
	} {
		if c.err != nil || !strings.Contains(c.String(), "no values to show") {
			t.Errorf("chart %d is %q", i, c)
		}
	}
}

// drawable checks a chart without the cost of a PNG.
func drawable(t *testing.T, c Chart) {
	t.Helper()
	if c.err != nil {
		t.Fatal(c.err)
	}
	svg, err := c.figure.SVG()
	if err != nil || len(svg) > 1<<20 {
		t.Fatalf("an SVG of %d bytes: %v", len(svg), err)
	}
	for line := range bytes.Lines(svg) {
		markup, _, _ := bytes.Cut(line, []byte(">"))
		if !bytes.Contains(markup, []byte("base64")) && (bytes.Contains(markup, []byte("NaN")) || bytes.Contains(markup, []byte("Inf"))) {
			t.Fatalf("%s\nin the picture of\n%s", markup, c)
		}
	}
	if lines := strings.Split(c.String(), "\n"); widest(lines) > terminalWidth || len(lines) > 50 {
		t.Errorf("too large:\n%s", c)
	}
}

func TestAwkwardNumbers(t *testing.T) {
	pool := []float64{0, 1, -1, 0.1, 1e9, 1e9 + 0.001, 1e15, 1e15 + 1, 1e300, math.MaxFloat64, -math.MaxFloat64, 5e-324, 1e-300, 1 + 2e-16, 1 + 1e-13, nan, inf}
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 150 {
		n := 1 + r.IntN(3)
		x, y := make([]float64, n), make([]float64, n)
		for i := range n {
			x[i], y[i] = pool[r.IntN(len(pool))], pool[r.IntN(len(pool))]
		}
		for _, c := range []Chart{Line(x, y), Scatter(x, y), Bar(x, y), Bar([]string{"a", "b", "c"}[:n], y), Histogram(y), Histogram(y, Bins(60))} {
			drawable(t, c)
		}
		if c := HeatMap([][]float64{x, y}); trial < 8 || c.err != nil {
			drawable(t, c)
		}
	}
}

func TestHistogramCountsEachValueOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		values, scale, offset := make([]float64, 1+r.IntN(200)), math.Pow10(r.IntN(9)-4), float64(r.IntN(3)-1)*1000
		for i := range values {
			values[i] = offset + math.Round(r.NormFloat64()*10)*scale
		}
		question := &request{sheets: []sheet{{columns: []column{{unit: numbers, values: values}}}}}
		if bins := Bins(r.IntN(30) - 15); bins > 0 {
			question.bins = &bins
		}
		h, err := question.countValues()
		counts := h.counts[0].y.values
		if err != nil || floats.Sum(counts) != float64(len(values)) || len(counts) > mostBars {
			t.Fatalf("%v in %v, of %d values: %v", counts, h.edges, len(values), err)
		}
		for j, got := range counts {
			inside := slices.DeleteFunc(slices.Clone(values), func(v float64) bool {
				return v < h.edges[j] || v > h.edges[j+1] || v == h.edges[j+1] && j < len(counts)-1
			})
			if int(got) != len(inside) {
				t.Fatalf("bin %d of %v has %v, want %d", j, h.edges, got, len(inside))
			}
		}
	}
}

func TestOneLineTextStaysText(t *testing.T) {
	const name, want = "<b>&\x1b\n", `<b>&\x1b\n`
	shows(t, Line(map[string][]int{name: {1, 2}, "other": {3}}), want)
	shows(t, Bar(map[string]int{name: 1}), want)
	shows(t, HeatMap([]string{name}, []int{7}, [][]int{{1}}), want)
	shows(t, Scatter([]int{1}, Title("t"+name), XLabel("x"+name), YLabel("y"+name)), "t"+want, "x"+want, "y"+want)
	long := strings.Repeat("é", 1e4)
	drawable(t, Bar([]string{long}, []int{1}, Title(long)))
	drawable(t, Line([]string{long, long + "2"}, []int{1, 2}, XLabel(long), YLabel(long)))
}

func TestTimeAxes(t *testing.T) {
	start := time.Date(2024, 2, 27, 9, 0, 0, 0, time.FixedZone("", 5*3600))
	for span, want := range map[time.Duration]string{
		0: "09:00:00", 40 * time.Second: "09:00:30", 5 * time.Hour: "Feb 27 12:00", 100 * time.Hour: "2024-02-29",
		9000 * time.Hour: "2024-07", 200 * 9000 * time.Hour: "2100",
	} {
		if c := Line([]time.Time{start, start.Add(span)}, []time.Duration{0, time.Second}); !strings.Contains(c.String(), want) || !strings.Contains(c.String(), "1s") {
			t.Errorf("no %q in\n%s", want, c)
		}
	}
}

func manyPoints(n int) (x, y []float64) {
	r := rand.New(rand.NewPCG(5, 6))
	for range n {
		x, y = append(x, r.NormFloat64()), append(y, r.NormFloat64())
	}
	return x, y
}

func TestAMillionPoints(t *testing.T) {
	x, y := manyPoints(1_000_000)
	y[765_432] = 100
	for _, c := range []Chart{Line(y), Scatter(x, y), Line(x, y), Bar(y)} {
		drawable(t, c)
		if top, _, _ := strings.Cut(c.String(), "\n"); !strings.ContainsFunc(top, func(r rune) bool { return r > 0x2800 && r <= 0x28ff }) {
			t.Errorf("the one high point is lost:\n%s", c)
		}
	}
	shows(t, Line(y), "1,000,000")
	drawable(t, Histogram(y))
	drawable(t, HeatMap(mat.NewDense(1000, 1000, y)))
}

func TestChartKeepsItsOwnCopy(t *testing.T) {
	y := []float64{1, 2, 3}
	charts := []Chart{Line(y), Bar(y), HeatMap([][]float64{y})}
	for _, c := range charts {
		y[0] = 1
		before, _ := c.figure.SVG()
		y[0] = 3
		if after, _ := c.figure.SVG(); !bytes.Equal(before, after) {
			t.Errorf("it changed with its data:\n%s", c)
		}
	}
}

func BenchmarkAMillionPoints(b *testing.B) {
	x, y := manyPoints(1_000_000)
	for name, chart := range map[string]func() Chart{
		"Line": func() Chart { return Line(y) }, "Scatter": func() Chart { return Scatter(x, y) }, "Bar": func() Chart { return Bar(y) },
		"Histogram": func() Chart { return Histogram(y) }, "HeatMap": func() Chart { return HeatMap(mat.NewDense(1000, 1000, y)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				render.Value(chart())
			}
		})
	}
}
