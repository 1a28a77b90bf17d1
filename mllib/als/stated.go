package als

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/format/textfile"
)

// namedFormat looks for the header that has the user's three names.
func namedFormat(head []string, first int, given textfile.Format) (format, *headFault) {
	for i, line := range head {
		for _, separator := range given.Separators() {
			names, _ := split(nil, line, separator) // What cannot be split is no header.
			var found columns
			var twice error
			for role, name := range given.Columns {
				var err error
				if found[role], err = textfile.FindColumn(names, name); err != nil {
					twice = err
				}
			}
			if !found.complete() {
				continue
			}
			if twice != nil {
				return format{}, &headFault{i + 1, twice}
			}
			f := newFormat(separator, names, i+2)
			f.columns, f.header = found, line
			return f, nil
		}
	}
	return format{}, &headFault{first + 1, fmt.Errorf("no header has the columns %q", given.Columns)}
}

// numberedFormat starts at the first line with any text, which is a header only if the user says so.
func numberedFormat(head []string, first int, given textfile.Format) (format, *headFault) {
	found := positional
	for role, number := range given.ColumnNumbers {
		found[role] = number - 1
	}
	width := slices.Max(found[:]) + 1
	for _, separator := range given.Separators() {
		if fields, _ := split(nil, head[first], separator); len(fields) >= width {
			f := newFormat(separator, fields, first+1)
			if f.columns, f.minFields = found, max(f.minFields, width); given.Header {
				f.header, f.firstRow = head[first], first+2
			}
			return f, nil
		}
	}
	return format{}, &headFault{first + 1,
		fmt.Errorf("the first row has no column %d; pass engine.Separator, or engine.SkipLines if it is a title", width)}
}
