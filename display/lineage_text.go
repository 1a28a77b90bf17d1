package display

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

func lineageText(g graph) string {
	lines := []string{lineageTitle + " of " + g.subject, g.totals, ""}
	gutter := ""
	for i := range g.nodes {
		starts := slices.IndexFunc(g.loops, func(l span) bool { return l.first == i })
		heading := slices.IndexFunc(g.bands, func(b band) bool { return b.first == i })
		if starts >= 0 {
			lines, gutter = append(lines, "╭ loop of "+g.size(g.loops[starts])), "│"
		}
		if heading >= 0 {
			b := g.bands[heading]
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s stage %s %s", gutter, grouped(b.stage), b.recurrence())))
		}
		lines = append(lines, wrapped(fmt.Sprintf("%-4s", gutter), g.phrases(i))...)
		if slices.ContainsFunc(g.loops, func(l span) bool { return l.last == i }) {
			lines, gutter = append(lines, "╰"), ""
		}
	}
	return strings.Join(lines, "\n")
}

func (b band) recurrence() string {
	if b.others == 0 {
		return ""
	}
	return "and " + grouped(b.others) + " more"
}

// phrases describes a node and its inputs.
func (g graph) phrases(i int) []string {
	n := g.nodes[i]
	phrases := []string{fmt.Sprintf("#%d %s", n.id, n.operator), n.name}
	if n.site != "" {
		phrases = append(phrases, "at "+n.site)
	}
	for _, e := range g.edges {
		if e.to != i {
			continue
		}
		input := fmt.Sprintf("#%d", g.nodes[e.from].id)
		if e.loops() {
			input = "previous " + input
		}
		if e.shuffle {
			input = "shuffle of " + input
		}
		phrases = append(phrases, "← "+input)
	}
	for _, m := range n.marks {
		phrases = append(phrases, "["+m.text+"]")
	}
	return slices.DeleteFunc(phrases, func(s string) bool { return s == "" })
}

// wrapped breaks lines only between phrases.
func wrapped(indent string, phrases []string) []string {
	lines := []string{indent + phrases[0]}
	for _, phrase := range phrases[1:] {
		if last := &lines[len(lines)-1]; utf8.RuneCountInString(*last+phrase)+1 < terminalWidth {
			*last += " " + phrase
		} else {
			lines = append(lines, indent+"    "+phrase)
		}
	}
	return lines
}
