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
	var start int64 // With no edge in the head, nothing is passed over, so the first line of text is reported.
	for i, line := range head {
		if fields := edgeFields(line.Text); len(fields) > 0 && looksLikeEdge(fields) {
			start = line.Offset
			if err := checkHeader(head[:i]); err != nil {
				return nil, err
			}
			break
		}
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

// looksLikeEdge tells a line that was meant as an edge, even a faulty one, from a title or a header.
func looksLikeEdge(fields []string) bool {
	numbers := 0
	for _, field := range fields {
		if _, err := strconv.ParseFloat(field, 64); err == nil {
			numbers++
		}
	}
	return 2*numbers >= len(fields) && (len(fields) <= 3 || numbers > 2)
}

// checkHeader refuses a header that puts the columns in another order, which would silently turn the edges round.
func checkHeader(above []textfile.Line) error {
	for _, line := range above {
		if fields := edgeFields(line.Text); len(fields) == 2 || len(fields) == 3 {
			switch strings.ToLower(fields[0]) {
			case "dst", "dest", "destination", "target", "to", "weight", "id":
				return line.Errorf("the first column is %q, but the columns must be source, destination and perhaps weight", fields[0])
			}
		}
	}
	return nil
}

// edgeFields splits a line at its first kind of separator, or else at white space. It gives nothing for an empty row or
// a comment.
func edgeFields(line string) []string {
	if line = strings.TrimSpace(line); line == "" || line[0] == '#' || line[0] == '%' {
		return nil
	}
	var fields []string
	if i := strings.IndexAny(line, "\t;|,"); i >= 0 && (line[i] != '\t' || !strings.Contains(line, "\t\t")) {
		fields = strings.Split(line, line[i:i+1])
	} else {
		fields = strings.Fields(line)
	}
	for i, field := range fields {
		fields[i] = strings.Trim(field, ` "`)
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
