package display

import (
	"html"
	"regexp"
	"strings"

	"github.com/sluice/sluice/internal/output/mime"
)

// Markdown is displayed formatted in a notebook, and as it is written in a terminal.
type Markdown string

// DisplayMarkdown returns m.
func (m Markdown) DisplayMarkdown() string { return string(m) }

// HTML is displayed as it is in a notebook, so pass any data in it through [html.EscapeString]. A terminal shows its
// text without the tags.
type HTML string

// DisplayHTML returns h.
func (h HTML) DisplayHTML() string { return string(h) }

var (
	unseenHTML = regexp.MustCompile(`(?is)<!--.*?-->|<script\b.*?</script\s*>|<style\b.*?</style\s*>`)
	htmlTag    = regexp.MustCompile(`<[/!]?([a-zA-Z][a-zA-Z0-9]*)(?:"[^"]*"|'[^']*'|[^'">])*>`)
)

// DisplayText returns the text of h, with a line for each block.
func (h HTML) DisplayText() string {
	text := htmlTag.ReplaceAllStringFunc(unseenHTML.ReplaceAllString(string(h), ""), func(tag string) string {
		switch strings.ToLower(htmlTag.FindStringSubmatch(tag)[1]) {
		case "br", "hr", "p", "div", "li", "tr", "pre", "blockquote", "summary", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6":
			return "\n"
		case "td", "th":
			return " "
		}
		return ""
	})
	var lines []string
	for line := range strings.Lines(html.UnescapeString(text)) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, mime.Line(strings.Join(words, " ")))
		}
	}
	if lines == nil {
		return "(HTML with no text)"
	}
	return strings.Join(lines, "\n")
}
