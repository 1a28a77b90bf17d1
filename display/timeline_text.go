package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/output/render"
)

const (
	timelineColumns = terminalWidth - 5
	maxTextLanes    = 8 // more than this share lines
)

func timelineText(t timeline) string {
	lines := []string{render.Label(timelineTitle+": "+t.subject, terminalWidth-1), t.totals + " (skew = slowest / mean)"}
	for _, s := range t.stages {
		lines = append(lines, "",
			render.Label(strings.TrimSuffix(s.name+" at "+s.site, " at "), terminalWidth-1),
			fmt.Sprintf("  %s: %s, %s", s.skewText(), s.sizeText(), s.slowestText()))
		for _, lane := range textLanes(s, t.span) {
			lines = append(lines, "  │"+string(lane)+"│")
		}
	}
	lines = append(lines, fmt.Sprintf("  0%*s", timelineColumns+1, brief(t.span)), "  ░▒ tasks  █ slowest  × failed")
	if t.omitted > 0 {
		lines = append(lines, t.omission())
	}
	return strings.Join(lines, "\n")
}

func textLanes(s stageRow, span time.Duration) [][]rune {
	lines := make([][]rune, min(len(s.lanes), maxTextLanes))
	for i := range lines {
		lines[i] = []rune(strings.Repeat(" ", timelineColumns))
	}
	column := func(t time.Duration) int {
		return int(float64(t) * timelineColumns / float64(span))
	}
	const precedence = " ░▒█×"
	paint := func(line []rune, task scheduler.TaskTime, mark rune) {
		first := min(column(task.Start), timelineColumns-1)
		for c := first; c < max(column(task.End), first+1); c++ {
			if strings.IndexRune(precedence, mark) > strings.IndexRune(precedence, line[c]) {
				line[c] = mark
			}
		}
	}
	for i, lane := range s.lanes {
		for j, task := range lane {
			mark := []rune("▒░")[j%2]
			if task.Failed {
				mark = '×'
			} else if task == s.slowest {
				mark = '█'
			}
			paint(lines[i%len(lines)], task, mark)
		}
	}
	return lines
}
