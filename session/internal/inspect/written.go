package inspect

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/check"
)

// leading matches what may precede a name that its line is about, unlike a parameter.
var leading = regexp.MustCompile(`^\s*(func\s*(\(.*\))?|type|var|const)?\s*([\pL\pN_]+\s*,\s*)*$`)

// written returns the comment and the source of the declaration whose name is at a place in a cell. The comment is
// the one directly above, or else the one that ends a declaration of one line.
func written(code string, at token.Position, name string) (doc, source string) {
	lines := slices.Collect(strings.Lines(code))
	if at.Line < 1 || at.Line > len(lines) || at.Column < 1 || at.Column > len(lines[at.Line-1]) {
		return "", ""
	}
	// The repair of unfinished code can have moved the name.
	if line := lines[at.Line-1]; !strings.HasPrefix(line[at.Column-1:], name) || !leading.MatchString(line[:at.Column-1]) {
		return "", ""
	}
	end := at.Line
	for end < len(lines) && check.Incomplete(strings.Join(lines[at.Line-1:end], "")) {
		end++
	}
	above, beside := comments(code, at.Line)
	if doc = above.Text(); doc == "" && end == at.Line {
		doc = beside.Text()
	}
	return strings.TrimSpace(doc), strings.TrimSpace(strings.Join(lines[at.Line-1:end], ""))
}

// comments returns the comments that fill the lines directly above a line, and those that begin on it.
func comments(code string, line int) (above, beside *ast.CommentGroup) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	above, beside = &ast.CommentGroup{}, &ast.CommentGroup{}
	lastCode, lastComment := 0, 0
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		first := file.PositionFor(pos, false).Line
		last := first + strings.Count(text, "\n")
		switch {
		case first > line || tok == token.SEMICOLON:
		case tok != token.COMMENT:
			lastCode = last
		case first == line:
			beside.List = append(beside.List, &ast.Comment{Text: text})
		case first > lastCode:
			if first > lastComment+1 {
				above.List = nil
			}
			above.List, lastComment = append(above.List, &ast.Comment{Text: text}), last
		}
	}
	if lastComment != line-1 {
		above.List = nil
	}
	return above, beside
}
