package parquet

import (
	"bytes"
	"fmt"
)

// leaf holds the entries of a column that are decoded and not yet in rows. An entry is a value, or the place of a
// null or an empty list.
type leaf struct {
	decoder
	values
	path       string
	defs, reps []uint8 // Each is empty if its levels are all zero.
	entries    int
	rows       int // That start among the entries.
	bytes      int
	// batch is the first part of what is held, which the rows being filled take.
	batch struct{ rows, entries, values int }
}

// ready returns how many whole rows it holds, up to want, having decoded no more than that takes. Beyond the first,
// they are within a budget of bytes.
func (l *leaf) ready(want, budget int) int {
	defer l.placeDamage()
	for l.pages.entries > 0 && l.whole() < want && (l.whole() == 0 || l.bytes < budget) {
		if l.bytes > maxRowBytes {
			must(errHugeRow)
		}
		if l.repeats > 0 {
			l.decode(unpackAtOnce)
		} else {
			l.decode(want - l.rows)
		}
	}
	if l.whole() == 0 {
		damaged("it has fewer rows than its footer says")
	} else if l.bytes > budget {
		want = min(want, l.rowsWithin(budget))
	}
	return min(want, l.whole())
}

// placeDamage names the column in a bailout.
func (l *leaf) placeDamage() {
	if cause := recover(); cause != nil {
		if b, ok := cause.(bailout); ok {
			cause = bailout{fmt.Errorf("column %.60q: %w", l.path, b.error)}
		}
		panic(cause)
	}
}

// whole leaves out a last row whose list may go on.
func (l *leaf) whole() int {
	if l.repeats > 0 && l.pages.entries > 0 {
		return max(l.rows-1, 0)
	}
	return l.rows
}

// decode adds up to n entries.
func (l *leaf) decode(n int) {
	for l.left == 0 {
		l.turnPage()
	}
	n = min(n, l.left, l.step)
	rows, present := n, n
	if l.repeats > 0 {
		reps := extend(&l.reps, n)
		if l.repRuns.levels(reps, l.repeats); l.reps[0] != 0 {
			damaged("it starts in the middle of a row")
		}
		rows = occurrences(reps, 0)
	}
	if l.defined > 0 {
		defs := extend(&l.defs, n)
		l.defRuns.levels(defs, l.defined)
		present = occurrences(defs, l.defined)
	}
	before := len(l.texts)
	l.next(&l.values, present)
	l.left, l.pages.entries = l.left-n, l.pages.entries-int64(n)
	l.entries, l.rows, l.bytes = l.entries+n, l.rows+rows, l.bytes+n*wordBytes+textBytes(l.texts[before:])
}

func occurrences(levels []uint8, level uint8) int { return bytes.Count(levels, []byte{level}) }

func textBytes(texts []string) (n int) {
	for _, s := range texts {
		n += len(s)
	}
	return n
}

// rowsWithin counts the rows that start before a budget is spent. A shared text counts each time, since whatever
// takes the rows may copy it.
func (l *leaf) rowsWithin(budget int) (rows int) {
	texts := l.texts
	for i := 0; i < l.entries && budget > 0; i++ {
		if l.repeats == 0 || l.reps[i] == 0 {
			rows++
		}
		if budget -= wordBytes; len(texts) > 0 && (l.defined == 0 || l.defs[i] == l.defined) {
			budget, texts = budget-len(texts[0]), texts[1:]
		}
	}
	return rows
}

// take makes the first rows the batch.
func (l *leaf) take(rows int) {
	entries := rows
	if rows == l.rows {
		entries = l.entries
	} else if l.repeats > 0 {
		entries = 0
		for range rows {
			entries += 1 + bytes.IndexByte(l.reps[entries+1:], 0)
		}
	}
	l.batch.rows, l.batch.entries, l.batch.values = rows, entries, entries
	if l.defined > 0 {
		l.batch.values = occurrences(l.defs[:entries], l.defined)
	}
}

// drop forgets the batch.
func (l *leaf) drop() {
	b := l.batch
	l.defs, l.reps = shift(l.defs, b.entries), shift(l.reps, b.entries)
	l.words, l.texts = shift(l.words, b.values), shift(l.texts, b.values)
	l.entries, l.rows = l.entries-b.entries, l.rows-b.rows
	l.bytes = l.entries*wordBytes + textBytes(l.texts)
}

func shift[T any](s []T, n int) []T { return s[:copy(s, s[min(n, len(s)):])] }

var errDisagree = fmt.Errorf("%w: its columns disagree about their nulls or lists", errDamaged)

// agree checks that a leaf has as many of something as the leaves before it have made room for.
func agree(have, want int) {
	if have != want {
		must(errDisagree)
	}
}

// nonNull appends the numbers of those of the batch's n values of an optional column above the leaf that are not null.
func (l *leaf) nonNull(to []int32, c *column, n int, null func(i int)) []int32 {
	i := 0
	for e, def := range l.defs[:l.batch.entries] {
		switch {
		case def < c.defined-1 || l.repeats > 0 && l.reps[e] > c.repeats:
			continue
		case i == n:
			must(errDisagree)
		case def >= c.defined:
			to = append(to, int32(i))
		case null != nil:
			null(i)
		}
		i++
	}
	agree(i, n)
	return to
}

// listStarts appends the number of items before each of the batch's lists in a column above the leaf, and then in all.
func (l *leaf) listStarts(to []int, c *column) []int {
	items := 0
	for e, def := range l.defs[:l.batch.entries] {
		rep := l.reps[e]
		if def >= c.defined && rep <= c.repeats {
			to = append(to, items)
		}
		if def > c.defined && rep <= c.repeats+1 {
			items++
		}
	}
	return append(to, items)
}
