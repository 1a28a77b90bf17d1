package progress

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/output/mime"
)

// outcome is how work ended. A later one is worse.
type outcome int

const (
	succeeded outcome = iota
	stopped           // By its caller, as when a loop over rows breaks off.
	failed
	interrupted
)

// shownStages bounds the rows under a job.
const shownStages = 6

// thinnestShare keeps a few running tasks among thousands visible in a bar.
const thinnestShare = 0.03

// The markup inherits the theme's colours, and uses only what an untrusted notebook keeps.
const (
	lineStyle = `font-size:90%;line-height:1.7`
	faint     = `opacity:0.75`
)

func join(parts ...[]string) string { return strings.Join(slices.Concat(parts...), " · ") }

func bundle(p mime.Progress, markup string) mime.Bundle {
	p.Title, p.Detail = mime.Line(p.Title), mime.Line(p.Detail)
	b := mime.Plain(p.Title + ": " + p.Detail)
	b.Data[mime.HTML], b.Progress = []byte(`<div style="`+lineStyle+`">`+markup+"</div>"), &p
	return b
}

func heading(title, detail string) string {
	return fmt.Sprintf(`<b>%s</b> <span style="%s">%s</span>`, escape(title), faint, escape(detail))
}

func escape(text string) string { return html.EscapeString(mime.Line(text)) }

// bar draws the share that is done and, paler, the share that is running. It is grey if they are only the latest job's.
// A progress element would be white in a dark theme.
func bar(done, running float64, whole bool, width string) string {
	fill := "#3d85d1"
	if !whole {
		fill = "#8c8c8c"
	}
	if running > 0 {
		running = min(max(running, thinnestShare), 1-done)
	}
	const part = `<span style="float:left;height:8px;width:%.1f%%;background-color:%s;opacity:%g"></span>`
	return fmt.Sprintf(`<span style="display:inline-block;height:8px;width:%s;margin-right:8px;vertical-align:middle;`+
		`border-radius:4px;overflow:hidden;background-color:rgba(128,128,128,0.25)">`+part+part+"</span>",
		width, math.Floor(1000*done)/10, fill, 1.0, math.Floor(1000*running)/10, fill, 0.4)
}

// live shows running work. The notes are about other work in the same display.
func (s snapshot) live(notes []string) mime.Bundle {
	share, whole := s.fraction()
	elapsed := []string{exactly(s.elapsed())}
	markup := bar(share, s.runningShare(), whole, "160px") + heading(s.title, join(s.position(), elapsed, s.timeLeft(), notes)) + s.loop.trend()
	// A terminal may cut the line short, so the least important part is last.
	var inner []string
	switch {
	case s.iterating():
		inner = s.stagePosition()
		// One row whatever the job, or the cell would change its height several times a second.
		markup += s.stageRows(s.current(), 1)
	case len(s.stages) > 1:
		markup += s.stageRows(max(0, min(s.current()-shownStages/2, len(s.stages)-shownStages)), shownStages)
	}
	b := bundle(mime.Progress{Title: s.title, Detail: join(s.position(), s.timeLeft(), inner, elapsed, notes), Fraction: share}, "")
	// A notebook that is saved or reloaded keeps this state for good, so what it keeps must stay true.
	s.stages = idle(s.stages)
	kept := join([]string{"last seen at " + s.now.Format(time.TimeOnly) + ", after " + elapsed[0]}, s.position())
	b.Data[mime.Text] = []byte(b.Progress.Title + ": " + mime.Line(kept))
	b.Data[mime.HTML] = fmt.Appendf(nil, expiring, lineStyle, markup, heading(s.title, kept))
	return b
}

// expiring shows its second part, and for a few seconds its first in place of that. Each update starts the time anew.
const expiring = `<div style="%s"><style>` +
	`@keyframes sluice-show{from,to{max-height:40em;visibility:visible}}@keyframes sluice-hide{from,to{max-height:0;visibility:hidden}}` +
	`.sluice-running{animation:sluice-show 3s}.sluice-kept{animation:sluice-hide 3s}</style>` +
	`<div class="sluice-running" style="max-height:0;overflow:hidden;visibility:hidden">%s</div>` +
	`<div class="sluice-kept" style="overflow:hidden">… %s</div></div>`

// idle returns the stages with no task under way.
func idle(stages []Stage) []Stage {
	stages = slices.Clone(stages)
	for i := range stages {
		stages[i].Running = 0
	}
	return stages
}

