package display

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/output/numeral"
	"github.com/sluice/sluice/internal/output/render"
)

const (
	mostHeatCells = 100_000_000
	// Beyond these, neighbouring cells are averaged.
	heatRows, heatColumns         = 290, 520
	heatTextRows, heatTextColumns = 24, 48

	shades = "·░▒▓█"
)

// HeatMap colours each cell of a gonum matrix or a slice of rows by its value, with row 0 at the top.
//
//	HeatMap(matrix)
//	HeatMap(rowNames, columnNames, matrix)
//	HeatMap(rows)    // structs, or a map or pairs of them: a column for each number, and a row for each name
//
// Values of both signs are blue below zero and red above. Missing values, NaN and infinities are grey. It takes up to 100
// million cells; beyond 290 rows or 520 columns, each patch shows the mean of its cells.
func HeatMap(data ...any) Chart { return chartOf("HeatMap", data, (*request).readHeatData, heatFigure) }

// heat is a grid of values, NaN where there is none.
type heat struct {
	rows, columns int
	at            func(i, j int) float64
}

func readHeat(data any) (heat, error) {
	if m, ok := asMatrix(data); ok {
		rows, columns := m.Dims()
		return heat{rows, columns, m.At}, nil
	}
	v := render.Bare(reflect.ValueOf(data))
	if !isList(v) && v.Kind() != reflect.Map {
		return heat{}, unchartable(data)
	}
	wrong := fmt.Errorf("give a matrix or a slice of rows of numbers, not %T", data)
	if !isList(v) {
		return heat{}, wrong
	}
	rows := make([][]float64, v.Len())
	for i := range rows {
		row := render.Bare(v.Index(i))
		if !isList(row) {
			return heat{}, wrong
		}
		c := newColumn("", row.Len(), row.Index)
		if rows[i] = c.values; !c.measures() {
			return heat{}, wrong
		}
		if len(rows[i]) != len(rows[0]) {
			return heat{}, fmt.Errorf("row %d has %s, but row 0 has %d", i, counted(len(rows[i]), "value"), len(rows[0]))
		}
	}
	if len(rows) == 0 {
		return heat{}, nil
	}
	return heat{len(rows), len(rows[0]), func(i, j int) float64 { return rows[i][j] }}, nil
}

// patches is a heat whose cells have been copied, and averaged if they were many.
type patches struct {
	rows, columns int
	means         []float64
	span          interval
	missing       gaps
}

func (h heat) averaged(rows, columns int) patches {
	p := patches{rows: min(rows, h.rows), columns: min(columns, h.columns)}
	p.means = make([]float64, p.rows*p.columns)
	counts := make([]float64, len(p.means))
	for i := range h.rows {
		for j, row := 0, i*p.rows/h.rows*p.columns; j < h.columns; j++ {
			if v, at := h.at(i, j), row+j*p.columns/h.columns; !p.missing.found(v) {
				counts[at]++
				p.means[at] += v/counts[at] - p.means[at]/counts[at]
			}
		}
	}
	for at, n := range counts {
		if n > 0 {
			p.span.add(p.means[at])
		} else {
			p.means[at] = absent
		}
	}
	return p
}

func (p patches) at(i, j int) float64 { return p.means[i*p.columns+j] }

// heatNames returns the labels of n rows or columns.
func heatNames(data any, n int, noun string) (column, error) {
	s, err := readSheet(data)
	switch {
	case err != nil:
		return column{}, err
	case len(s.columns) != 1:
		return column{}, errors.New("the names of the rows and of the columns come before the matrix, as two slices")
	case s.columns[0].len() != n:
		return column{}, fmt.Errorf("there are %s for %s", counted(s.columns[0].len(), "name"), counted(n, noun))
	}
	return s.columns[0], nil
}

// heatData is what a heat map keeps of its arguments.
type heatData struct {
	patches
	rowNames, columnNames column
	named                 bool
}

func (r *request) readHeatData(data []any) error {
	if len(data) != 1 && len(data) != 3 {
		return errors.New("give a matrix, or the names of its rows, those of its columns and the matrix")
	}
	h, err := readHeat(data[len(data)-1])
	if err != nil {
		if len(data) == 1 && r.readHeatTable(data[0]) {
			return nil
		}
		return err
	}
	if float64(h.rows)*float64(h.columns) > mostHeatCells {
		return fmt.Errorf("%d×%d is more than %s cells", h.rows, h.columns, grouped(mostHeatCells))
	}
	rows, columns := indices(h.rows), indices(h.columns)
	if len(data) == 3 {
		if rows, err = heatNames(data[0], h.rows, "row"); err != nil {
			return err
		}
		if columns, err = heatNames(data[1], h.columns, "column"); err != nil {
			return err
		}
	}
	r.heat = &heatData{h.averaged(heatRows, heatColumns), rows, columns, len(data) == 3}
	return nil
}

