package render

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"maps"
	"math"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/sluice/sluice/internal/output/mime"
)

const markup = `</td><b x="1">&amp;`

func text(b mime.Bundle) string { return string(b.Data[mime.Text]) }

func forms(b mime.Bundle) string { return strings.Join(slices.Sorted(maps.Keys(b.Data)), " ") }

func seeded() *rand.Rand { return rand.New(rand.NewSource(1)) }

// textNodes returns the text in a document, which must be well formed.
func textNodes(t *testing.T, document []byte) []string {
	t.Helper()
	var nodes []string
	for d := xml.NewDecoder(bytes.NewReader(document)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nodes
		}
		if err != nil {
			t.Fatalf("%v in %s", err, document)
		}
		if data, ok := token.(xml.CharData); ok {
			nodes = append(nodes, string(data))
		}
	}
}

func decodePNG(t *testing.T, b mime.Bundle) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(b.Data[mime.PNG]))
	if err != nil {
		t.Fatalf("%v: %s", err, text(b))
	}
	return img
}

type (
	badge    struct{ name string }
	report   []point
	terse    []point
	standIn  struct{ v any }
	loop     struct{}
	broken   struct{ n int }
	pictures struct{}
)

func (b *badge) DisplayHTML() string   { return "<b>" + b.name + "</b>" }
func (report) DisplayMarkdown() string { return "# report" }
func (terse) DisplayText() string      { return "some points" }
func (s standIn) DisplayAs() any       { return s.v }
func (l loop) DisplayAs() any          { return l }
func (broken) DisplayHTML() string     { panic("no markup") }
func (pictures) DisplaySVG() string    { return "<svg/>" }
func (pictures) DisplayPNG() []byte    { return []byte("png") }

func TestOwnDisplays(t *testing.T) {
	for _, c := range []struct {
		v           any
		forms, text string
	}{
		{&badge{"x"}, "text/html text/plain", "&{name:x}"},
		{(*badge)(nil), "text/plain", "<nil>"},
		{report{}, "text/markdown text/plain", "0 rows"},
		{terse{}, "text/plain", "some points"},
		{standIn{[]point{{}}}, "text/html text/plain", "1 row"},
		{loop{}, "text/plain", "cut short"},
		{broken{4}, "text/plain", "{n:4}\n(displaying this render.broken panicked: no markup)"},
		{pictures{}, "image/png image/svg+xml text/plain", "{}"},
		{(*plot.Plot)(nil), "text/plain", "<nil>"},
		{(*mat.Dense)(nil), "text/plain", "<nil>"},
		{image.Rect(0, 0, 2, 3), "text/plain", "(0,0)-(2,3)"},
		{&image.RGBA{}, "text/plain", "0×0 image (empty)"},
	} {
		if b := Value(c.v); forms(b) != c.forms || !strings.Contains(text(b), c.text) {
			t.Errorf("%T: got %q as %s, want %q as %s", c.v, text(b), forms(b), c.text, c.forms)
		}
	}
}

func TestSeveralResults(t *testing.T) {
	if b, _ := Values(1, "a", true); text(b) != "1 a true" || isRich(b) {
		t.Errorf("got %q as %s", text(b), forms(b))
	}
	b, _ := Values(image.NewGray(image.Rect(0, 0, 1, 1)), "gif")
	page := string(b.Data[mime.HTML])
	if text(b) != "1×1 image\ngif" || !strings.Contains(page, `<img src="data:image/png;base64,iVBOR`) || !strings.Contains(page, "<pre>gif</pre>") {
		t.Errorf("got %q and %s", text(b), page)
	}
}

func TestPlot(t *testing.T) {
	p := plot.New()
	p.Title.Text = markup
	p.BackgroundColor = nil
	if got := text(Value(p)); !strings.HasSuffix(got, "(empty)") || !math.IsInf(p.X.Min, 1) {
		t.Errorf("an empty plot shows as %q and is left with X.Min %v", got, p.X.Min)
	}
	line, err := plotter.NewLine(plotter.XYs{{X: 5, Y: 2}, {X: 6, Y: 4}})
	if err != nil {
		t.Fatal(err)
	}
	p.Add(line)
	b := Value(p)
	if !strings.HasSuffix(text(b), ": x from 5 to 6, y from 2 to 4") {
		t.Errorf("text is %q", text(b))
	}
	img := decodePNG(t, b)
	if img.Bounds().Size() != image.Pt(2*b.Width, 2*b.Height) || color.RGBAModel.Convert(img.At(0, 0)) != (color.RGBA{255, 255, 255, 255}) {
		t.Errorf("PNG of %v for %d×%d, with corner %v", img.Bounds(), b.Width, b.Height, img.At(0, 0))
	}
	if !slices.Contains(textNodes(t, b.Data[mime.SVG]), markup) {
		t.Error("the title is not text in the SVG")
	}
}

func TestImages(t *testing.T) {
	small := image.NewGray(image.Rect(5, 5, 8, 7))
	small.SetGray(7, 6, color.Gray{Y: 9})
	if got := decodePNG(t, Value(small)).At(2, 1); got != (color.Gray{Y: 9}) {
		t.Errorf("pixel is %v", got)
	}
	for want, img := range map[image.Point]image.Image{
		{2048, 1}:    image.NewGray(image.Rect(0, 0, 100_000, 2)),
		{2048, 2048}: image.NewUniform(color.Black),
	} {
		if b := Value(img); decodePNG(t, b).Bounds().Size() != want || !strings.Contains(text(b), "shown at") {
			t.Errorf("%T: got %q", img, text(b))
		}
	}
}

func TestMoreFormsOfPlots(t *testing.T) {
	line, err := plotter.NewLine(plotter.XYs{{X: 0, Y: 0}, {X: 1, Y: 2}})
	if err != nil {
		t.Fatal(err)
	}
	p := plot.New()
	p.Title.Text = "a\x1b"
	p.Add(line)
	for _, v := range []any{line, []*plot.Plot{p, nil, p}, [][]*plot.Plot{{p}, {}}} {
		b := Value(v)
		if b.Data[mime.PNG] == nil || !strings.Contains(string(b.Data[mime.Text]), "y from 0 to 2") || strings.Contains(string(b.Data[mime.SVG]), "\x1b") {
			t.Errorf("a %T is shown as %s", v, b.Data[mime.Text])
		}
	}
	p.Y.Scale = plot.LogScale{}
	if got := string(Value(p).Data[mime.Text]); !strings.Contains(got, "(cannot be drawn: ") || len(got) > 200 {
		t.Errorf("zero on a logarithmic axis gives %s", got)
	}
}
