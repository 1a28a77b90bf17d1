package record

import (
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/format/textfile"
)

// dates reads times, which are in UTC unless they give an offset.
type dates struct {
	layout string // The user's, if any.
	last   int    // The spelling that worked last, and is likely to again.
	// input, if not nil, settles the order of day and month for the column that is being read.
	input  textfile.Dates
	column string
}

// DateParser returns what reads one column of times, as [CSV] does. It belongs to one task.
func DateParser(format textfile.Format) func(string) (time.Time, error) {
	return (&dates{layout: format.DateLayout, input: format.Dates}).parse
}

// A spelling has a rival if day and month could be the other way round.
type spelling struct{ layout, rival string }

var spellings = func() []spelling {
	days := []spelling{
		{"2006-1-2", ""}, {"2006/1/2", ""}, {"2006.1.2", ""}, {"20060102", ""}, {"2.1.2006", ""},
		{"1/2/2006", "2/1/2006"}, {"2/1/2006", "1/2/2006"}, {"1-2-2006", "2-1-2006"}, {"2-1-2006", "1-2-2006"},
		{"2 Jan 2006", ""}, {"2 January 2006", ""}, {"2-Jan-2006", ""},
		{"Jan 2, 2006", ""}, {"January 2, 2006", ""}, {"Jan 2 2006", ""}, {"January 2 2006", ""},
	}
	clocks := []string{""}
	for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " Z07", " UTC"} {
		clocks = append(clocks, "T15:04:05"+zone, " 15:04:05"+zone, "T15:04"+zone, " 15:04"+zone)
	}
	clocks = append(clocks, " 3:04:05 PM", " 3:04 PM", " 3:04:05 pm", " 3:04 pm")
	var all []spelling
	for _, clock := range clocks {
		for _, day := range days {
			if day.layout += clock; day.rival != "" {
				day.rival += clock
			}
			all = append(all, day)
		}
	}
	return all
}()

func (d *dates) parse(text string) (time.Time, error) {
	if d.layout != "" {
		when, err := time.ParseInLocation(d.layout, text, time.UTC)
		if err != nil {
			return when, fmt.Errorf("%.40q is not a date of the layout %q", text, d.layout)
		}
		return when, nil
	}
	const longest = 64
	for i := 0; i < len(spellings) && len(text) <= longest; i++ {
		at := (d.last + i) % len(spellings)
		s := spellings[at]
		when, err := time.ParseInLocation(s.layout, text, time.UTC)
		if err != nil {
			continue
		}
		if d.last = at; s.rival == "" {
			return when, nil
		}
		return d.settle(text, s, when)
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date such as 2024-03-31; for another spelling pass engine.DateLayout", text)
}

// settle is given a date as one of two rival spellings reads it.
func (d *dates) settle(text string, s spelling, when time.Time) (time.Time, error) {
	order, dayFirst, monthFirst := textfile.DayFirst, s.layout, s.rival
	if strings.HasPrefix(s.layout, "1") {
		order, dayFirst, monthFirst = textfile.MonthFirst, s.rival, s.layout
	}
	var shown textfile.Order
	switch _, month, day := when.Date(); {
	case day > 12 && d.input != nil:
		d.input.Saw(d.column, order)
		return when, nil
	case day > 12 || day == int(month):
		return when, nil
	case d.input != nil:
		shown = d.input.Order(d.column)
	}
	because := ""
	switch shown {
	case order:
		return when, nil
	case textfile.DayFirst, textfile.MonthFirst:
		return time.ParseInLocation(s.rival, text, time.UTC)
	case textfile.DayFirst | textfile.MonthFirst:
		because = ", since other rows have both orders"
	}
	return when, fmt.Errorf("the date %q is ambiguous%s: pass engine.DateLayout(%q) if the day comes first, or engine.DateLayout(%q)",
		text, because, dayFirst, monthFirst)
}
