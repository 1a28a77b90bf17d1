package als

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// TimedRating is a [Rating] and when it was made, for [SplitByTime] and [SplitByUserAndTime].
type TimedRating struct {
	User    int
	Product int
	Rating  float64
	Time    time.Time
}

// ReadTimedRatings is [ReadRatings] for a table that also has times: in a column with a name such as "timestamp" or
// "date", or else the one after the rating. A time is a date, as for [engine.ReadCSV], or counts seconds, milliseconds,
// microseconds or nanoseconds from 1970, as its size shows. It also takes [engine.DateLayout].
func ReadTimedRatings(sc *engine.Context, path string, options ...engine.Option) engine.RDD[TimedRating] {
	return algo.Read[TimedRating](sc, path, options, algo.Reader{
		Name: "ReadTimedRatings", Table: true, Dates: true, Parser: newTimedParser,
		Check: func(given textfile.Format) error { return given.CheckColumns(len(roles) + 1) },
	})
}

var timeNames = []string{"timestamp", "time", "datetime", "date", "ts", "unixtime", "unixreviewtime", "ratedat", "createdat"}

type timedParser struct {
	*rowParser
	column int
	// counts is false if the user has said how dates are spelled.
	counts bool
	date   func(string) (time.Time, error)
}

func newTimedParser(file textfile.Split, given textfile.Format) (textfile.Parser, error) {
	three := given
	three.Columns = given.Columns[:min(len(given.Columns), len(roles))]
	three.ColumnNumbers = given.ColumnNumbers[:min(len(given.ColumnNumbers), len(roles))]
	rows, start, err := newFileParser(file, three)
	if err != nil {
		return textfile.Parser{}, err
	}
	column, err := rows.timeColumn(given)
	if err != nil {
		return textfile.Parser{}, fmt.Errorf("%s: %w", file.Path, err)
	}
	p := timedParser{rows, column, given.DateLayout == "", record.DateParser(given)}
	return textfile.Parser{Dialect: &rows.dialect, Start: start, Row: batch.Into(p.parseTimed)}, nil
}

func (f format) timeColumn(given textfile.Format) (int, error) {
	if len(given.ColumnNumbers) > 0 {
		return given.ColumnNumbers[len(roles)] - 1, nil
	}
	if f.header == "" {
		return f.columns[2] + 1, nil
	}
	header, _ := split(nil, f.header, f.separator) // It has been split before.
	names := timeNames
	if len(given.Columns) > 0 {
		names = given.Columns[len(roles):]
	}
	if column := firstColumn(header, names); column >= 0 {
		return column, nil
	}
	return 0, fmt.Errorf("no column of %q is named %q; pass engine.Columns with the user, the product, the rating and the time", header, names[0])
}

func (p timedParser) parseTimed(line string) (TimedRating, bool, error) {
	r, ok, err := p.parse(line)
	if !ok {
		return TimedRating{}, false, err
	}
	p.fields, _ = p.dialect.Fields(p.fields[:0], line) // It has given a rating.
	field := ""
	if p.column < len(p.fields) {
		field = p.fields[p.column]
	}
	when, err := p.parseTime(field)
	if err != nil {
		return TimedRating{}, false, textfile.InColumn(p.column, "", err)
	}
	return TimedRating{r.User, r.Product, r.Rating, when}, true, nil
}

func (p timedParser) parseTime(field string) (time.Time, error) {
	if field == "" {
		return time.Time{}, errors.New("the time is missing")
	}
	if count, err := p.numbers.Float(field, 64); p.counts && err == nil && math.Abs(count) < 1e19 {
		const mostSeconds = 1e11 // The year 5138, or in milliseconds 1973.
		micros := 1e6
		for math.Abs(count)*micros >= mostSeconds*1e6 {
			micros /= 1000
		}
		return time.UnixMicro(int64(math.Round(count * micros))).UTC(), nil
	}
	when, err := p.date(field)
	return when.UTC(), err
}
