package complete

import (
	"go/scanner"
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"
)

type placeKind int

const (
	inCode placeKind = iota
	inString
	inImport
	// inOther is a comment, a number or a rune, where nothing is offered.
	inOther
)

// place is what a cursor stands in. start is where the name, or the contents of the string, begin.
type place struct {
	kind  placeKind
	start int
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// locate returns the place at the end of code.
func locate(code string) place {
	file := token.NewFileSet().AddFile("", -1, len(code))
	unterminated := -1
	var s scanner.Scanner
	s.Init(file, []byte(code), func(at token.Position, message string) {
		if strings.HasSuffix(message, "not terminated") && !strings.HasPrefix(message, "escape") {
			unterminated = at.Offset
		}
	}, scanner.ScanComments)

	lastLine := strings.LastIndexByte(code, '\n') + 1
	importing, grouped := false, false
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		at := file.Offset(pos)
		open := at == unterminated && (at >= lastLine || code[at] == '`' || code[at] == '/')
		switch tok {
		case token.IMPORT:
			importing = true
		case token.LPAREN, token.RPAREN:
			grouped = importing && tok == token.LPAREN
		case token.SEMICOLON:
			importing = grouped
		case token.STRING:
			if open && importing {
				return place{inImport, at + 1}
			} else if open {
				return place{inString, at + 1}
			}
		case token.COMMENT, token.CHAR:
			if open || at >= lastLine && strings.HasPrefix(text, "//") {
				return place{kind: inOther}
			}
		case token.INT, token.FLOAT, token.IMAG:
			if at+len(text) == len(code) {
				return place{kind: inOther}
			}
		}
	}
	start := len(strings.TrimRightFunc(code, inName))
	if first, _ := utf8.DecodeRuneInString(code[start:]); importing || unicode.IsDigit(first) {
		return place{kind: inOther}
	}
	return place{inCode, start}
}
