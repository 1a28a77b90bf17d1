package display

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	terminalWidth = 80
	maxTextBlocks = 32 // with more, only the busiest are listed
	busiestBlocks = 5  // of each measure
	noBlocks      = "no blocks to show"
)

func blockLoadText(sides []side) string {
	if len(sides) == 0 {
		return "ALS block load: " + noBlocks
	}
	layout := newTextLayout(sides)
	parts := []string{"ALS block load (skew = max / mean)"}
	for _, s := range sides {
		parts = append(parts, layout.side(s))
	}
	return strings.Join(parts, "\n\n")
}

// A textLayout holds the widths that line up both sides: of the row labels, each measure's numbers, and a bar.
type textLayout struct {
	label   int
	numbers []int
	bar     int
}

func newTextLayout(sides []side) textLayout {
	t := textLayout{label: len("block"), numbers: make([]int, len(sides[0].loads))}
	for _, s := range sides {
		t.label = max(t.label, len(strconv.Itoa(slices.Max(s.blocks))))
		for i, l := range s.loads {
			t.numbers[i] = max(t.numbers[i], len(grouped(l.total())), len(l.meanText()), len([]rune(l.skewText())))
		}
	}
	free := terminalWidth - 1 - t.label
	for _, width := range t.numbers {
		free -= width + 3
	}
	t.bar = max(4, free/len(t.numbers))
	return t
}

func (t textLayout) side(s side) string {
	listed := listedBlocks(s)
	heading := s.title() + ": " + s.size()
	if len(listed) < len(s.blocks) {
		heading += fmt.Sprintf(" (the busiest %d are listed)", len(listed))
	}
	names := fmt.Sprintf("%*s", t.label, "block")
	for i, l := range s.loads {
		names += fmt.Sprintf("  %-*s", t.numbers[i]+1+t.bar, l.name)
	}
	lines := []string{heading, strings.TrimRight(names, " ")}
	for _, at := range listed {
		lines = append(lines, t.row(s, strconv.Itoa(s.blocks[at]), func(l load) (string, string) {
			return grouped(l.values[at]), solidBar(t.length(l, float64(l.values[at])))
		}))
	}
	mean := t.row(s, "mean", func(l load) (string, string) {
		return l.meanText(), strings.Repeat("░", int(math.Round(t.length(l, l.mean()))))
	})
	total := t.row(s, "total", func(l load) (string, string) { return grouped(l.total()), "" })
	skew := t.row(s, "skew", func(l load) (string, string) { return l.skewText(), "" })
	return strings.Join(append(lines, mean, total, skew), "\n")
}

func (t textLayout) row(s side, label string, cell func(load) (number, bar string)) string {
	line := fmt.Sprintf("%*s", t.label, label)
	for i, l := range s.loads {
		number, bar := cell(l)
		line += fmt.Sprintf("  %*s %-*s", t.numbers[i], number, t.bar, bar)
	}
	return strings.TrimRight(line, " ")
}

// length is how many characters the bar for value takes.
func (t textLayout) length(l load, value float64) float64 {
	return value / float64(max(l.peak(), 1)) * float64(t.bar)
}

// solidBar draws to an eighth of a character. Only zero has no bar.
func solidBar(length float64) string {
	if length == 0 {
		return ""
	}
	eighths := max(1, int(math.Round(length*8)))
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// listedBlocks returns the positions of all the blocks or, if they are many, of the busiest by each measure.
func listedBlocks(s side) []int {
	all := make([]int, len(s.blocks))
	for i := range all {
		all[i] = i
	}
	if len(all) <= maxTextBlocks {
		return all
	}
	var listed []int
	for _, l := range s.loads {
		slices.SortFunc(all, func(a, b int) int { return cmp.Or(cmp.Compare(l.values[b], l.values[a]), cmp.Compare(a, b)) })
		listed = append(listed, all[:busiestBlocks]...)
	}
	slices.Sort(listed)
	return slices.Compact(listed)
}
