package notebook

import (
	"go/scanner"
	"go/token"
	"iter"
	"regexp"
)

// lexeme is a token and the offset at which it starts.
type lexeme struct {
	token  token.Token
	text   string
	offset int
}

// lex yields the tokens of source, comments included. Errors are left for the session to report.
func lex(source string) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		file := token.NewFileSet().AddFile("", -1, len(source))
		var s scanner.Scanner
		s.Init(file, []byte(source), nil, scanner.ScanComments)
		for {
			pos, tok, text := s.Scan()
			if tok == token.EOF || !yield(lexeme{tok, text, file.Offset(pos)}) {
				return
			}
		}
	}
}

var (
	// Go follows %time on its line.
	magicLine = regexp.MustCompile(`^(%time\b|!(.*\\\r?\n)*.*|[%?].*)`)
	// The lines below these are text, up to the next cell.
	textMagic = regexp.MustCompile(`^%%(bash|sh|writefile)\b`)
	nextCell  = regexp.MustCompile(`(?m)^// ?%%(\s|$)`)
	// This is a command that Go could not be, such as "files := !ls /*".
	assignedCommand = regexp.MustCompile(`^[\pL_][\pL\pN_]*\s*:?=\s*![\w./-]+[ \t]+(/\*|[^-+*/&|=!<>(\[\s]|-\w+[ \t]+[^-+*&|\s]).*`)
	negatedCall     = regexp.MustCompile(`^!\s*[\pL\pN_.]*\(`)
)

// goOnly puts spaces in place of magics and shell commands. Read as Go, "!ls /*" would hide all that follows it.
func goOnly(source string) string {
	kept := []byte(source)
	for from := 0; ; {
		start, end := firstMagic(source[from:])
		if start == end {
			return string(kept)
		}
		for i := from + start; i < from+end; i++ {
			if kept[i] != '\n' {
				kept[i] = ' '
			}
		}
		from += end
	}
}

// firstMagic looks wherever a statement could start.
func firstMagic(source string) (start, end int) {
	depth, fresh := 0, true
	for l := range lex(source) {
		if rest := source[l.offset:]; fresh && depth <= 0 && !negatedCall.MatchString(rest) {
			if textMagic.MatchString(rest) {
				if next := nextCell.FindStringIndex(rest); next != nil {
					return l.offset, l.offset + next[0]
				}
				return l.offset, len(source)
			}
			if magic := magicLine.FindString(rest) + assignedCommand.FindString(rest); magic != "" {
				return l.offset, l.offset + len(magic)
			}
		}
		depth += nesting(l.token)
		fresh = l.token == token.SEMICOLON && l.text == "\n" || fresh && l.token == token.COMMENT
	}
	return 0, 0
}

// nesting is the change that a token makes to the depth of brackets.
func nesting(t token.Token) int {
	switch t {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}
