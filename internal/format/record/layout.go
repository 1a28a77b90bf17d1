package record

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/format/textfile"
)

// layout is how a table stands in a file, as far as that can be told without a struct.
type layout struct {
	separator string
	// rows are the records of the head from the first of the table, which is its header if it has one.
	rows, titles []cut
	header       bool
	// stated says that the reader must be told the separator even if it is given the header's names.
	stated bool
}

// cut is a record with its cells.
type cut struct {
	textfile.Line
	cells       []string
	beforeBlank bool
}

func cutAll(head []textfile.Line, d textfile.Dialect) (cuts []cut) {
	for _, record := range d.Join(head) {
		cells, err := d.Fields(nil, record.Text)
		if textfile.Blank(record.Text) || err == nil && textfile.Filled(cells) == 0 {
			if len(cuts) > 0 {
				cuts[len(cuts)-1].beforeBlank = true
			}
		} else if err == nil || len(cuts) == 0 {
			cuts = append(cuts, cut{Line: record, cells: cells})
		}
	}
	return cuts
}

// usualWidth returns the commonest number of cells above one, or the larger of two, and how many records have it.
func usualWidth(cuts []cut) (width, count int) {
	counts := map[int]int{}
	for _, c := range cuts {
		n := len(c.cells)
		if counts[n]++; n > 1 && (counts[n] > count || counts[n] == count && n > width) {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// findLayout takes the separator that cuts the most records alike. Its layout has no rows if the head has none.
func findLayout(head []textfile.Line, format textfile.Format) layout {
	separators := format.Separators()
	l, width, best := layout{separator: separators[0]}, 1, 0
	if format.Separator == "" {
		l.separator = ","
	}
	l.rows = cutAll(head, textfile.Dialect{Separator: l.separator, Quoting: format.Quoting})
	for _, separator := range separators {
		cuts := cutAll(head, textfile.Dialect{Separator: separator, Quoting: format.Quoting})
		n, count := usualWidth(cuts)
		first := slices.IndexFunc(cuts, func(c cut) bool { return len(c.cells) == n })
		plausible := count > 0 && (first == 0 || count > 1 && 2*count > len(cuts)-first)
		if separator == textfile.Spaces && format.Separator == "" { // Any prose has spaces.
			plausible = best == 0 && count > 1 && count == len(cuts) && slices.ContainsFunc(cuts[1].cells, looksTyped)
		}
		if plausible && count > best {
			l.separator, l.rows, width, best = separator, cuts, n, count
		}
	}
	if format.Separator == "" && l.isColumnOfFractions() {
		l.separator, l.stated, width = ";", true, 1
		l.rows = cutAll(head, textfile.Dialect{Separator: l.separator, Quoting: format.Quoting})
	}
	if len(l.rows) > 0 && !format.NoHeader {
		l.findHeader(width, format.Header)
	}
	return l
}

var commaFraction = regexp.MustCompile(`^-?\d+(,\d+)?$`)

// isColumnOfFractions tells one name above numbers with decimal commas.
func (l *layout) isColumnOfFractions() bool {
	return l.separator == "," && len(l.rows) > 1 && len(l.rows[0].cells) == 1 && !l.rows[0].beforeBlank && !looksTyped(l.rows[0].Text) &&
		!slices.ContainsFunc(l.rows[1:], func(c cut) bool { return !commaFraction.MatchString(c.Text) }) &&
		slices.ContainsFunc(l.rows, func(c cut) bool { return len(c.cells) == 2 })
}

// findHeader passes over the titles, and judges the first record after them.
func (l *layout) findHeader(width int, stated bool) {
	all, used := l.rows, 1
	for _, c := range all {
		if len(c.cells) == width {
			used = max(used, textfile.Filled(c.cells))
		}
	}
	fits := func(c cut) bool { return len(c.cells) >= used && textfile.Filled(c.cells) <= width }
	first := max(0, slices.IndexFunc(all, fits))
	for i := first; i+1 < len(all) && all[i].mayBeTitle(used, all[i+1]); i++ {
		if fits(all[i+1]) && !all[i+1].sparse(used) && isHeader(all[i+1:]) {
			first = i + 1
		} else if i == first && used > 1 && textfile.Filled(all[i].cells) == 1 && strings.Contains(all[i].cells[0], " ") && !looksTyped(all[i].cells[0]) {
			first++
		}
	}
	// A spreadsheet may have the names of groups of columns above their own.
	if twoHeaders(all[first:]) && all[first].names() < used && all[first+1].names() >= used {
		first++
	}
	// A header that the rows do not fit is still one, and they are faults.
	if above := first - 1; above >= 0 && !all[above].beforeBlank && textfile.Filled(all[above].cells) > max(1, used/2) &&
		!slices.ContainsFunc(all[above].cells, looksTyped) && !isHeader(all[first:]) {
		first, stated = above, true
	}
	l.titles, l.rows = all[:first], all[first:]
	l.header = stated || isHeader(l.rows)
}

func (c cut) sparse(width int) bool { return 2*textfile.Filled(c.cells) <= width }

// mayBeTitle holds for a record that leaves most columns empty, or that a blank line sets apart from the table.
func (c cut) mayBeTitle(width int, next cut) bool {
	return c.sparse(width) || len(c.cells) < width || c.beforeBlank && !next.beforeBlank && strings.Contains(c.Text, " ")
}

var numeral = regexp.MustCompile(`^[-+−]?[.,]?\d[\d.,'’\p{Zs}]*([eE][-+]?\d+)?$`)

func looksTyped(cell string) bool {
	if isTruth(cell) || numeral.MatchString(cell) {
		return true
	} else if !strings.ContainsAny(cell, "0123456789") {
		return false
	}
	_, err := (&dates{input: anyOrder{}}).parse(cell)
	return err == nil
}

// isHeader holds if the first record has only words, or a word above a column of values, or years in a row.
func isHeader(rows []cut) bool {
	first, years := rows[0].cells, 0
	for i, cell := range first {
		if year, err := strconv.Atoi(cell); err == nil && year > 1800 && year < 2200 && i > 0 && first[i-1] == strconv.Itoa(year-1) {
			years++
		}
	}
	return years > 1 || !slices.ContainsFunc(first, looksTyped) || headsValues(rows)
}

// headsValues holds if the first record has a word above a column of numbers, times or booleans.
func headsValues(rows []cut) bool {
	absent := func(cell string) bool { return cell == "" || textfile.IsMissing(cell) || isNonFinite(cell) }
	for i, cell := range rows[0].cells {
		typed := 0
		for j := 1; j < len(rows) && typed >= 0 && !absent(cell) && !looksTyped(cell); j++ {
			if below := rows[j].cells; i >= len(below) || absent(below[i]) || below[i] == cell {
				continue
			} else if typed++; !looksTyped(below[i]) {
				typed = -1
			}
		}
		if typed > 0 {
			return true
		}
	}
	return false
}

// twoHeaders holds if the second of some records, which has only words, could be the header of the rest.
func twoHeaders(rows []cut) bool {
	return len(rows) > 2 && !slices.ContainsFunc(rows[1].cells, looksTyped) && !slices.Equal(rows[0].cells, rows[1].cells) && headsValues(rows[1:])
}

// names counts the distinct cells that have text.
func (c cut) names() int {
	return len(slices.Compact(slices.Sorted(slices.Values(append([]string{""}, c.cells...))))) - 1
}
