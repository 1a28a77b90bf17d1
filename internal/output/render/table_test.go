package render

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/internal/output/mime"
)

func TestTables(t *testing.T) {
	type cached struct {
		name  string
		level level
		size  int64 `display:"bytes"`
		Skip  bool  `display:"-"`
		took  time.Duration
	}
	type labelled struct {
		point
		Score *float64
	}
	half := 0.5
	var product mat.Dense
	product.Scale(1.0/3, mat.NewDense(2, 2, []float64{1, 30, -3, 0}))
	for name, c := range map[string]struct {
		v    any
		want string
	}{
		"tags, methods and wide characters": {[]cached{{"世界", 1, 1_234_567, true, time.Second}, {"a\n\x1b\xff", 0, 12, false, time.Minute}}, `
name         level     size  took
───────────  ──────  ──────  ────
世界         memory  1.2 MB    1s
a\n\x1b\xff  off       12 B  1m0s
2 rows`},
		"empty": {[]point(nil), `
x  y
─  ─
0 rows (empty)`},
		"array of pointers": {[2]*point{{1, 20}}, `
x   y
─  ──
1  20
—   —
2 rows`},
		"embedded and optional": {&[]labelled{{point{1, 2}, &half}}, `
x  y  Score
─  ─  ─────
1  2    0.5
1 row`},
		"map": {map[float64]string{10: "ten", 9: "nine", math.NaN(): "none"}, `
Key  Value
───  ─────
NaN  none
  9  nine
 10  ten
3 rows`},
		"map of structs": {map[any]point{"b": {1, 2}, 1: {3, 4}, nil: {}}, `
Key  x  y
───  ─  ─
—    0  0
1    3  4
b    1  2
3 rows`},
		"set": {map[string]struct{}{"a": {}}, `
Key
───
a
1 row`},
		"matrix by value": {product, `
           [0]  [1]
───  ─────────  ───
[0]   0.333333   10
[1]  -1.000000    0
2×2 matrix`},
		"complex matrix": {mat.NewCDense(1, 1, []complex128{1 + 2i}), `
        [0]
───  ──────
[0]  (1+2i)
1×1 matrix`},
		"empty matrix": {&mat.Dense{}, "\n0×0 matrix (empty)"},
	} {
		b := Value(c.v)
		if got := "\n" + text(b); got != c.want {
			t.Errorf("%s: got%s\nwant%s", name, got, c.want)
		}
		summary := c.want[strings.LastIndex(c.want, "\n")+1:]
		if !slices.Contains(textNodes(t, b.Data[mime.HTML]), summary) {
			t.Errorf("%s: the HTML lacks %q", name, summary)
		}
	}
}

func TestLoneStruct(t *testing.T) {
	type score struct {
		Name string
		Size int64 `display:"bytes"`
	}
	for _, v := range []any{score{markup, 2000}, &score{markup, 2000}} {
		b := Value(v)
		cells := slices.DeleteFunc(textNodes(t, b.Data[mime.HTML]), func(node string) bool { return node == "\n" })
		if !slices.Equal(cells, []string{"Name", markup, "Size", "2.0 kB"}) || text(b) != Plain(v) {
			t.Errorf("a %T shows as %q and %q", v, cells, text(b))
		}
	}
	several, _ := Values(score{}, true)
	for _, b := range []mime.Bundle{
		Value(score{Name: strings.Repeat("x", 2*maxCellBytes)}), Value((*score)(nil)), Value(time.Time{}), several,
	} {
		if isRich(b) {
			t.Errorf("%s has more than its text", text(b))
		}
	}
}

func TestRowLimit(t *testing.T) {
	for n, summary := range map[int]string{120: "120 rows", 200: "200 rows", 201: "201 rows, cut short to the first 200"} {
		b := Value(make([]point, n))
		if rows := strings.Count(string(b.Data[mime.HTML]), "<tr>") - 1; rows != min(n, 200) || !strings.HasSuffix(text(b), "\n"+summary) {
			t.Errorf("%d rows: shows %d in\n%s", n, rows, text(b))
		}
	}
}

func TestLongMapShowsItsSmallestKeys(t *testing.T) {
	m := map[int]bool{}
	for i := range 5000 {
		m[i] = true
	}
	if got := Text(m); !strings.HasSuffix(got, "\n199  true\n5000 rows, cut short to the first 200") {
		t.Errorf("got\n%s", got)
	}
}

func TestLargeMatrixShowsItsCorners(t *testing.T) {
	m := mat.NewDense(100, 50, nil)
	m.Set(99, 49, 7)
	lines := strings.Split(Text(m), "\n")
	last := strings.Join(strings.Fields(lines[len(lines)-2]), " ")
	if len(lines) != 44 || last != "[99] 0 0 0 0 0 0 … 0 0 0 0 0 7" || lines[43] != "100×50 matrix, cut short" {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
}

func TestMarkupInDataStaysText(t *testing.T) {
	b, _ := Values(map[string]string{markup: markup}, markup)
	found := 0
	for _, node := range textNodes(t, b.Data[mime.HTML]) {
		if node == markup {
			found++
		}
	}
	if found != 3 {
		t.Errorf("found the text %d times, want 3, in %s", found, b.Data[mime.HTML])
	}
}