func (s snapshot) stageRows(first, n int) string {
	var rows strings.Builder
	for i := first; i < min(first+n, len(s.stages)); i++ {
		stage := s.stages[i]
		parts := []string{fmt.Sprintf("stage %d/%d", i+1, len(s.stages)), stage.Name, fmt.Sprintf("%d/%d tasks", stage.Done, stage.Total)}
		switch {
		case stage.Running > 0:
			parts = append(parts, fmt.Sprintf("%d running", stage.Running))
		case stage.Done > 0 && stage.Done == stage.Total:
			parts = append(parts, exactly(stage.Advanced.Sub(stage.Began)))
		}
		total := float64(max(1, stage.Total))
		fmt.Fprintf(&rows, `<div style="margin-left:24px;%s">%s%s</div>`,
			faint, bar(float64(stage.Done)/total, float64(stage.Running)/total, true, "136px"), escape(join(parts)))
	}
	return rows.String()
}

// trend draws the latest values of the measure.
func (l loop) trend() string {
	if len(l.values) < 2 {
		return ""
	}
	low, high := slices.Min(l.values), slices.Max(l.values)
	if span := high - low; math.IsNaN(span) || math.IsInf(span, 0) || span == 0 {
		return ""
	}
	levels := []rune("▁▂▃▄▅▆▇")
	marks := make([]rune, len(l.values))
	for i, value := range l.values {
		marks[i] = levels[int(math.Round((value-low)/(high-low)*float64(len(levels)-1)))]
	}
	return `<span style="margin-left:8px;font-size:70%;opacity:0.55">` + string(marks) + "</span>"
}

func (how outcome) mark() string {
	return [...]string{`<span style="color:#2e9e57">✓</span> `, "■ ", `<span style="color:#e5534b">✗</span> `, `<span style="color:#c08519">■</span> `}[how]
}

// final is the one line that stays. That of a job with several stages unfolds to show them.
func (s snapshot) final(how outcome) mime.Bundle {
	s.stages = idle(s.stages)
	verb := [...]string{"done in ", "stopped after ", "failed after ", "interrupted after "}[how]
	p := mime.Progress{Title: s.title, Detail: join([]string{verb + exactly(s.elapsed())}, s.extent()), Fraction: 1, Done: true}
	if how != succeeded {
		p.Detail = join([]string{verb + exactly(s.elapsed())}, s.position())
		p.Fraction, _ = s.fraction()
	}
	markup := how.mark() + heading(p.Title, p.Detail) + s.loop.trend()
	if s.jobs == 1 && len(s.stages) > 1 {
		const unfolded = 4 * shownStages
		markup = "<details><summary>" + markup + "</summary>" + s.stageRows(max(0, s.current()+1-unfolded), unfolded) + "</details>"
	}
	return bundle(p, markup)
}

// tally sums up the work that has ended in a shared display.
type tally struct {
	title    string
	outcomes [interrupted + 1]int
	time     time.Duration
	// first is the last line of the first piece, which says more than a sum of one.
	first mime.Bundle
}

func (t *tally) add(s snapshot, how outcome) {
	switch {
	case t.count() == 0:
		t.title, t.first = s.title, s.final(how)
	case t.title != s.title:
		t.title = ""
	}
	t.outcomes[how]++
	t.time += s.elapsed()
}

func (t *tally) count() int {
	return t.outcomes[succeeded] + t.outcomes[stopped] + t.outcomes[failed] + t.outcomes[interrupted]
}

// beside says what else the display stands for, besides the work that it shows.
func (t *tally) beside(running int) (notes []string) {
	if running > 0 {
		notes = append(notes, fmt.Sprintf("%d more running", running))
	}
	if t != nil && t.count() > 0 {
		notes = append(notes, fmt.Sprintf("%d more ended", t.count()))
	}
	return notes
}

func (t *tally) final() mime.Bundle {
	if t.count() == 1 {
		return t.first
	}
	parts, worst := []string{fmt.Sprintf("%d more, %s in all", t.count(), exactly(t.time))}, succeeded
	for how, word := range []string{stopped: "stopped", failed: "failed", interrupted: "interrupted"} {
		if n := t.outcomes[how]; n > 0 && word != "" {
			parts, worst = append(parts, fmt.Sprintf("%d %s", n, word)), outcome(how)
		}
	}
	p := mime.Progress{Title: cmp.Or(t.title, "Jobs"), Detail: join(parts), Fraction: 1, Done: true}
	return bundle(p, worst.mark()+heading(p.Title, p.Detail))
}

// waiting is the display between two pieces of work.
func (t *tally) waiting() mime.Bundle {
	b := t.final()
	p := *b.Progress
	p.Done, b.Progress = false, &p
	return b
}
