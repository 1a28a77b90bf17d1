package notebook

import (
	"fmt"
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

// A script is in Jupytext's percent format.
var (
	header       = regexp.MustCompile(`\A(//.*\n|\n)*?// ?---\n(//.*\n)*?// ?jupyter:.*\n(//.*\n)*?// ?---\n`)
	formatName   = regexp.MustCompile(`format_name: *(\w+)`)
	bareMagics   = regexp.MustCompile(`format_name: *hydrogen|comment_magics: *false`)
	cellMark     = regexp.MustCompile(`^//\s*(%%+(\s.*)?|In\[[0-9 ]*\]:?\s*|<codecell>\s*)$`)
	kindMark     = regexp.MustCompile(`\[(markdown|md|raw)\]`)
	tagList      = regexp.MustCompile(`\btags"?\s*[=:]\s*\[([^]]*)\]`)
	textOption   = regexp.MustCompile(`\b(language|magic_args)"?\s*[=:]\s*("(\\.|[^"])*")`)
	inactiveMark = regexp.MustCompile(`\bactive("?\s*[=:]\s*"|-)([\w.,-]*)|"frozen": *true`)
	commentStart = regexp.MustCompile(`(?m)^[ \t]*// ?`)

	// Jupytext adds a comment mark to each line that looks like a magic, even in a raw string or already in a comment.
	escaped = regexp.MustCompile(`(?m)^// ?((// ?)*(!\*?|%{1,3})[a-zA-Z])`)
	// Without its header, only a comment that is hardly anything else counts. "// %d rows" does not.
	escapedMagic   = regexp.MustCompile(`^// %%?[a-z]{2,}(\s|$)`)
	escapedCommand = regexp.MustCompile(`^// ![a-zA-Z]`)
	bareMagic      = regexp.MustCompile(`(?m)^(!|%%?)[a-zA-Z]`)
)

// parseScript returns the notebook that Jupytext would have written a script from.
func parseScript(source string) (*Notebook, error) {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	if !strings.Contains(source, "\n") { // Go would read it all as one line, and often as one comment.
		source = strings.ReplaceAll(source, "\r", "\n")
	}
	front := header.FindString(source)
	if m := formatName.FindStringSubmatch(front); m != nil && m[1] != "percent" && m[1] != "hydrogen" {
		return nil, fmt.Errorf(`the script is in Jupytext's %s format; convert it with "jupytext --to go:percent"`, m[1])
	}
	// Blank lines in place of the header keep the numbers of the others.
	source = strings.Repeat("\n", strings.Count(front, "\n")) + source[len(front):]
	nb := &Notebook{}
	// Jupytext leaves no magic bare, so a script that has one was written by hand, and its comments are comments.
	mayBeEscaped := front == "" && !bareMagic.MatchString(source)
	for _, part := range splitScript(source) {
		c := part.cell()
		if c == nil {
			continue
		}
		switch nb.Cells = append(nb.Cells, c); {
		case c.Kind != Code || part.inactive():
		case part.option("language") != "" && part.option("language") != "go":
			magic := strings.TrimSpace("%%" + part.option("language") + " " + part.option("magic_args"))
			c.Source = magic + "\n" + commentStart.ReplaceAllString(c.Source, "")
		case front != "" && !bareMagics.MatchString(front):
			c.Source = escaped.ReplaceAllString(c.Source, "$1")
		case mayBeEscaped && part.mark != "":
			nb.Warnings = append(nb.Warnings, unescapeMagics(c)...)
		}
	}
	return nb, nil
}

// unescapeMagics restores the magics of a script that has no header. It does not run a shell command on a guess.
func unescapeMagics(c *Cell) (warnings []string) {
	source, depth := c.Source, 0
	for l := range lex(source) {
		depth += nesting(l.token)
		if l.token != token.COMMENT || depth != 0 || l.offset > 0 && source[l.offset-1] != '\n' {
			continue
		}
		if escapedMagic.MatchString(l.text) {
			at := l.offset - (len(source) - len(c.Source))
			c.Source = c.Source[:at] + c.Source[at+len("// "):]
		} else if escapedCommand.MatchString(l.text) {
			warnings = append(warnings, fmt.Sprintf(
				`line %d is taken for a comment, since the script has no Jupytext header; to run the command, remove its "// "`,
				c.Line+strings.Count(source[:l.offset], "\n")))
		}
	}
	return warnings
}

// scriptPart is a mark between cells, the text up to the next, and the line of the mark.
type scriptPart struct {
	mark, body string
	line       int
}

// splitScript cuts a script at its "// %%" lines, but not at those inside a string or a block comment.
func splitScript(source string) (parts []scriptPart) {
	start, line, mark := 0, 1, ""
	cut := func(end int) {
		parts = append(parts, scriptPart{mark, source[start:end], line})
		line += strings.Count(source[start:end], "\n")
	}
	for l := range lex(goOnly(source)) {
		if l.token != token.COMMENT || !cellMark.MatchString(l.text) {
			continue
		}
		if lineStart := strings.LastIndexByte(source[:l.offset], '\n') + 1; strings.TrimSpace(source[lineStart:l.offset]) == "" {
			cut(lineStart)
			start, mark = l.offset+len(l.text), l.text
		}
	}
	cut(len(source))
	return parts
}

func (p scriptPart) option(name string) string {
	for _, m := range textOption.FindAllStringSubmatch(p.mark, -1) {
		if value, err := strconv.Unquote(m[2]); m[1] == name && err == nil {
			return value
		}
	}
	return ""
}

// inactive reports whether the cell is all comments because it is meant for the notebook alone.
func (p scriptPart) inactive() bool {
	m := inactiveMark.FindStringSubmatch(p.mark)
	return m != nil && !strings.Contains(m[2], "go")
}

// cell returns nil for a blank part.
func (p scriptPart) cell() *Cell {
	if strings.TrimSpace(p.body) == "" {
		return nil
	}
	trimmed := strings.TrimLeft(p.body, "\n")
	c := &Cell{Kind: Code, Source: strings.TrimRight(trimmed, " \t\n"), Line: p.line + len(p.body) - len(trimmed)}
	if m := kindMark.FindStringSubmatch(p.mark); m != nil {
		if c.Kind, c.Source = Markdown, commentStart.ReplaceAllString(c.Source, ""); m[1] == Raw {
			c.Kind = Raw
		}
	}
	if list := tagList.FindStringSubmatch(p.mark); list != nil {
		tags := []any{}
		for _, tag := range strings.FieldsFunc(list[1], func(r rune) bool { return strings.ContainsRune(`,"' `, r) }) {
			tags = append(tags, tag)
		}
		c.Metadata = object{"tags": tags}
	}
	return c
}
