package als

import (
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// ReadRatings reads a table of ratings whose fields are separated by commas, tabs, semicolons, "::", bars or spaces.
// A header may name the columns in any order; without one they are user, product and rating. Other columns, a title
// above the table, empty rows and comments are passed over. Each file may have a format of its own.
//
// The path, the errors and the options are as for [engine.ReadCSV], without DateLayout.
//
// It knows the usual names of columns, such as userId, customer_id, item, movieId, score and count. Comments start with
// # or %. Ratings must be finite, and ids integers: text.IndexRatings numbers any others.
func ReadRatings(sc *engine.Context, path string, options ...engine.Option) engine.RDD[Rating] {
	return algo.Read[Rating](sc, path, options, algo.Reader{
		Name: "ReadRatings", Table: true, Parser: newRatingParser,
		Check: func(given textfile.Format) error { return given.CheckColumns(len(roles)) },
	})
}

func newRatingParser(split textfile.Split, given textfile.Format) (textfile.Parser, error) {
	p, start, err := newFileParser(split, given)
	if err != nil {
		return textfile.Parser{}, err
	}
	return textfile.Parser{Dialect: &p.dialect, Start: start, Row: batch.Into(p.parse)}, nil
}

// headOf returns the first records of a split's file, and their texts.
func headOf(split textfile.Split, given textfile.Format) ([]textfile.Line, []string, error) {
	head, err := given.Head(split)
	head = textfile.Dialect{Separator: given.Separator, Quoting: given.Quoting, Comment: isComment}.Join(head)
	texts := make([]string, len(head))
	for i := range texts {
		texts[i] = head[i].Text
	}
	return head, texts, err
}

// newFileParser also returns the offset from which the file has ratings.
func newFileParser(split textfile.Split, given textfile.Format) (_ *rowParser, start int64, _ error) {
	head, texts, err := headOf(split, given)
	if err != nil {
		return nil, 0, err
	}
	f, fault := chooseFormat(texts, given)
	if fault != nil {
		return nil, 0, head[fault.line-1].Errorf("%w", fault.err)
	}
	if start = math.MaxInt64; f.firstRow > 1 {
		start = head[f.firstRow-2].Offset + 1
	} else if len(head) > 0 {
		start = head[0].Offset
	}
	f.numbers = given.Numbers.Infer(f.separator, f.ratingTexts(texts[f.firstRow-1:]))
	return newRowParser(f), start, nil
}

// chooseFormat follows what the user has said about the header and the columns, and detects the rest.
func chooseFormat(head []string, given textfile.Format) (format, *headFault) {
	first := slices.IndexFunc(head, func(line string) bool { return !ignorable(line) })
	switch {
	case first >= 0 && len(given.Columns) > 0:
		return namedFormat(head, first, given)
	case first >= 0 && (given.NoHeader || len(given.ColumnNumbers) > 0):
		return numberedFormat(head, first, given)
	}
	f, fault := detectFormat(head, given.Separators())
	if first >= 0 && given.Header && fault == nil && f.header == "" {
		return numberedFormat(head, first, given)
	}
	return f, fault
}
