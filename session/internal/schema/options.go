package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/op"
)

// Options are what the user has said of the files.
type Options struct {
	allRows bool
	// spelled are as they are written in Go, without the package's name.
	spelled []string
	given   []op.Option
}

const usable = `AllRows, Header, NoHeader, Separator(";"), SkipLines(2), DateLayout("2/1/2006"), DecimalComma, DecimalPoint, ` +
	"DoubledQuotes, BackslashQuotes, NoQuotes and SkipBadRows(&bad)"

var option = regexp.MustCompile(`^(?:engine\.)?(\w+)(?:\(\s*("(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|[^()\s]*)\s*\))?(?:[\s,]+|$)`)

// ParseOptions reads options of package engine as they are written in Go, with or without the package's name, and the
// word AllRows.
func ParseOptions(text string) (o Options, _ error) {
	for text = strings.TrimLeft(text, ", \t"); text != ""; {
		m := option.FindStringSubmatch(text)
		if m == nil || !o.add(m[1], m[2]) {
			return o, fmt.Errorf("%.40q is not an option; there are %s", text, usable)
		}
		text = text[len(m[0]):]
	}
	return o, nil
}

func (o *Options) add(name, argument string) (ok bool) {
	text, notText := strconv.Unquote(argument)
	lines, notNumber := strconv.Atoi(argument)
	var given op.Option
	switch flag := op.FormatFlag(name); {
	case name == "AllRows" && argument == "":
		o.allRows = true
		return true
	case argument == "" && slices.Contains([]op.FormatFlag{
		op.Header, op.NoHeader, op.DecimalComma, op.DecimalPoint, op.DoubledQuotes, op.BackslashQuotes, op.NoQuotes,
	}, flag):
		o.spelled, o.given = append(o.spelled, name), append(o.given, flag)
		return true
	case name == "Separator" && notText == nil:
		given = op.Separator(text)
	case name == "DateLayout" && notText == nil:
		given = op.DateLayout(text)
	case name == "SkipLines" && notNumber == nil:
		given = op.SkipLines(lines)
	case name == "SkipBadRows" && argument != "":
		given = op.SkipBadRows(new(op.BadRows))
	default:
		return false
	}
	o.spelled, o.given = append(o.spelled, name+"("+argument+")"), append(o.given, given)
	return true
}

// joinedWith returns the user's options and then those that were inferred, which take the place of their namesakes.
func (o Options) joinedWith(inferred []string) []string {
	return append(slices.DeleteFunc(slices.Clone(o.spelled), func(own string) bool {
		name, _, _ := strings.Cut(own, "(")
		return slices.ContainsFunc(inferred, func(other string) bool { return other == name || strings.HasPrefix(other, name+"(") })
	}), inferred...)
}
