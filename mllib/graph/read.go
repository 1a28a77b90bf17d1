package graph

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// ReadEdges reads an edge list. Each line has a source's id, a destination's and perhaps a weight, which is otherwise 1,
// separated by spaces, tabs, commas, semicolons or bars. Empty rows, comments that start with # or %, and a title or a
// header above the first edge are passed over. A header may name the columns in any order, and then there may be others.
//
// The path is as for [engine.Context.TextFile]. A bad line fails the action that reads it, with its file, line and column.
// It takes [engine.DecimalComma], [engine.DecimalPoint], [engine.SkipBadRows] and [engine.Partitions].
func ReadEdges(sc *engine.Context, path string, options ...engine.Option) engine.RDD[Edge[float64]] {
	return algo.Read[Edge[float64]](sc, path, options, algo.Reader{Name: "ReadEdges", Numbers: true, Parser: newEdgeParser})
}

func newEdgeParser(split textfile.Split, format textfile.Format) (textfile.Parser, error) {
	head, err := format.Head(split)
	if err != nil {
		return textfile.Parser{}, err
	}
	start, header := firstEdge(head)
	layout, err := newEdgeLayout(header.Text)
	if err != nil {
		return textfile.Parser{}, header.Errorf("%w", err)
	}
	var weights []string
	for _, line := range head {
		if fields := edgeFields(line.Text); len(fields) > layout.columns[2] {
			weights = append(weights, fields[layout.columns[2]])
		}
	}
	layout.numbers = format.Numbers.Infer("", weights)
	return textfile.Parser{Start: start, Row: batch.Into(layout.parse)}, nil
}

// firstEdge returns the offset of the line after a title and a header, of which there may be one each, and the last of
// those. If there is more text than that, it is bad data, and nothing is passed over.
func firstEdge(head []textfile.Line) (start int64, header textfile.Line) {
	above := 0
	for _, line := range head {
		switch fields := edgeFields(line.Text); {
		case len(fields) == 0:
		case above < 2 && namesBothEnds(line.Text):
			return line.Offset + 1, line
		case slices.ContainsFunc(fields, textfile.IsMissing):
			return line.Offset, header
		case above == 2 && !hasNumbers(fields, 1):
			return 0, textfile.Line{}
		case !hasNumbers(fields, 1) || above == 0 && isTitle(line.Text, fields):
			above, header = above+1, line
		default:
			return line.Offset, header
		}
	}
	return 0, textfile.Line{}
}

func hasNumbers(fields []string, least int) bool {
	for _, field := range fields {
		if _, err := strconv.ParseFloat(field, 64); err == nil {
			least--
		}
	}
	return least <= 0
}

// isTitle tells a line such as "Routes 2014" from a faulty edge: it starts with a capital, has one number, and is
// not cut into columns.
func isTitle(line string, fields []string) bool {
	const shortestWord = 3
	prose := strings.Contains(fields[0], " ") || !strings.ContainsAny(line, "\t;|,") && fields[0] != strings.ToLower(fields[0])
	return prose && len(fields[0]) >= shortestWord && !strings.ContainsAny(fields[0], "0123456789") && !hasNumbers(fields, 2)
}

// columnNames lists what a header may call the source, the destination and the weight.
var columnNames = [3][]string{{"src", "source", "from", "origin"}, {"dst", "dest", "destination", "target", "to"}, {"weight"}}

// namedColumns has -1 for each column that the header does not name.
func namedColumns(header []string) (columns [3]int) {
	for i, names := range columnNames {
		columns[i] = slices.IndexFunc(header, func(s string) bool { return slices.Contains(names, textfile.Canonical(s)) })
	}
	return columns
}

// namesBothEnds tells a header from a title such as "Flights from Oslo to Rome".
func namesBothEnds(line string) bool {
	fields := edgeFields(line)
	named := namedColumns(fields)
	return named[0] >= 0 && named[1] >= 0 && (len(fields) <= 3 || named[2] >= 0 || strings.ContainsAny(line, "\t;|,"))
}

// edgeLayout is how one file writes its edges.
type edgeLayout struct {
	columns [3]int
	width   int
	numbers textfile.Numbers
}

// newEdgeLayout refuses a header that contradicts the usual order and leaves a column in doubt.
func newEdgeLayout(line string) (edgeLayout, error) {
	header := edgeFields(line)
	named := namedColumns(header)
	if len(header) == 2 && named == [3]int{1, 0, -1} {
		named[2] = 2
	}
	if !slices.Contains(named[:], -1) {
		return edgeLayout{columns: named, width: max(len(header), 3)}, nil
	}
	isHeader := len(header) <= 3 || namesBothEnds(line)
	for i, column := range named {
		if column >= 0 && column != i && isHeader {
			return edgeLayout{}, fmt.Errorf("column %d is %q, but the columns must be source, destination and perhaps weight, "+
				"or all three must be named so", column+1, header[column])
		}
	}
	return edgeLayout{columns: [3]int{0, 1, 2}, width: 3}, nil
}

// edgeFields splits a line at its first kind of separator, or else at white space. It gives nothing for an empty row or
// a comment.
func edgeFields(line string) []string {
	if line = strings.Trim(line, " "); line == "" || line[0] == '#' || line[0] == '%' {
		return nil
	}
	fields, err := textfile.LooseFields(nil, line)
	if err != nil {
		return []string{line} // Its quotes are broken, so it is reported as it stands.
	}
	return fields
}

func (l edgeLayout) parse(line string) (edge Edge[float64], ok bool, err error) {
	fields := edgeFields(line)
	if len(fields) == 0 {
		return edge, false, nil
	}
	if len(fields) <= max(l.columns[0], l.columns[1]) || len(fields) > l.width {
		return edge, false, textfile.InColumn(min(len(fields), l.width), "",
			fmt.Errorf("an edge has a source, a destination and perhaps a weight, but the fields are %.40q", fields[:min(len(fields), 5)]))
	}
	var ends [2]int64
	for i, name := range [2]string{"source", "destination"} {
		if ends[i], err = l.numbers.Int(fields[l.columns[i]], strconv.IntSize); err != nil {
			return edge, false, textfile.InColumn(l.columns[i], "", fmt.Errorf("the %s %w", name, err))
		}
	}
	edge = Edge[float64]{Src: int(ends[0]), Dst: int(ends[1]), Attr: 1}
	weight := l.columns[2]
	if weight >= len(fields) || fields[weight] == "" {
		return edge, true, nil
	}
	if edge.Attr, err = l.numbers.Float(fields[weight], 64); err == nil && (math.IsNaN(edge.Attr) || math.IsInf(edge.Attr, 0)) {
		err = fmt.Errorf("%.40q is not a finite number", fields[weight])
	}
	if err != nil {
		return edge, false, textfile.InColumn(weight, "", fmt.Errorf("the weight %w", err))
	}
	return edge, true, nil
}
