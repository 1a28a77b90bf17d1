package edit

import (
	"go/scanner"
	"go/token"
	"go/types"
	"iter"
	"strings"

	"github.com/sluice/sluice/internal/output/console"
)

const blanks = " \t"

// lexeme is a token and its bytes. The line of a magic or a shell command is one lexeme.
type lexeme struct {
	token      token.Token
	start, end int
	magic      bool
}

// lexemes leaves out the semicolons that Go inserts. It tolerates any text.
func lexemes(code string) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		var s scanner.Scanner
		var file *token.File
		base, previous := 0, token.SEMICOLON
		restart := func(at int) {
			base, file = at, token.NewFileSet().AddFile("", -1, len(code)-at)
			s.Init(file, []byte(code[at:]), nil, scanner.ScanComments)
		}
		for restart(0); ; {
			pos, tok, literal := s.Scan()
			l := lexeme{token: tok, start: base + file.Offset(pos)}
			switch {
			case tok == token.EOF:
				return
			case tok == token.SEMICOLON && literal == "\n":
				previous = tok
				continue
			case (tok == token.REM || tok == token.NOT) && previous == token.SEMICOLON && isMagic(code, l.start):
				line, _, _ := strings.Cut(code[l.start:], "\n")
				l.end, l.magic = l.start+len(line), true
				// %time and %timeit go on with Go.
				if name, _, _ := strings.Cut(line, " "); strings.HasPrefix(name, "%time") {
					l.end = l.start + len(name)
				}
				restart(l.end)
				tok = token.SEMICOLON
			case literal == "":
				l.end = l.start + len(tok.String())
			default:
				l.end = min(l.start+len(literal), len(code))
			}
			if tok != token.COMMENT {
				previous = tok
			}
			if !yield(l) {
				return
			}
		}
	}
}

func isMagic(code string, at int) bool {
	return strings.Trim(code[lineStart(code, at):at], blanks) == ""
}

// highlight returns the style of each byte.
func highlight(code string) []console.Style {
	styles := make([]console.Style, len(code))
	selected := false
	for l := range lexemes(code) {
		style := console.Plain
		switch {
		case l.magic:
			style = console.Yellow
		case l.token == token.COMMENT:
			style = console.Faint
		case l.token.IsKeyword():
			style = console.Magenta
		case l.token == token.STRING || l.token == token.CHAR:
			style = console.Green
		case l.token == token.IDENT:
			if !selected && types.Universe.Lookup(code[l.start:l.end]) != nil {
				style = console.Cyan
			}
		case l.token.IsLiteral():
			style = console.Yellow
		}
		for i := l.start; i < l.end; i++ {
			styles[i] = style
		}
		selected = l.token == token.PERIOD
	}
	return styles
}

// position is what the indentation of a line depends on.
type position struct {
	inLiteral bool     // within a raw string or a general comment
	open      []string // for each open bracket, the indentation of the statement that has it
	continued bool     // after an operator or a dot
}

// scanContext describes the place at the end of code.
func scanContext(code string) (p position) {
	line, indent := -1, ""
	for l := range lexemes(code) {
		text := code[l.start:l.end]
		if start := lineStart(code, l.start); start != line {
			line, indent = start, code[start:len(code)-len(strings.TrimLeft(code[start:], blanks))]
		}
		p.inLiteral = unclosed(text, "`", "`") || unclosed(text, "/*", "*/")
		if l.token == token.COMMENT {
			continue
		}
		p.continued = !l.magic && (l.token.Precedence() > 0 || l.token == token.PERIOD || l.token == token.DEFINE || l.token == token.ASSIGN)
		switch l.token {
		case token.LBRACE, token.LPAREN, token.LBRACK:
			p.open = append(p.open, indent)
		case token.RBRACE, token.RPAREN, token.RBRACK:
			if n := len(p.open); n > 0 {
				indent, p.open = p.open[n-1], p.open[:n-1]
			}
		}
	}
	return p
}

func unclosed(text, opening, closing string) bool {
	rest, ok := strings.CutPrefix(text, opening)
	return ok && !strings.HasSuffix(rest, closing)
}

// indent returns the white space that gofmt would put before a next line that starts with text.
func (p position) indent(text string) (indent string) {
	if n := len(p.open); n > 0 && outdents(text) {
		return p.open[n-1]
	} else if n > 0 {
		indent = p.open[n-1] + "\t"
	}
	if p.continued {
		indent += "\t"
	}
	return indent
}

// outdents reports whether a line stands level with the statement that encloses it.
func outdents(line string) bool {
	return strings.IndexAny(line, ")]}") == 0 || strings.HasPrefix(line, "case ") || strings.HasPrefix(line, "default:")
}
