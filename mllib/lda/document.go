package lda

import (
	"fmt"
	"math"
)

// Document is a bag of words.
// Counts may be fractions, a repeated term adds up, and it may be empty.
type Document struct {
	// Label is the caller's own mark for the document. Fitting ignores it, and it need not be unique.
	Label float64
	// Terms lists indices into the vocabulary, from 0, in any order. If it is nil, Counts is dense: it has an entry for
	// every term in turn.
	Terms []int
	// Counts says how often each of the terms occurs.
	Counts []float64
	// Name is the caller's too, such as the path of the document's file.
	Name string `saved:"added"`
}

// Format prints the fields as fmt does for any struct, but leaves out an empty name.
func (d Document) Format(f fmt.State, verb rune) {
	type Document struct {
		Label  float64
		Terms  []int
		Counts []float64
	}
	formatNamed(f, verb, d.Name, Document{d.Label, d.Terms, d.Counts})
}

func formatNamed(f fmt.State, verb rune, name string, numbers any) {
	if name != "" {
		_, _ = fmt.Fprintf(f, "%q:", name)
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), numbers)
}

// mention says which document an error is about.
func (d Document) mention() string {
	if d.Name != "" {
		return fmt.Sprintf("the document %q", d.Name)
	}
	return fmt.Sprintf("the document with the label %v", d.Label)
}

const (
	// maxTerm is the largest term index, as in Spark.
	maxTerm = math.MaxInt32 - 1
	// A count that is not zero lies between these, which keeps the arithmetic in the range of single precision.
	minCount, maxCount = 1e-15, 1e15
)

func (d Document) term(i int) int {
	if d.Terms == nil {
		return i
	}
	return d.Terms[i]
}

func (d Document) validate() error {
	if d.Terms != nil && len(d.Terms) != len(d.Counts) {
		return fmt.Errorf("it has %d terms but %d counts", len(d.Terms), len(d.Counts))
	}
	for i, count := range d.Counts {
		if term := d.term(i); term < 0 || term > maxTerm {
			return fmt.Errorf("term %d is not between 0 and %d", term, maxTerm)
		}
		if !validCount(count) {
			return fmt.Errorf("term %d has the count %v, but counts must be finite and not negative", d.term(i), count)
		}
		if count > maxCount || count > 0 && count < minCount {
			return fmt.Errorf("term %d has the count %v, which is beyond the limits of %v and %v", d.term(i), count, minCount, maxCount)
		}
	}
	return nil
}

func validCount(count float64) bool { return count >= 0 && !math.IsInf(count, 1) }
