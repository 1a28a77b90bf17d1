package engine

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// FindingKind is a kind of persistence bug.
type FindingKind int

// String gives "missing-persist" and so on.
func (k FindingKind) String() string { return diagnosis.Kind(k).String() }

const (
	// MissingPersist is a data set that was never persisted and was computed again.
	MissingPersist = FindingKind(diagnosis.MissingPersist)
	// LaggingPersist is a data set that was computed, then persisted, and so computed again.
	LaggingPersist = FindingKind(diagnosis.LaggingPersist)
	// UnnecessaryPersist is a data set that was released without a hit, and not computed again.
	UnnecessaryPersist = FindingKind(diagnosis.UnnecessaryPersist)
	// MissingUnpersist is a persisted data set that nothing can read again.
	MissingUnpersist = FindingKind(diagnosis.MissingUnpersist)
	// PrematureUnpersist is a data set that was released while it was still needed.
	PrematureUnpersist = FindingKind(diagnosis.PrematureUnpersist)
	// LaggingUnpersist is a data set that stayed, after its last hit, through an eviction or a whole job.
	LaggingUnpersist = FindingKind(diagnosis.LaggingUnpersist)
	// DifferentRows is the first data set of a lineage that gave other rows when it was computed again.
	DifferentRows = FindingKind(diagnosis.DifferentRows)
	// EmptyUnpersist is an Unpersist of a data set that was never persisted.
	EmptyUnpersist = FindingKind(diagnosis.EmptyUnpersist)
	// EvictionThrash is a persisted data set whose evictions have cost as much as computing all of it.
	EvictionThrash = FindingKind(diagnosis.EvictionThrash)
)

// Finding is a persistence bug: all the data sets with one kind of fault at one site.
type Finding struct {
	Kind FindingKind
	// Site is the line to change.
	Site Site
	// Source is the text of that line, if a cell has it.
	Source string
	// Message says what is wrong, Evidence what was seen, and Fix what to do. Their wording may change.
	Message  string
	Evidence string
	Fix      string
	// Count is the number of data sets, and IDs are those of up to 200 of them, in order.
	Count int
	IDs   []int
	// Time is about how long tasks spent computing again.
	Time time.Duration
	// Bytes is what was kept in vain, or about the size of what was computed again.
	Bytes int64 `display:"bytes"`
	// Serious is true for a finding that is shown under its cell unasked.
	Serious bool
}

// String gives the whole finding in a few lines.
func (f Finding) String() string {
	text := diagnosis.Wrap(f.heading(), "  ") + "\n" + diagnosis.Quote(f.Source)
	for _, part := range f.parts() {
		text += diagnosis.Wrap(fmt.Sprintf("  %-9s %s", part[0]+":", part[1]), "            ") + "\n"
	}
	return strings.TrimSuffix(text, "\n")
}

func (f Finding) heading() string { return fmt.Sprintf("%s at %s: %s", f.Kind, f.Site, f.Message) }

// parts returns labels and their texts.
func (f Finding) parts() [][2]string {
	var costs []string
	if f.Time > 0 {
		costs = append(costs, diagnosis.Duration(f.Time)+" of task time")
	}
	if f.Bytes > 0 {
		costs = append(costs, diagnosis.Size(f.Bytes))
	}
	parts := [][2]string{{"evidence", f.Evidence}, {"cost", strings.Join(costs, ", ")}, {"fix", f.Fix}}
	return slices.DeleteFunc(parts, func(part [2]string) bool { return part[1] == "" })
}

// DisplayHTML is the form for a notebook, which breaks the lines to fit its own width.
func (f Finding) DisplayHTML() string {
	text := `<div class="tex2jax_ignore mathjax_ignore" style="margin-bottom:0.8em"><b>` + html.EscapeString(f.heading()) + "</b>"
	if f.Source != "" {
		text += `<div style="margin:0.2em 0 0.2em 1.5em"><code>` + html.EscapeString(f.Source) + "</code></div>"
	}
	for _, part := range f.parts() {
		text += fmt.Sprintf(`<div style="margin-left:7em"><span style="float:left;margin-left:-5.5em;opacity:0.7">%s: </span>%s</div>`,
			part[0], html.EscapeString(part[1]))
	}
	return text + "</div>"
}

// Findings is the result of [Context.Diagnose].
type Findings []Finding

// String gives every finding, or says that there is none.
func (list Findings) String() string {
	if len(list) == 0 {
		return "No persistence problems found."
	}
	texts := make([]string, len(list))
	for i, f := range list {
		texts[i] = f.String()
	}
	return strings.Join(texts, "\n\n")
}

// DisplayHTML is the form for a notebook. It is empty if there is no finding.
func (list Findings) DisplayHTML() (text string) {
	for _, f := range list {
		text += f.DisplayHTML()
	}
	return text
}

// Diagnose returns the persistence bugs seen so far, gravest kind first. It runs no job. It runs the garbage collector
// if no cell's variable needs one of the persisted data sets.
func (sc *Context) Diagnose() Findings {
	rt := (*scheduler.Runtime)(sc)
	rt.SweepAll(rt.Tracker().Abandoned)
	var list Findings
	for _, f := range rt.Tracker().Diagnose(rt.Persisted()) {
		list = append(list, Finding{FindingKind(f.Kind), Site(f.Site), f.Source, f.Message, f.Evidence, f.Fix, f.Count, f.IDs, f.Time, f.Bytes, f.Serious})
	}
	return list
}

// ClearFindings forgets the findings so far, so that a fix can be judged by itself. Dead data sets are found again
// until they are released.
func (sc *Context) ClearFindings() { (*scheduler.Runtime)(sc).Tracker().Clear() }

// SetNotices says whether new serious findings are shown under a cell as it ends. They are at first.
func (sc *Context) SetNotices(on bool) { (*scheduler.Runtime)(sc).SetNotices(on) }
