package display

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/mllib/als"
)

// BlockLoad charts the result of [als.AnalyzeBlocks]: the ratings, solves, in-links and out-links of each block, for
// users and for products. Each panel marks the mean, and states the total and the skew: the maximum over the mean.
// An iteration waits for its busiest block, so a skew of 1 is the best there is.
//
// The panels are NumRatings, Count, NumInLinks and NumOutLinks. The busiest block is darker, and a skew of 1.5 or more
// is red. With more than 32 blocks, the text form lists the five busiest by each measure. An unknown category or a
// negative count is an error.
func BlockLoad(stats []als.BlockStats) Chart {
	sides, err := splitSides(stats)
	if err != nil {
		return Chart{err: err}
	}
	figure := blockLoadFigure(sides)
	figure.Text = blockLoadText(sides)
	return Chart{figure: figure}
}

// A side is the blocks of the users, or of the products, in index order.
type side struct {
	category string
	blocks   []int // their indices
	loads    []load
}

// A load is one measure of each block of a side.
type load struct {
	name   string
	values []int
}

// splitSides returns the sides that have blocks, users first.
func splitSides(stats []als.BlockStats) ([]side, error) {
	sides := []side{newSide("user"), newSide("product")}
	byIndex := func(a, b als.BlockStats) int { return cmp.Compare(a.Index, b.Index) }
	for _, b := range slices.SortedStableFunc(slices.Values(stats), byIndex) {
		at := slices.IndexFunc(sides, func(s side) bool { return strings.EqualFold(s.category, b.Category) })
		if at < 0 {
			return nil, fmt.Errorf(`display: block %d has category %q, not "user" or "product"`, b.Index, b.Category)
		}
		s := &sides[at]
		s.blocks = append(s.blocks, b.Index)
		for i, value := range []int{b.NumRatings, b.Count, b.NumInLinks, b.NumOutLinks} {
			if value < 0 {
				return nil, fmt.Errorf("display: %s block %d has %d %s", s.category, b.Index, value, s.loads[i].name)
			}
			s.loads[i].values = append(s.loads[i].values, value)
		}
	}
	return slices.DeleteFunc(sides, func(s side) bool { return len(s.blocks) == 0 }), nil
}

func newSide(category string) side {
	return side{category: category, loads: []load{{name: "ratings"}, {name: "solves"}, {name: "in-links"}, {name: "out-links"}}}
}

// title is "Users" or "Products".
func (s side) title() string { return capitalized(s.category) + "s" }

// size is such as "8 blocks, 2 empty".
func (s side) size() string {
	text := grouped(len(s.blocks)) + " block"
	if len(s.blocks) != 1 {
		text += "s"
	}
	empty := 0
	for i := range s.blocks {
		if !slices.ContainsFunc(s.loads, func(l load) bool { return l.values[i] > 0 }) {
			empty++
		}
	}
	if empty > 0 {
		text += ", " + grouped(empty) + " empty"
	}
	return text
}

func (l load) peak() int { return slices.Max(l.values) }

func (l load) total() (sum int) {
	for _, v := range l.values {
		sum += v
	}
	return sum
}

func (l load) mean() float64 { return float64(l.total()) / float64(len(l.values)) }

// skew is NaN if there is no load at all.
func (l load) skew() float64 { return float64(l.peak()) / l.mean() }

func (l load) skewText() string {
	if l.peak() == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.2f×", l.skew())
}

func (l load) meanText() string {
	mean := l.mean()
	if mean >= 1000 {
		return grouped(int(mean + 0.5))
	}
	return strconv.FormatFloat(mean, 'g', 4, 64)
}

// grouped writes a count with commas between the thousands.
func grouped(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
