package display

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"
)

func cacheText(stretches []stretch) string {
	labelWidth := 0
	for _, s := range stretches {
		labelWidth = max(labelWidth, utf8.RuneCountInString(s.label))
	}
	columns := terminalWidth - labelWidth - 25
	lines := []string{cacheTitle}
	for i, m := range stretches[0].measures {
		low, high, longest := extent(stretches, i)
		lines = append(lines, "", fmt.Sprintf("%-*s %9s %9s", labelWidth+columns+4, m.name, "peak", "at end"))
		for _, s := range stretches {
			c := s.curves[i]
			spark := sparkline(c.columnPeaks(s.duration, longest, columns), low, high)
			lines = append(lines, fmt.Sprintf("  %-*s  %-*s %9s %9s", labelWidth, s.label, columns, spark, m.text(c.peak()), m.text(c.end())))
		}
	}
	lines = append(lines, "")
	for _, s := range stretches {
		line := fmt.Sprintf("%s: %s in jobs, %s", s.label, brief(s.duration), s.baseline())
		lines = append(lines, strings.TrimSuffix(line, ", "))
	}
	return strings.Join(lines, "\n")
}

// columnPeaks returns the highest value in each column up to the curve's end, where all the columns span longest.
func (c curve) columnPeaks(end, longest time.Duration, columns int) []float64 {
	column := func(at time.Duration) int { return min(columns-1, int(float64(at)/float64(longest)*float64(columns))) }
	peaks := make([]float64, column(end)+1)
	held := 0.0
	for i := range peaks {
		peaks[i] = held
		for ; len(c) > 0 && column(c[0].at) <= i; c = c[1:] {
			peaks[i], held = max(peaks[i], c[0].high), c[0].last
		}
	}
	return peaks
}

// sparkline shows only the lowest value as a dot.
func sparkline(values []float64, low, high float64) string {
	levels := []rune("·▁▂▃▄▅▆▇█")
	line := make([]rune, len(values))
	for i, v := range values {
		line[i] = levels[int(math.Ceil((v-low)/(high-low)*8))]
	}
	return string(line)
}