// readHeatTable reports whether the data is structs with numbers in them, which it has then read.
func (r *request) readHeatTable(data any) bool {
	s, err := readSheet(data)
	if err != nil || len(s.columns) == 0 {
		return false
	}
	rows, fields := indices(s.columns[0].len()), column{unit: names}
	if s.byKey || !s.columns[0].measures() {
		rows, s.columns = s.columns[0], s.columns[1:]
	}
	s.columns = slices.DeleteFunc(s.columns, func(c column) bool { return !c.measures() || c.name == "" })
	for _, c := range s.columns {
		fields.labels = append(fields.labels, c.name)
	}
	h := heat{rows.len(), fields.len(), func(i, j int) float64 { return s.columns[j].values[i] }}
	r.heat = &heatData{h.averaged(heatRows, heatColumns), rows, fields, true}
	return fields.len() > 0
}

func heatFigure(r *request) (render.Figure, error) {
	p, rows, columns := r.heat.patches, r.heat.rowNames, r.heat.columnNames
	if r.noteGaps(p.missing, "cell"); !p.span.set {
		return render.Figure{}, errNothing
	}
	if p.rows < rows.len() || p.columns < columns.len() {
		r.notes = append(r.notes, fmt.Sprintf("%s×%s cells, with neighbours averaged", grouped(rows.len()), grouped(columns.len())))
	}
	around := frame{request: r, x: slotAxis(columns), y: slotAxis(rows), down: true, named: r.heat.named, spare: 84}
	around.height = max(120, min(36*float64(p.rows), frameHeight), min(15*float64(p.rows), 450))
	if around.named && rows.len() <= mostNames {
		around.height = max(around.height, 15*float64(p.rows))
	}
	if around.named && max(rows.len(), columns.len()) > mostNames {
		r.notes = append(r.notes, fmt.Sprintf("of more than %d rows or columns, only some are named", mostNames))
	}
	return around.figure(p.lines(around), p.draw), nil
}

// scale returns the values that the colours run over, and the colours.
func (p patches) scale() (interval, []color.RGBA) {
	if p.span.low < 0 && p.span.high > 0 && !p.span.flat() {
		size := max(-p.span.low, p.span.high)
		return interval{-size, size, true}, []color.RGBA{{0x1d, 0x4e, 0x89, 0xff}, tint(blue, 0.6), {0xf8, 0xf7, 0xf4, 0xff}, tint(orange, 0.65), {0x9c, 0x22, 0x1c, 0xff}}
	}
	return p.span.padded(0), []color.RGBA{{0xfd, 0xf8, 0xd8, 0xff}, {0x9b, 0xd4, 0xb5, 0xff}, {0x3b, 0x9f, 0xbd, 0xff}, {0x27, 0x5c, 0xa6, 0xff}, {0x14, 0x21, 0x5c, 0xff}}
}

func blend(stops []color.RGBA, share float64) color.RGBA {
	if math.IsNaN(share) {
		return color.RGBA{0xb4, 0xb4, 0xb4, 0xff}
	}
	i := slotOf(share, len(stops)-1)
	a, b, t := stops[i], stops[i+1], share*float64(len(stops)-1)-float64(i)
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*t)) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 0xff}
}

// raster fills a box with an image that has the PNG's own resolution, so that nothing blurs its edges.
func (p page) raster(b box, at func(across, down float64) color.RGBA) {
	width, height := int(2*(b.right-b.left)), int(2*(b.bottom-b.top))
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.SetRGBA(x, y, at((float64(x)+0.5)/float64(width), (float64(y)+0.5)/float64(height)))
		}
	}
	p.image(b, img)
}

func (p patches) draw(on page, a plotArea) {
	span, stops := p.scale()
	colors := make([]color.RGBA, len(p.means))
	for at, v := range p.means {
		colors[at] = blend(stops, span.share(v))
	}
	on.raster(a.box, func(across, down float64) color.RGBA {
		return colors[slotOf(down, p.rows)*p.columns+slotOf(across, p.columns)]
	})
	bar := box{a.right + 14, a.top, a.right + 26, a.bottom}
	on.raster(bar, func(_, down float64) color.RGBA { return blend(stops, 1-down) })
	for _, t := range (axis{interval: span}).ticks(6) {
		on.text(regular(11, muted), bar.right+5, bar.bottom-t.share*(bar.bottom-bar.top)+4, t.label)
	}
	if (a.right-a.left)/float64(p.columns) < 44 || (a.bottom-a.top)/float64(p.rows) < 15 {
		return
	}
	for at, c := range colors {
		style := centred(regular(11, ink))
		if color.GrayModel.Convert(c).(color.Gray).Y < 130 {
			style.Color = color.White
		}
		x, y := (float64(at%p.columns)+0.5)/float64(p.columns), (float64(at/p.columns)+0.5)/float64(p.rows)
		on.text(style, a.left+x*(a.right-a.left), a.level(y)+4, cellText(p.means[at]))
	}
}

func cellText(v float64) string {
	if isAbsent(v) {
		return numeral.Missing
	}
	if size := math.Abs(v); size >= 99.95 && size < 1e7 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
