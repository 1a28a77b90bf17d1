package als

import (
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/op"
	"github.com/sluice/sluice/internal/textfile"
	"github.com/sluice/sluice/mllib/internal/flow"
)

// headLines is how many lines of a file its format is found from.
const headLines = 100

// ReadRatings reads a table of ratings whose fields are separated by commas, tabs, semicolons, "::", bars or spaces.
// A header may name the columns in any order; without one they are user, product and rating. Other columns, a title
// above the table, empty rows and comments are passed over. Each file may have a format of its own.
//
// The path is as for [engine.Context.TextFile]. A bad line fails the action that reads it, with its file and number.
func ReadRatings(sc *engine.Context, path string) engine.RDD[Rating] {
	return flow.ParseText(sc, "ReadRatings", path, newRatingParser)
}

func newRatingParser(split textfile.Split) (op.LineParser[Rating], error) {
	head, err := split.Head(headLines + 1)
	if err != nil {
		return nil, err
	}
	texts := make([]string, min(len(head), headLines))
	for i := range texts {
		texts[i] = head[i].Text
	}
	f, fault := detectFormat(texts)
	if fault != nil {
		return nil, head[fault.line-1].Errorf("%w", fault.err)
	}
	f.decimalCommas = slices.ContainsFunc(texts, f.hasDecimalComma)
	parser := rowParser{format: f, start: math.MaxInt64}
	if f.firstRow <= len(head) {
		parser.start = head[f.firstRow-1].Offset
	}
	return parser.parse, nil
}
