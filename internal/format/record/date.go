package record

import (
	"fmt"
	"strings"
	"time"
)

// dates reads times, which are in UTC unless they give an offset.
type dates struct {
	layout string // The user's, if any.
	last   int    // The spelling that worked last, and is likely to again.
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
	clocks := []string{
		"", "T15:04:05Z07:00", "T15:04:05", " 15:04:05", " 15:04", "T15:04", "T15:04Z07:00", "T15:04:05Z0700", " 15:04:05Z07:00",
		" 15:04:05Z07", " 15:04:05 Z07:00", " 15:04:05 Z0700", " 15:04:05 UTC", " 3:04:05 PM", " 3:04 PM", " 3:04:05 pm", " 3:04 pm",
	}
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
		if other, err := time.ParseInLocation(s.rival, text, time.UTC); err == nil && !other.Equal(when) {
			if strings.HasPrefix(s.layout, "1") {
				s.layout, s.rival = s.rival, s.layout
			}
			return when, fmt.Errorf("the date %q is ambiguous: pass engine.DateLayout(%q) if the day comes first, or engine.DateLayout(%q)",
				text, s.layout, s.rival)
		}
		return when, nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date such as 2024-03-31; for another spelling pass engine.DateLayout", text)
}
