// Package diagnose is the command "sluice diagnose", which reports on Spark's event logs. Its page is that of a
// notebook with only outputs.
package diagnose

import (
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/eventlog"
	"github.com/sluice/sluice/internal/output/render"
	"github.com/sluice/sluice/kernel/internal/notebook"
	"github.com/sluice/sluice/kernel/internal/wire"
)

// Command is what to report on, and how.
type Command struct {
	// Logs has one event log, or those of a program before and after a change.
	Logs []string
	// Output, if set, is the .html or .ipynb file that receives the report with its charts.
	Output string
	// JSON prints one JSON object in place of the text.
	JSON bool
	// Strict makes any finding of the last log an error, once all has been written.
	Strict bool
}

// Run reads the logs and prints the report.
func (c Command) Run(to io.Writer) (err error) {
	if len(c.Logs) != 1 && len(c.Logs) != 2 {
		return fmt.Errorf("diagnose takes one log or two, not %d", len(c.Logs))
	}
	var target *notebook.Target
	if c.Output != "" {
		if target, err = notebook.NewTarget(c.Output); err != nil {
			return err
		}
	}
	apps := make([]*eventlog.App, len(c.Logs))
	for i, path := range c.Logs {
		if target != nil && target.Is(path) {
			return fmt.Errorf("%s: the output would replace the log", path)
		}
		if apps[i], err = eventlog.Open(path); err != nil {
			return err
		}
	}
	sections := report(apps)
	if target != nil { // First, since the reader of a pipe may leave.
		if err := target.Save(page(append(sections, charts(apps)...))); err != nil {
			return err
		}
	}
	if c.JSON {
		err = writeJSON(to, apps)
	} else {
		_, err = io.WriteString(to, text(sections))
	}
	if findings := apps[len(apps)-1].Diagnose(); c.Strict && len(findings) > 0 {
		err = errors.Join(err, fmt.Errorf("--strict: %s has %s", c.Logs[len(apps)-1], briefly(findings[:1])+more(len(findings)-1)))
	}
	return err
}

func more(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}

// A section has a heading of ours, which is Markdown. What comes from a log is among the values, which stay text.
type section struct {
	heading string
	values  []any
}

// lines is text that is shown without quotes.
type lines []string

func (l lines) String() string { return strings.Join(l, "\n") }

// DisplayHTML lets a page wrap long lines.
func (l lines) DisplayHTML() string {
	return `<p style="white-space:pre-wrap">` + html.EscapeString(l.String()) + "</p>"
}

func briefly(findings engine.Findings) string {
	var list lines
	for _, f := range findings {
		list = append(list, fmt.Sprintf("%s at %s", f.Kind, f.Site))
	}
	return list.String()
}

func report(apps []*eventlog.App) []section {
	last := apps[len(apps)-1]
	sections, after := []section{{"Application", []any{lines{last.String()}}}}, ""
	if len(apps) == 2 {
		c := eventlog.Compare(apps[0], last)
		sections, after = []section{
			{"Applications", []any{lines{"before: " + apps[0].String(), "after:  " + last.String()}}},
			{"What the change saved", []any{c}},
		}, ", after"
		if len(c.Fixed) > 0 {
			sections = append(sections, section{"Fixed", []any{lines{briefly(c.Fixed)}}})
		}
	}
	return append(sections,
		section{"Findings" + after, []any{last.Diagnose()}},
		section{"Cached at the end" + after, []any{last.PersistentRDDs()}},
		section{"Limits", []any{lines(last.Limits())}})
}

func charts(apps []*eventlog.App) []section {
	const mostLineages = 10
	last := apps[len(apps)-1]
	histories := []any{display.CacheHistory(last)}
	if len(apps) == 2 {
		before := display.CacheHistory(apps[0])
		if both := display.Overlay(before, display.CacheHistory(last)); both.Err() == nil {
			histories[0] = both
		} else { // Only one has sizes.
			histories = []any{before, histories[0]}
		}
	}
	sections := []section{{"Charts", append(histories, display.Timeline(last))}}
	var lineages []any
	findings := last.Diagnose()
	for i, f := range findings[:min(len(findings), mostLineages)] {
		lineages = append(lineages, lines{briefly(findings[i : i+1])}, display.Lineage(last.RDD(f.IDs[len(f.IDs)-1])))
	}
	if len(findings) > mostLineages {
		lineages = append(lineages, lines{strings.TrimSpace(more(len(findings)-mostLineages)) + ", which are not drawn"})
	}
	if len(lineages) > 0 {
		sections = append(sections, section{"The lineage behind each finding", lineages})
	}
	return sections
}

func text(sections []section) string {
	var parts []string
	for _, s := range sections {
		part := "== " + s.heading + "\n"
		for _, v := range s.values {
			if whole, ok := v.(fmt.Stringer); ok { // A cell would cut a long list of findings short.
				part += whole.String() + "\n"
			} else {
				part += strings.TrimSuffix(render.Text(v), "\n") + "\n"
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "\n")
}

func page(sections []section) *notebook.Notebook {
	nb := &notebook.Notebook{Title: "Spark event log", Metadata: map[string]any{}}
	add := func(c *notebook.Cell) {
		c.ID, c.Metadata = fmt.Sprint("cell-", len(nb.Cells)+1), map[string]any{}
		nb.Cells = append(nb.Cells, c)
	}
	add(&notebook.Cell{Kind: notebook.Markdown, Source: "# " + nb.Title})
	for _, s := range sections {
		outputs := &notebook.Cell{Kind: notebook.Code}
		for _, v := range s.values {
			outputs.Outputs = append(outputs.Outputs, wire.NewDisplay(render.Value(v)))
		}
		add(&notebook.Cell{Kind: notebook.Markdown, Source: "## " + s.heading})
		add(outputs)
	}
	return nb
}
