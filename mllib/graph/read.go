package graph

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sluice/sluice/engine"
	core "github.com/sluice/sluice/internal/graph"
	"github.com/sluice/sluice/internal/op"
	"github.com/sluice/sluice/internal/scheduler"
	"github.com/sluice/sluice/internal/textfile"
)

// headLines is how many lines of a file may come before its first edge.
const headLines = 100

// ReadEdges reads an edge list. Each line has a source's id, a destination's and perhaps a weight, which is otherwise 1,
// separated by spaces, tabs, commas, semicolons or bars. Empty rows, comments that start with # or %, and a title or a
// header above the first edge are passed over.
//
// The path is as for [engine.Context.TextFile]. A bad line fails the action that reads it, with its file and number.
func ReadEdges(sc *engine.Context, path string) (edges engine.RDD[Edge[float64]]) {
	core.SetNode(&edges, op.ParseText((*scheduler.Runtime)(sc), "ReadEdges", path, newEdgeParser))
	return edges
}

func newEdgeParser(split textfile.Split) (op.LineParser[Edge[float64]], error) {
	head, err := split.Head(headLines)
	if err != nil {
		return nil, err
	}
	start, err := firstEdge(head)
	if err != nil {
		return nil, err
	}
	return func(line string, offset int64) (Edge[float64], bool, error) {
		fields := edgeFields(line)
		if offset < start || len(fields) == 0 {
			return Edge[float64]{}, false, nil
		}
		edge, err := parseEdge(fields)
		return edge, err == nil, err
	}, nil
}

// firstEdge returns the offset of the line after a title and a header, of which there may be one each. If there is more
// text than that, it is bad data, and nothing is passed over.
func firstEdge(head []textfile.Line) (int64, error) {
	var above []textfile.Line
	for _, line := range head {
		switch fields := edgeFields(line.Text); {
		case len(fields) == 0:
		case len(above) == 2 && !hasNumbers(fields, 1):
			return 0, nil
		case !hasNumbers(fields, 1) || len(above) == 0 && isTitle(fields):
			above = append(above, line)
		case len(above) == 0:
			return 0, nil
		default:
			return line.Offset, checkHeader(above[len(above)-1])
		}
	}
	return 0, nil
}

func hasNumbers(fields []string, least int) bool {
	for _, field := range fields {
		if _, err := strconv.ParseFloat(field, 64); err == nil {
			least--
		}
	}
	return least <= 0
}

// isTitle tells a line such as "Routes 2014" from a faulty edge: it starts with a word and has one number.
func isTitle(fields []string) bool {
	const shortestWord = 3
	return len(fields[0]) >= shortestWord && !strings.ContainsAny(fields[0], "0123456789") && !hasNumbers(fields, 2)
}

// columns has the place of each column that a header may name.
var columns = map[string]int{
	"src": 0, "source": 0, "from": 0, "origin": 0,
	"dst": 1, "dest": 1, "destination": 1, "target": 1, "to": 1, "weight": 2,
}

// checkHeader refuses a header that puts the columns in another order, which would silently give other edges.
func checkHeader(header textfile.Line) error {
	fields := edgeFields(header.Text)
	for i, field := range fields {
		if place, known := columns[strings.ToLower(field)]; known && place != i && len(fields) <= 3 {
			return header.Errorf("column %d is %q, but the columns must be source, destination and perhaps weight", i+1, field)
		}
	}
	return nil
}

// edgeFields splits a line at its first kind of separator, or else at white space. It gives nothing for an empty row or
// a comment.
func edgeFields(line string) []string {
	if line = strings.Trim(line, " "); line == "" || line[0] == '#' || line[0] == '%' {
		return nil
	}
	var fields []string
	if i := strings.IndexAny(line, "\t;|,"); i >= 0 {
		fields = strings.Split(line, line[i:i+1])
	} else {
		fields = strings.Fields(line)
	}
	for i, field := range fields {
		fields[i] = strings.Trim(field, " \t\"")
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

func parseEdge(fields []string) (edge Edge[float64], err error) {
	if len(fields) < 2 || len(fields) > 3 {
		return edge, fmt.Errorf("an edge has a source, a destination and perhaps a weight, but the fields are %.40q", fields[:min(len(fields), 5)])
	}
	if edge.Src, err = strconv.Atoi(fields[0]); err != nil {
		return edge, fmt.Errorf("the source %.40q is not a whole number", fields[0])
	}
	if edge.Dst, err = strconv.Atoi(fields[1]); err != nil {
		return edge, fmt.Errorf("the destination %.40q is not a whole number", fields[1])
	}
	if edge.Attr = 1; len(fields) == 3 {
		if edge.Attr, err = strconv.ParseFloat(fields[2], 64); err != nil || math.IsNaN(edge.Attr) || math.IsInf(edge.Attr, 0) {
			return edge, fmt.Errorf("the weight %.40q is not a finite number such as 1200.5", fields[2])
		}
	}
	return edge, nil
}
