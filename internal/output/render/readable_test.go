package render

import (
	"bytes"
	"image"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"
	"gonum.org/v1/plot"

	"github.com/sluice/sluice/internal/output/mime"
)

type (
	optional[T any] = struct {
		Value   T
		Present bool
	}
	pair[K, V any] = struct {
		Key   K
		Value V
	}
	joined[V, W any] = struct {
		Left  V
		Right W
	}
)

func some[T any](v T) optional[T] { return optional[T]{v, true} }

func TestReadableTables(t *testing.T) {
	type sale struct {
		Day    time.Time
		Amount float64
		Share  optional[float32]
	}
	type product struct {
		Key  string
		Tags []string
	}
	type node struct {
		At   *point
		Next *node
	}
	type described struct {
		Least  any
		Median float64 `heading:"50%"`
		Shape  []int64 `display:"histogram"`
	}
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	type sides = joined[point, optional[product]]
	for name, c := range map[string]struct {
		v    any
		want string
	}{
		"numbers, dates and missing values": {[]sale{{day, 2.5e6, some[float32](0.7)}, {Day: day, Amount: 19.99}}, `
Day             Amount  Share
──────────  ──────────  ─────
2024-02-29  2500000.00    0.7
2024-02-29       19.99      —
2 rows`},
		"an outer join": {[]pair[int, sides]{{1, sides{point{1, 2}, some(product{"p", []string{"a b", "c"}})}}, {Key: 2}}, `
Key  Left.x  Left.y  Right.Key  Right.Tags
───  ──────  ──────  ─────────  ──────────
  1       1       2  p          [a b, c]
  2       0       0  —          —
2 rows`},
		"names that clash": {map[int]product{1: {Key: "p"}}, `
Key  Value.Key  Tags
───  ─────────  ────
  1  p          []
1 row`},
		"pointers": {[]node{{&point{1, 2}, &node{}}, {}}, `
At.x  At.y  Next
────  ────  ─────────────────────
   1     2  {At:<nil> Next:<nil>}
   —     —  —
2 rows`},
		"keys in order": {map[optional[time.Time]]int{{}: 3, some(day.Add(time.Second)): 2, some(day.Add(time.Second / 2)): 1}, `
Key                      Value
───────────────────────  ─────
2024-02-29 00:00:00.500      1
2024-02-29 00:00:01.000      2
—                            3
3 rows`},
		"tags": {[]described{{day, 1, []int64{100, 0, 1, 50}}, {2.5e6, 2, nil}}, `
Least       50%  Shape
──────────  ───  ─────
2024-02-29    1  █ ▁▄
2500000       2
2 rows`},
		"strings":          {[]string{"a b", "", "c\n"}, "\na b\n\"\"\nc\\n\n3 rows"},
		"optional numbers": {[]optional[float64]{some(10.0), {}, some(0.5)}, "\n10.0\n   —\n 0.5\n3 rows"},
		"one optional":     {optional[int]{}, "\n—"},
		"in a struct":      {struct{ A, B optional[int] }{A: some(1)}, "\n{A:1 B:—}"},
	} {
		b := Value(c.v)
		if got := "\n" + text(b); got != c.want {
			t.Errorf("%s: got%s\nwant%s", name, got, c.want)
		}
		if markup := b.Data[mime.HTML]; bytes.Contains(markup, []byte("Present")) || markup != nil && len(textNodes(t, markup)) == 0 {
			t.Errorf("%s: the HTML is %s", name, markup)
		}
	}
}

func TestTablesFitAndLoseNoFigure(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var fields []reflect.StructField
		for j := range 1 + r.IntN(20) {
			fields = append(fields, reflect.StructField{Name: string(rune('A'+j)) + "col", Type: anyType})
		}
		rows := reflect.MakeSlice(reflect.SliceOf(reflect.StructOf(fields)), 1, 1)
		var figures []string
		for j, f := range fields {
			cell := reflect.ValueOf(strings.Repeat("é世", r.IntN(40)))
			if r.IntN(2) == 0 {
				cell = reflect.ValueOf(r.Int64())
				figures = append(figures, Cell(cell))
			}
			rows.Index(0).Field(j).Set(cell)
			figures = append(figures, f.Name)
		}
		width := 24 + r.IntN(150)
		b, _ := Values(rows.Interface(), true)
		got := b.Text(width)
		for line := range strings.Lines(got) {
			if uniseg.StringWidth(line) > width {
				t.Fatalf("wider than %d:\n%s", width, got)
			}
		}
		for _, want := range figures {
			if !strings.Contains(got, want) {
				t.Fatalf("%s is lost at %d:\n%s", want, width, got)
			}
		}
		if b.Text(10_000) != text(b) {
			t.Fatalf("a wide terminal changes it to\n%s", b.Text(10_000))
		}
	}
}

// With or without a font for it, a label leaves ink that tells it from another.
func TestLabelsInAnyScript(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var drawn []image.Image
	for _, title := range []string{" ", "東京", "大阪", "مصر", "قطر", "भारत"} {
		p := plot.New()
		p.HideAxes()
		p.Title.Text = title
		f := plotFigure(p)
		f.Width, f.Height = 120, 60
		img := decodePNG(t, Value(f))
		for _, other := range drawn {
			if reflect.DeepEqual(img, other) {
				t.Errorf("%s looks like an earlier title", title)
			}
		}
		drawn = append(drawn, img)
	}
}

func TestAPictureIsAlsoAPDF(t *testing.T) {
	b := Value(plot.New())
	if pdf := b.Data[mime.PDF]; !bytes.Contains(pdf, []byte("/MediaBox [0 0 480.00 300.00]")) || !bytes.Equal(pdf, Value(plot.New()).Data[mime.PDF]) {
		t.Errorf("the PDF is %.300q, or differs from one run to the next", pdf)
	}
}
