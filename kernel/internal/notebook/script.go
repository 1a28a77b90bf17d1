package notebook

import (
	"go/token"
	"regexp"
	"strings"
)

// The marks between cells are those of Jupytext's percent format.
var (
	cellMark     = regexp.MustCompile(`^//\s*%%(\s.*)?$`)
	markdownMark = regexp.MustCompile(`\[(markdown|md)\]`)
	tagList      = regexp.MustCompile(`tags\s*=\s*\[([^]]*)\]`)
	commentStart = regexp.MustCompile(`(?m)^[ \t]*// ?`)
)

// splitScript cuts a script at its "// %%" lines, but not at those inside a string or a block comment.
func splitScript(source string) (cells []*Cell) {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	start, line, mark := 0, 1, ""
	cut := func(end int) {
		if c := scriptCell(mark, source[start:end], line); c != nil {
			cells = append(cells, c)
		}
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
	return cells
}

func scriptCell(mark, body string, line int) *Cell {
	if strings.TrimSpace(body) == "" {
		return nil
	}
	trimmed := strings.TrimLeft(body, "\n")
	c := &Cell{Kind: Code, Source: strings.TrimRight(trimmed, " \t\n"), Line: line + len(body) - len(trimmed)}
	if markdownMark.MatchString(mark) {
		c.Kind, c.Source = Markdown, commentStart.ReplaceAllString(c.Source, "")
	}
	if list := tagList.FindStringSubmatch(mark); list != nil {
		tags := []any{}
		for _, tag := range strings.FieldsFunc(list[1], func(r rune) bool { return strings.ContainsRune(`,"' `, r) }) {
			tags = append(tags, tag)
		}
		c.Metadata = object{"tags": tags}
	}
	return c
}
