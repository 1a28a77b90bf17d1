package record

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/format/textfile"
)

// guess narrows the type of a column to those that read each of its values unchanged.
type guess struct {
	// The texts seen: empty ones, words such as NA, and the rest.
	empty, marked, values              bool
	notBool, notInt, notFloat, notTime bool
	finite, clock                      bool
	numberDoubt, dateDoubt             error // What the user must settle before it can be a number or a time.
	// cells counts the values, and words those that are no numerals, up to mostWords. stray is the first of them.
	cells, words int
	stray        string
	dates        dates
	order        textfile.Order
}

// Saw implements textfile.Dates.
func (g *guess) Saw(_ string, order textfile.Order) { g.order |= order }

// Order implements textfile.Dates. It gives none, so that the date's fault is known.
func (g *guess) Order(string) textfile.Order { return 0 }

// seeCell takes the text of a cell or of a folder.
func (g *guess) seeCell(text string, numbers textfile.Numbers, layout string) {
	switch {
	case text == "":
		g.empty = true
	case textfile.IsMissing(text):
		g.marked = true
	default:
		g.values, g.notBool = true, g.notBool || !isTruth(text)
		g.seeNumber(text, numbers)
		g.seeTime(text, layout)
		if g.cells++; g.notInt && g.notFloat && g.words <= mostWords && !readsWithSomeMark(text) {
			g.words, g.stray = g.words+1, cmp.Or(g.stray, text)
		}
	}
}

// mostWords is how many values that are no numbers may be slips, such as a total or a spreadsheet's error.
const mostWords = 20

var address = regexp.MustCompile(`^\d+\.\d+\.\d+\.\d+$`)

func (g *guess) seeNumber(text string, numbers textfile.Numbers) {
	if g.notFloat && g.notInt {
		return
	}
	x, err := numbers.Float(text, 64)
	if err != nil && !numbers.Stated && readsWithSomeMark(text) {
		g.numberDoubt = cmp.Or(g.numberDoubt, err)
		return
	} else if err != nil || !numbers.Comma && strings.Count(text, ".") == 3 && address.MatchString(text) {
		g.notInt, g.notFloat = true, true
		return
	}
	g.finite = g.finite || !math.IsNaN(x) && !math.IsInf(x, 0)
	g.notFloat = g.notFloat || keptFraction(text, x) != nil
	if !g.notInt {
		_, err := numbers.Int(text, 64)
		g.notInt = err != nil || keptWhole(text) != nil || hasFraction(text, numbers)
		// An integer that does not fit is an id, whose digits a float64 keeps only by chance.
		g.notFloat = g.notFloat || err != nil && strings.Trim(text, "-0123456789") == ""
	}
}

func readsWithSomeMark(text string) bool {
	_, withPoint := textfile.Numbers{Stated: true}.Float(text, 64)
	_, withComma := textfile.Numbers{Stated: true, Comma: true}.Float(text, 64)
	return withPoint == nil || withComma == nil
}

// hasFraction tells an integer that is written as 7.0 or 1e3, from one whose thousands are separated.
func hasFraction(text string, numbers textfile.Numbers) bool {
	i := strings.LastIndexAny(text, ".,eE")
	return i >= 0 && (len(text)-i != len(",000") || text[i] > '9' || (text[i] == ',') == numbers.Comma && strings.Count(text, text[i:i+1]) == 1)
}

func (g *guess) seeTime(text, layout string) {
	if g.notTime = g.notTime || layout == "" && strings.Trim(text, "0123456789") == ""; g.notTime {
		return
	}
	g.dates.layout, g.dates.input = layout, g
	when, err := g.dates.parse(strings.TrimSpace(text))
	if g.notTime = err != nil && (layout != "" || when.IsZero()); err != nil {
		g.dateDoubt = cmp.Or(g.dateDoubt, err)
	}
	g.clock = g.clock || strings.Contains(text, ":") || !when.Equal(when.Truncate(24*time.Hour))
}

// shownOrder sums what some columns show of the order of day and month.
func shownOrder(all []*guess) (order textfile.Order) {
	for _, g := range all {
		if !g.notTime {
			order |= g.order
		}
	}
	return order
}

var stringType = reflect.TypeFor[string]()

// choose is given the order that the other columns' dates show. Its error says why a column has stayed text.
func (g *guess) choose(others textfile.Order) (_ reflect.Type, doubt error) {
	order := cmp.Or(g.order, others)
	switch {
	case !g.values:
	case !g.notBool:
		return reflect.TypeFor[bool](), nil
	case !g.notTime && (g.dateDoubt == nil || order == textfile.DayFirst || order == textfile.MonthFirst):
		return timeType, nil
	case !g.notTime:
		return stringType, g.dateDoubt
	case g.numberDoubt != nil && !g.notFloat:
		return stringType, g.numberDoubt
	case !g.notInt && g.numberDoubt == nil:
		return reflect.TypeFor[int](), nil
	case !g.notFloat && g.finite:
		return reflect.TypeFor[float64](), nil
	case g.words > 0 && g.words <= mostWords && 2*g.words < g.cells:
		return stringType, fmt.Errorf("it has %.40q among its numbers", g.stray)
	}
	return stringType, nil
}

// OptionalOf returns the engine.Optional of a type.
func OptionalOf(t reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Value", Type: t}, {Name: "Present", Type: reflect.TypeFor[bool]()}})
}

// Inferred is what a sample says of some files.
type Inferred struct {
	// Fields have their types and tags. See [StructOf] for their names.
	Fields []reflect.StructField
	// Options are those of package engine that the reader needs, as they are written in Go.
	Options []string
	// Remarks tell the user of what was left open or passed over.
	Remarks []string
}

// add makes the field for a column of cells.
func (in *Inferred) add(format, name string, g *guess, others textfile.Order) {
	t, doubt := g.choose(others)
	if doubt != nil {
		in.remark("The column %.60q is text, since %v", name, doubt)
	}
	tag := Tag(format, name, t == timeType && !g.clock)
	if g.empty || g.marked && t != stringType {
		t = OptionalOf(t)
	}
	in.Fields = append(in.Fields, reflect.StructField{Name: name, Type: t, Tag: tag})
}

func (in *Inferred) remark(format string, args ...any) {
	in.Remarks = append(in.Remarks, fmt.Sprintf(format, args...))
}

// AddFolders adds a field for each key=value folder that is above every file, unless they have such a column.
func (in *Inferred) AddFolders(format string, files []textfile.Split) {
	var columns []string
	for _, f := range in.Fields {
		columns = append(columns, f.Name)
	}
	for _, key := range files[0].FolderKeys() {
		g, everywhere := new(guess), true
		for _, file := range files {
			text, ok := file.Folders()[key]
			g.seeCell(text, textfile.Numbers{Stated: true}, "")
			everywhere = everywhere && ok
		}
		if i, _ := textfile.FindColumn(columns, key); i < 0 && everywhere {
			in.add(format, key, g, 0)
			columns = append(columns, key)
		}
	}
}
