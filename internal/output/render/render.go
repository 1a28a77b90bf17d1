// Package render turns any Go value into the forms that a front end can show. No value makes it panic, and its work
// is bounded whatever the value's size.
package render

import (
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/numeral"
)

// maxStandIns bounds a chain of DisplayAs methods, which could be a loop.
const maxStandIns = 16

// Value returns v in every form that suits it. A picture that cannot be drawn says so in its text.
func Value(v any) mime.Bundle {
	b, _ := Values(v)
	return b
}

// Text returns the text form of v, without the cost of drawing it.
func Text(v any) string { return TextWithin(v, 0) }

// TextWithin is [Text] for a terminal of some width, or of any if that is 0.
func TextWithin(v any, width int) string { return renderer{failure: new(error)}.value(v).Text(width) }

// Plain returns v as fmt would print it, but within limits.
func Plain(v any) string { return plain(v) }

// Cell returns v as a cell of a table shows it.
func Cell(v reflect.Value) string {
	if !Bare(v).IsValid() {
		return numeral.Missing
	}
	return newTableBuilder(0).cell(v, "")
}

// Values returns the results of one call as one bundle: on one line if they are all short text, and otherwise one
// below the other. The error is that of a picture which cannot be drawn.
func Values(vs ...any) (_ mime.Bundle, err error) {
	r := renderer{pictures: true, alone: len(vs) == 1, failure: &err}
	if r.alone {
		b := r.value(vs[0])
		return b, err
	}
	bundles := make([]mime.Bundle, len(vs))
	separator := " "
	for i, v := range vs {
		bundles[i] = r.value(v)
		if isRich(bundles[i]) || strings.Contains(bundles[i].Text(0), "\n") {
			separator = "\n"
		}
	}
	text := func(width int) string {
		texts := make([]string, len(bundles))
		for i, b := range bundles {
			texts[i] = b.Text(width)
		}
		return strings.Join(texts, separator)
	}
	joined := mime.Plain(text(0))
	joined.Fit = text
	if slices.ContainsFunc(bundles, isRich) {
		for _, b := range bundles {
			joined.Data[mime.HTML] = append(joined.Data[mime.HTML], "<div>"+asHTML(b)+"</div>\n"...)
		}
	}
	return joined, err
}

func isRich(b mime.Bundle) bool { return len(b.Data) > 1 }

// asHTML returns the best form of b that can stand inside an HTML document.
func asHTML(b mime.Bundle) string {
	if markup, ok := b.Data[mime.HTML]; ok {
		return string(markup)
	}
	text := html.EscapeString(string(b.Data[mime.Text]))
	for _, kind := range []string{mime.SVG, mime.PNG} {
		if data, ok := b.Data[kind]; ok && (kind == mime.PNG || b.Data[mime.PNG] == nil || mime.StandsAlone(string(data))) {
			width := ""
			if b.Width > 0 {
				width = fmt.Sprintf(` width="%d"`, b.Width)
			}
			return fmt.Sprintf(`<img src="data:%s;base64,%s" alt="%s"%s>`, kind, base64.StdEncoding.EncodeToString(data), text, width)
		}
	}
	return "<pre>" + text + "</pre>"
}

type renderer struct {
	pictures bool   // whether to draw figures and encode images
	alone    bool   // whether the value has the output to itself
	standIns int    // how many DisplayAs methods led here
	failure  *error // why a picture could not be drawn
}

func (r renderer) value(v any) (b mime.Bundle) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			text := plain(v)
			if !isNilPointer(reflect.ValueOf(v)) {
				text += fmt.Sprintf("\n(displaying this %T panicked: %s)", v, plain(cause))
			}
			b = mime.Plain(text)
		}
	}()
	return withPDF(withOwnForms(r.builtIn(v), v))
}

// builtIn returns the forms that v has before its own Display methods add to them.
func (r renderer) builtIn(v any) mime.Bundle {
	if own, ok := v.(interface{ DisplayAs() any }); ok {
		if r.standIns++; r.standIns > maxStandIns {
			return mime.Plain(plain(v) + "\n(cut short: DisplayAs never reaches a value to show)")
		}
		return r.value(own.DisplayAs())
	}
	if _, ok := v.(interface{ DisplayText() string }); ok {
		// A built-in table would outrank the text that the type asked for.
		return mime.Plain("")
	}
	if d, ok := lineage.Behind(v); ok {
		return dataset(d)
	}
	switch v := withPointerMethods(v).(type) {
	case digest:
		return digestTable(v).bundle()
	case Figure:
		return r.figure(v)
	case *plot.Plot:
		return r.figure(plotFigure(v))
	case []*plot.Plot:
		return r.figure(tiledFigure(slices.Collect(slices.Chunk(v, 2))))
	case [][]*plot.Plot:
		return r.figure(tiledFigure(v))
	case plot.Plotter:
		p := plot.New()
		p.Add(v)
		return r.figure(plotFigure(p))
	case [][]float64:
		if len(v) > 0 && len(v[0]) > 0 && !slices.ContainsFunc(v, func(row []float64) bool { return len(row) != len(v[0]) }) {
			return realMatrix(rows(v)).bundle()
		}
	case image.Image:
		return r.image(v)
	case mat.Matrix:
		return realMatrix(v).bundle()
	case mat.CMatrix:
		return complexMatrix(v).bundle()
	}
	if t, ok := tabulate(reflect.ValueOf(v)); ok {
		return t.bundle()
	}
	b := mime.Plain(plain(v))
	if r.alone {
		if markup, ok := recordHTML(reflect.ValueOf(v)); ok {
			b.Data[mime.HTML] = []byte(markup)
		}
	}
	return b
}

// withPointerMethods returns a pointer to a copy of v if v is a struct, since `var m mat.Dense` is the usual way to
// declare a result and only *mat.Dense is a matrix. It returns nil for a struct that formats itself.
func withPointerMethods(v any) any {
	rv := reflect.ValueOf(v)
	if _, ok := v.(Figure); ok || rv.Kind() != reflect.Struct {
		return v
	}
	switch v.(type) {
	case fmt.Stringer, error: // image.Rectangle is also an image, but is wanted as text
		return nil
	}
	return addressable(rv).Addr().Interface()
}

// withOwnForms adds to b the forms that v supplies through its methods.
func withOwnForms(b mime.Bundle, v any) mime.Bundle {
	own := map[string][]byte{}
	if v, ok := v.(interface{ DisplayHTML() string }); ok {
		own[mime.HTML] = []byte(v.DisplayHTML())
	}
	if v, ok := v.(interface{ DisplayMarkdown() string }); ok {
		own[mime.Markdown] = []byte(v.DisplayMarkdown())
	}
	if v, ok := v.(interface{ DisplaySVG() string }); ok {
		own[mime.SVG] = []byte(v.DisplaySVG())
	}
	if v, ok := v.(interface{ DisplayPNG() []byte }); ok {
		own[mime.PNG] = v.DisplayPNG()
	}
	if len(own) > 0 {
		// Front ends show the richest form, so a built-in one would hide these.
		b.Data, b.Width, b.Height = map[string][]byte{mime.Text: b.Data[mime.Text]}, 0, 0
	}
	if v, ok := v.(interface{ DisplayText() string }); ok {
		own[mime.Text], b.Fit = []byte(v.DisplayText()), nil
	}
	for kind, data := range own {
		if len(data) > 0 || kind == mime.Text {
			b.Data[kind] = data
		}
	}
	return b
}
