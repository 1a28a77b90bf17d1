package display

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
)

func some[T any](v T) engine.Optional[T] { return engine.Optional[T]{Value: v, Present: true} }

func shuffled[K comparable, V any](r *rand.Rand, m map[K]V) (list []engine.Pair[K, V]) {
	for k, v := range m {
		list = append(list, engine.Pair[K, V]{Key: k, Value: v})
	}
	r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func zipped[K, V any](keys []K, values ...V) (list []engine.Pair[K, V]) {
	for i, k := range keys {
		list = append(list, engine.Pair[K, V]{Key: k, Value: values[i]})
	}
	return list
}

func same(t *testing.T, got, want Chart) {
	t.Helper()
	if got.err != nil || want.err != nil || got.String() != want.String() {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// barsOf returns the label and the figure of each bar, and the lines around them.
func barsOf(c Chart) string {
	var lines []string
	for line := range strings.Lines(c.String()) {
		lines = append(lines, strings.Join(strings.Fields(strings.TrimRight(line, "█▏▎▍▌▋▊▉\n")), " "))
	}
	return strings.Join(lines, "|")
}

func TestPairsChartAsTheirMapDoes(t *testing.T) {
	type span struct{ Low, High float64 }
	r := rand.New(rand.NewPCG(7, 8))
	spans := map[int]span{3: {1, 9}, 1: {2, 5}, 20: {4, 6}, 7: {0, 8}}
	lists := map[string][]float64{"b": {1, 5}, "a": {2, 3}, "c": {9, 4}}
	months := map[time.Month]int{1: 4, 2: 9, 4: 1, 12: 6}
	for range 10 {
		for _, chart := range []func(...any) Chart{Line, Scatter, Bar, Histogram} {
			same(t, chart(shuffled(r, spans)), chart(spans))
			same(t, chart(shuffled(r, lists)), chart(lists))
			same(t, chart(shuffled(r, months)), chart(months))
		}
		same(t, Line(shuffled(r, spans)), Line([]int{1, 3, 7, 20}, map[string][]int{"Low": {2, 1, 0, 4}}, map[string][]int{"High": {5, 9, 8, 6}}))
		same(t, Line(shuffled(r, map[string]int{"10": 1, "9": 2, "100": 3})), Line([]string{"9", "10", "100"}, []int{2, 1, 3}))
		same(t, Line(shuffled(r, map[string]int{"b": 1, "a": 2, "c": 3})), Line([]string{"a", "b", "c"}, []int{2, 1, 3}))
	}
	for _, c := range []Chart{Bar(zipped([]int{1}, "text")), Line(zipped([]int{1}, struct{ Name string }{})), Scatter(zipped([]int{1}, func() {}))} {
		if c.err == nil {
			t.Errorf("pairs with no numbers are drawn as\n%s", c)
		}
	}
}

type cents int

func (c cents) String() string { return "$" + figureText(float64(c)/100, numbers) }

func TestBars(t *testing.T) {
	type place struct {
		City string
		Year int
	}
	type tagged struct {
		Tags []string
		A    cents
	}
	type missing = engine.Optional[int]
	day, words := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), []string{"c", "a", "d", "b"}
	for want, c := range map[string]Chart{
		"a 9|b 5|c 2|d 1": Bar(zipped(words, 2, 9, 1, 5)),
		"c 1|a 2|d 2|b 5": Bar(zipped(words, 1, 2, 2, 5)),
		"a 2|c 2|b 1|d 1": Bar(zipped(words, 2, 2, 1, 1)),
		"Mean|a 2|c —|(left out as missing: 1 bar)": Bar(map[string]engine.Summary{"a": {Count: 1, Mean: 2}, "c": {}}),
		"a 1|b 1|c 1|d 1":                          Bar(zipped(words, 1, 1, 1, 1)),
		"a 2|b 9|c 1":                              Bar(zipped([]string{"a", "b", "c"}, 2, 9, 1)),
		"Monday 1|Friday 3":                        Bar(zipped([]time.Weekday{5, 1}, 3, 1)),
		"Jan 1|Feb 3|Apr 2":                        Bar(map[string]int{"Apr": 2, "Jan": 1, "Feb": 3}),
		"Mean|c 2|a 9|d 1":                         Bar(zipped(words[:3], engine.Summary{Count: 9, Mean: 2}, engine.Summary{Count: 5, Mean: 9}, engine.Summary{Count: 1, Mean: 1})),
		"a Left 1|a Right 2":                       Bar(zipped([]string{"a"}, engine.Joined[int, missing]{Left: 1, Right: some(2)})),
		"Oslo, 2024 3":                             Bar(map[place]int{{"Oslo", 2024}: 3}),
		"A by Tags|[x, y] 250":                     Bar([]tagged{{[]string{"x", "y"}, 250}}),
		"a 3|b —|(left out as missing: 1 bar)":     Bar(map[string]missing{"a": some(3), "b": {}}),
		"(missing) 2|a 1":                          Bar(map[engine.Optional[string]]int{some("a"): 1, {}: 2}),
		"9007199254740992 1|9007199254740993 2":    Bar(map[int64]int{1 << 53: 1, 1<<53 + 1: 2}),
		"a 1,234,567.89|b 0.7":                     Bar([]string{"a", "b"}, []any{1234567.89, float32(0.7)}),
		"2024-03-01 00:00:00.9 1|2024-03-02 2":     Bar(map[time.Time]int{day.Add(900 * time.Millisecond): 1, day.AddDate(0, 0, 1): 2}),
		"count|5 2|(left out as missing: 1 value)": Histogram([]missing{some(5), {}, some(5)}),
		"count|0.6 to 0.7 1|0.7 to 0.8 2":          Histogram([]float32{0.6, 0.7, 0.8}, Bins(2)),
	} {
		if got := barsOf(c); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMissingValuesLeaveGaps(t *testing.T) {
	type reading struct {
		Day  int
		Heat engine.Optional[float64]
	}
	want := strings.Replace(Line([]float64{5, nan, 7}, XLabel("Day"), YLabel("Heat")).String(), "for NaN or Inf", "as missing", 1)
	for _, data := range []any{
		[]reading{{0, some(5.0)}, {Day: 1}, {2, some(7.0)}}, []*reading{{0, some(5.0)}, nil, {2, some(7.0)}},
		[]engine.Optional[int]{some(5), {}, some(7)}, []*int{new(5), nil, new(7)},
	} {
		if got := Line(data).XLabel("Day").YLabel("Heat").String(); got != want {
			t.Errorf("a %T is\n%s\nwant\n%s", data, got, want)
		}
	}
	shows(t, HeatMap([][]engine.Optional[int]{{some(1), {}}}), "as missing: 1 cell")
}

func TestValuesOnEdgesFallAsTheyAreWritten(t *testing.T) {
	var singles []float32
	var doubles []float64
	for i := -3; i <= 9; i++ {
		singles, doubles = append(singles, float32(i)/10), append(doubles, float64(i)/10)
	}
	want := append(slices.Repeat([]int64{1}, 11), 2)
	edges := doubles
	same(t, Histogram(singles), Histogram(doubles))
	same(t, Histogram(singles, Bins(12)), Histogram(edges, want))
	same(t, Histogram(doubles, Bins(12)), Histogram(edges, want))
	r := engine.Parallelize(newContext(t), singles)
	if got, err := engine.HistogramEdges(r, edges); err != nil || !slices.Equal(got, want) {
		t.Errorf("HistogramEdges counts %v, %v", got, err)
	}
	if _, got, err := engine.Histogram(r.Filter(func(v float32) bool { return v > 0 }), 8); err != nil || !slices.Equal(got, want[4:]) {
		t.Errorf("Histogram counts %v, %v", got, err)
	}
}

func TestLinesDoNotDoubleBack(t *testing.T) {
	type key struct {
		City string
		Day  int
	}
	type byDay struct {
		Day  int
		City string
		Heat int
	}
	type byCity struct {
		key
		Heat int
	}
	want := Line(map[string]map[int]int{"Oslo": {1: 3, 2: 4}, "Rome": {1: 9, 2: 7}}, XLabel("Day"), YLabel("Heat"))
	for _, data := range []any{
		[]byDay{{2, "Rome", 7}, {1, "Oslo", 3}, {1, "Rome", 9}, {2, "Oslo", 4}},
		[]byCity{{key{"Rome", 2}, 7}, {key{"Oslo", 1}, 3}, {key{"Rome", 1}, 9}, {key{"Oslo", 2}, 4}},
		map[key]int{{"Rome", 2}: 7, {"Oslo", 1}: 3, {"Rome", 1}: 9, {"Oslo", 2}: 4},
	} {
		same(t, Line(data, YLabel("Heat")), want)
	}

	for want, data := range map[string]any{
		"January February March April": map[string]map[time.Month]int{"a": {2: 1, 4: 2}, "b": {1: 1, 3: 2, 4: 5}},
		"p q r":                        map[string]map[string]int{"a": {"q": 1, "r": 2}, "b": {"p": 1, "r": 2}},
		"low mid high":                 map[string][]byCity{"a": {{key{"low", 1}, 1}, {key{"high", 1}, 1}}, "b": {{key{"mid", 1}, 1}, {key{"high", 1}, 1}}},
	} {
		r := Line(data).request
		all, err := r.readSeries()
		if err != nil {
			t.Fatal(err)
		}
		f, _ := pointsFrame(r, all)
		if got := strings.Join(f.x.slots.labels, " "); got != want || slices.ContainsFunc(all, func(s series) bool { return !slices.IsSorted(s.x.values) }) {
			t.Errorf("the axis is %s, want %s, for %v", got, want, all)
		}
	}

	// The clocks go back between the first two.
	start, y := time.Date(2024, 10, 27, 2, 30, 0, 0, time.FixedZone("", 7200)), []int{1, 2, 4}
	times := []time.Time{start, start.Add(40 * time.Minute), start.Add(3 * time.Hour)}
	steady, winter := Line(times, y), time.FixedZone("", 3600)
	if got := Line([]time.Time{start, times[1].In(winter), times[2].In(winter)}, y).String(); got != steady.String()+"\n(all times are shown in UTC+02:00)" {
		t.Errorf("got\n%s\nwant\n%s", got, steady)
	}
}

func TestHeatMapNamesEveryColumn(t *testing.T) {
	for _, n := range []int{12, 26, mostNames} {
		labels, cells := make([]string, n), make([][]int, n)
		for i := range n {
			labels[i], cells[i] = "Documentary "+grouped(100+i), make([]int, n)
		}
		c := HeatMap(labels, labels, cells)
		svg, _ := c.figure.SVG()
		for _, label := range labels {
			if strings.Count(string(svg), ">"+label+"<") != 2 || !strings.Contains(c.String(), ": "+label) {
				t.Fatalf("%s is not named in the picture, or in\n%s", label, c)
			}
		}
	}
	type score struct{ Maths, Art int }
	same(t, HeatMap(map[string]score{"Ann": {1, 2}, "Bo": {3, 4}}), HeatMap([]string{"Ann", "Bo"}, []string{"Maths", "Art"}, [][]int{{1, 2}, {3, 4}}))
}

func TestOptionsAfterwards(t *testing.T) {
	y := []float64{1, 2, 2.5, nan}
	plain, want := Histogram(y), Histogram(y, Title("t"), XLabel("x"), YLabel("y"), Bins(3))
	bars, wantBars := Bar([]string{"a", "b", "c", "d"}, y), Bar([]string{"a", "b", "c", "d"}, y, XLabel("x"))
	before := plain.String()
	y[0] = 99
	same(t, plain.Title("old").Title("t").XLabel("x").YLabel("y").Bins(3), want)
	same(t, bars.XLabel("x"), wantBars)
	if plain.String() != before {
		t.Errorf("the first chart became\n%s", plain)
	}
	loss := LossCurve("Loss", y[:3])
	titled := loss.Title("old").Title("Run 2")
	if shows(t, titled, "Run 2", "Loss by iteration"); titled.String() != "Run 2\n"+loss.String() {
		t.Errorf("got\n%s", titled)
	}
	if failed := Line("text"); failed.Title("t").Err() == nil {
		t.Error("a title hides the error")
	}
}

func TestAnRDDChartsAsItsRows(t *testing.T) {
	rows := []pair{{2, 7}, {0, 5}, {1, 9}}
	r := engine.Parallelize(newContext(t), rows, engine.Partitions(2))
	same(t, Bar(r, Title("t")), Bar(rows, Title("t")))
	same(t, Line(&r), Line(rows))
	same(t, Bar(r.Collect()).Title("t"), Bar(rows, Title("t")))
	if c := Bar(r.Filter(func(pair) bool { panic("no good") })); c.err == nil || !strings.Contains(c.String(), "no good") {
		t.Errorf("a failed job gives\n%s", c)
	}
}
