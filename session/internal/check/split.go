package check

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// part is the kind of a stretch of a cell. Go's grammar allows each in a different place.
type part int

const (
	statementPart part = iota
	declarationPart
	importPart
	packagePart
)

type lexeme struct {
	offset int
	tok    token.Token
	// depth is the number of brackets around the token.
	depth int
}

// scan returns the tokens of code, the brackets left open, and whether it ends inside a raw string or comment.
func scan(code string) (lexemes []lexeme, depth int, unterminated bool) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), func(_ token.Position, message string) {
		unterminated = unterminated || message == "raw string literal not terminated" || message == "comment not terminated"
	}, 0)
	for {
		pos, tok, _ := s.Scan()
		switch tok {
		case token.EOF:
			return lexemes, depth, unterminated
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		lexemes = append(lexemes, lexeme{file.Offset(pos), tok, depth})
		if tok == token.LPAREN || tok == token.LBRACK || tok == token.LBRACE {
			depth++
		}
	}
}

// Incomplete reports whether code stops where more lines must follow.
func Incomplete(code string) bool {
	lexemes, depth, unterminated := scan(code)
	for _, l := range lexemes {
		if l.depth < 0 {
			return false
		}
	}
	return unterminated || depth > 0 || len(lexemes) > 0 && lexemes[len(lexemes)-1].tok != token.SEMICOLON
}

// split returns a copy of code for each part that occurs in it, with the other parts blanked so that positions hold.
func split(code string) map[part][]byte {
	lexemes, _, _ := scan(code)
	parts := map[part][]byte{}
	for len(lexemes) > 0 {
		n := 1
		for n < len(lexemes) && (lexemes[n-1].tok != token.SEMICOLON || lexemes[n-1].depth > 0) {
			n++
		}
		start, end := lexemes[0].offset, len(code)
		if n < len(lexemes) {
			end = lexemes[n].offset
		}
		kind := classify(lexemes[:n])
		if parts[kind] == nil {
			parts[kind] = blank(code)
		}
		copy(parts[kind][start:], code[start:end])
		lexemes = lexemes[n:]
	}
	return parts
}

func blank(code string) []byte {
	text := []byte(strings.Repeat(" ", len(code)))
	for i := range len(code) {
		if code[i] == '\n' {
			text[i] = '\n'
		}
	}
	return text
}

func classify(lexemes []lexeme) part {
	switch lexemes[0].tok {
	case token.PACKAGE:
		return packagePart
	case token.IMPORT:
		return importPart
	case token.TYPE, token.CONST:
		return declarationPart
	case token.FUNC:
		if declaresFunc(lexemes[1:]) {
			return declarationPart
		}
	}
	return statementPart
}

// declaresFunc tells "func name" and "func (receiver) name(" from a function literal, given what follows "func".
func declaresFunc(rest []lexeme) bool {
	if len(rest) > 0 && rest[0].tok == token.IDENT {
		return true
	}
	for i, l := range rest {
		if l.tok == token.RPAREN && l.depth == 0 {
			if i+1 == len(rest) || rest[i+1].tok != token.IDENT {
				return false
			}
			// Brackets hold a method's type parameters if parameters follow, and otherwise the type arguments of a result.
			next := slices.IndexFunc(rest[i+2:], func(l lexeme) bool {
				return l.depth == 0 && l.tok != token.LBRACK && l.tok != token.RBRACK
			})
			return next >= 0 && rest[i+2+next].tok == token.LPAREN
		}
	}
	return false
}

// endsInSemicolon reports whether the last token of code is a semicolon that was typed.
func endsInSemicolon(code string) bool {
	if !strings.Contains(code, ";") {
		return false
	}
	lexemes, _, _ := scan(code)
	return len(lexemes) > 0 && strings.HasPrefix(code[lexemes[len(lexemes)-1].offset:], ";")
}

// Empty reports whether code has only spaces and comments.
func Empty(code string) bool {
	lexemes, _, unterminated := scan(code)
	return len(lexemes) == 0 && !unterminated
}

// Depth returns how far to indent the line that continues code: one step for each line that has left a bracket open,
// and none inside a raw string or a comment.
func Depth(code string) int {
	lexemes, _, unterminated := scan(code)
	if unterminated {
		return 0
	}
	var open []int
	for _, l := range lexemes {
		open = open[:min(len(open), max(l.depth, 0))]
		if l.tok == token.LPAREN || l.tok == token.LBRACK || l.tok == token.LBRACE {
			open = append(open, strings.LastIndexByte(code[:l.offset], '\n'))
		}
	}
	if len(open) == 0 && Incomplete(code) {
		return 1
	}
	return len(slices.Compact(open))
}

// Parses reports whether code has the syntax of a cell.
func Parses(code string) bool {
	_, err := parse(token.NewFileSet(), "cell", code)
	return err == nil
}
