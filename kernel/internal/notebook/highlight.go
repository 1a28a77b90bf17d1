package notebook

import (
	"go/token"
	"strings"
)

// span is a run of code in one colour, or in none if Class is empty.
type span struct{ Class, Text string }

// highlight splits code into spans that together are exactly that code.
func highlight(code string) (spans []span) {
	code = strings.ReplaceAll(code, "\r", "") // The scanner drops these from literals, which would upset the offsets.
	done := 0
	for l := range lex(goOnly(code)) {
		class := tokenClass(l.token)
		if class == "" || l.offset < done || !strings.HasPrefix(code[l.offset:], l.text) {
			continue
		}
		spans = append(spans, span{Text: code[done:l.offset]}, span{class, l.text})
		done = l.offset + len(l.text)
	}
	return append(spans, span{Text: code[done:]})
}

func tokenClass(t token.Token) string {
	switch t {
	case token.COMMENT:
		return "comment"
	case token.STRING, token.CHAR:
		return "string"
	case token.INT, token.FLOAT, token.IMAG:
		return "number"
	}
	if t.IsKeyword() {
		return "keyword"
	}
	return ""
}
