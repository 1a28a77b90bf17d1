package engine

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/op"
)

// Description has an entry for each column of some rows. A cell shows it as a table.
type Description []ColumnSummary

// ColumnSummary describes one column. What does not apply to its type, or needs more values, is NaN, nil or zero.
// Lists and maps are only counted.
//
// Up to 10,000 distinct values, everything is exact. Beyond that, the figures that Estimated names are estimates.
type ColumnSummary struct {
	// Name is that under which the column is written, and Type is that of a value which is not missing.
	Name, Type string
	// Count is the number of values. Missing counts the rest of the rows: nil, an absent [Optional], or NaN.
	Count, Missing int64
	// Distinct, as an estimate, has a standard error of 1%.
	Distinct int64
	// Min and Max are of the column's type.
	Min, Max any
	// Stdev divides by Count-1.
	Mean, Stdev float64
	// The quartiles are as for [Quantiles]. As estimates, they are off by less than 0.5% of the rows.
	Q1, Median, Q3 float64
	// Histogram counts the finite numbers or times in up to 16 bins of equal width. For text and booleans it has
	// the counts of the 16 commonest values.
	Histogram []int64
	// Commonest has up to five values of text or booleans, with their counts. Text is cut at 200 bytes. As estimates, the
	// counts are too low by at most 0.01% of the rows, and only values that stand out from that are listed.
	Commonest []Pair[string, int64]
	// Estimated lists which of "Distinct", "Q1", "Median", "Q3", "Histogram" and "Commonest" are not exact.
	Estimated []string
}

// Describe summarises each column, as [RDD.WriteCSV] divides the rows, in one job and in bounded memory.
func (r RDD[T]) Describe() (d Description, err error) {
	err = op.Describe(node(r), &d)
	return d, err
}

type describedRow struct {
	Column, Type   string
	Count, Missing int64
	Distinct       any
	Min            any
	Q1             any `heading:"25%"`
	Median         any
	Q3             any `heading:"75%"`
	Max            any
	Mean, Stdev    any
	Histogram      []int64 `display:"histogram"`
}

// DisplayTable is how a cell shows the description. Its layout is for people and may change.
func (d Description) DisplayTable() (rows any, notes []string, summary string) {
	table := make([]describedRow, len(d))
	for i, c := range d {
		table[i] = describedRow{
			c.Name, c.Type, c.Count, c.Missing, c.Distinct, c.Min, c.figure(c.Q1), c.figure(c.Median), c.figure(c.Q3), c.Max,
			c.figure(c.Mean), c.figure(c.Stdev), c.Histogram,
		}
		if c.Count > 0 && c.Distinct == 0 {
			table[i].Distinct = nil
		}
		notes, summary = append(notes, c.note()), fmt.Sprintf("%d rows", c.Count+c.Missing)
	}
	return table, notes, summary
}

func (c ColumnSummary) figure(x float64) any {
	if math.IsNaN(x) {
		return nil
	} else if _, ok := c.Min.(time.Duration); ok {
		return time.Duration(x)
	}
	return x
}

func (c ColumnSummary) note() string {
	var parts, values []string
	for _, p := range c.Commonest {
		values = append(values, fmt.Sprintf("%q (%d)", clip(p.Key, 24), p.Value))
	}
	if len(values) > 0 && c.Commonest[0].Value > 1 {
		parts = append(parts, "commonest: "+strings.Join(values, ", "))
	}
	if len(c.Estimated) > 0 {
		parts = append(parts, "estimated: "+strings.NewReplacer("q1, median, q3", "quartiles").Replace(strings.ToLower(strings.Join(c.Estimated, ", "))))
	}
	return diagnosis.Wrap(strings.Join(parts, "; "), "")
}
