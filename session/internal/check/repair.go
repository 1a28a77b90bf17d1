package check

import (
	"errors"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// maxDropped bounds the work spent on a cell that is mostly syntax errors.
const maxDropped = 12

var declarationLine = regexp.MustCompile(`\n(func|type|const|var|import)\b`)

// parseUnfinished parses as much as it can of the code around a name, or returns nil. It prefers the cell as it
// stands, then what precedes the name without its broken lines, then the same with only the name's operand on its line.
func parseUnfinished(files *token.FileSet, before, name, after string) *syntax {
	if parsed, _ := tryParse(files, closeAll(before+name+after)); parsed != nil {
		return parsed
	}
	operand := before[operandStart(before):]
	earlier := before[:strings.LastIndexByte(before[:len(before)-len(operand)], '\n')+1]
	for _, head := range []string{before, earlier + operand, operand} {
		head, parsed := dropBrokenLines(files, head+name)
		if parsed == nil {
			continue
		}
		if at := declarationLine.FindStringIndex(after); at != nil {
			// The empty last line is the one that is spared.
			if _, whole := dropBrokenLines(files, closeAll(head)+after[at[0]:]+"\n"); whole != nil && whole.spells(name) {
				return whole
			}
		}
		return parsed
	}
	return nil
}

// tryParse returns the syntax of code, or the index of the line with its first error.
func tryParse(files *token.FileSet, code string) (parsed *syntax, line int) {
	parsed, err := parse(files, "cell", code)
	if failure, ok := errors.AsType[*Error](err); ok {
		line = failure.Problems[0].Position.Line - 1
	}
	return parsed, line
}

// dropBrokenLines empties lines other than the last until the code parses with its brackets closed.
func dropBrokenLines(files *token.FileSet, code string) (string, *syntax) {
	lines := strings.Split(code, "\n")
	parsed, broken := tryParse(files, closeAll(code))
	for n := 0; parsed == nil && n < maxDropped; n++ {
		var best []string
		furthest := -1
		for _, i := range suspects(lines, broken) {
			trial := slices.Clone(lines)
			trial[i] = skeleton(lines[i])
			text := strings.Join(trial, "\n")
			mended, next := tryParse(files, closeAll(text))
			if mended != nil {
				return text, mended
			}
			if next > furthest {
				best, furthest = trial, next
			}
		}
		if furthest < broken {
			break
		}
		lines, broken = best, furthest
	}
	return code, parsed
}

// suspects returns the lines that may have caused an error: a line left unfinished is only noticed on a later one.
func suspects(lines []string, broken int) (found []int) {
	for i := min(broken, len(lines)-2); i >= 0 && len(found) < 3; i-- {
		if text := strings.TrimSpace(lines[i]); text != skeleton(text) && !strings.HasPrefix(text, "//") {
			found = append(found, i)
		}
	}
	return found
}

// skeleton keeps the part that a line plays in the nesting of blocks.
func skeleton(line string) string {
	line = strings.TrimSpace(line)
	switch closes, opens := len(line) > 1 && line[0] == '}', strings.HasSuffix(line, "{"); {
	case closes && opens:
		return ""
	case closes:
		return "}"
	case opens:
		return "{"
	}
	return ""
}

// operandStart returns where the chain of selections, calls and indexes that ends code with a dot begins.
func operandStart(code string) int {
	lexemes, depth, _ := scan(code)
	start, following := len(code), token.IDENT
	for _, l := range slices.Backward(lexemes) {
		if l.depth > depth {
			continue
		}
		var continues bool
		switch l.tok {
		case token.PERIOD:
			continues = following == token.IDENT || following == token.LPAREN
		case token.IDENT, token.RPAREN, token.RBRACK, token.RBRACE:
			continues = following == token.PERIOD || closers[following] != ""
		case token.LPAREN, token.LBRACK, token.LBRACE:
			continues = l.depth == depth
		}
		if !continues {
			break
		}
		start, following = l.offset, l.tok
	}
	return start
}

var closers = map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}

// opening is a bracket that is still open, and the state of the statement directly inside it.
type opening struct {
	closer string
	// keyword began a statement or clause that still lacks its block, colon or call.
	keyword    token.Token
	semicolons int
	// assigns says that the header's current part is a statement, and so cannot be its condition.
	assigns bool
	// literal is the token that began a type in the header. The next brace belongs to that type's literal.
	literal token.Token
}

// closeAll appends what code needs to end its open statements and brackets.
func closeAll(code string) string {
	lexemes, _, _ := scan(code)
	open := []opening{{}}
	previous := token.ILLEGAL
	for _, l := range lexemes {
		if l.offset == len(code) {
			break
		}
		top := &open[len(open)-1]
		top.advance(previous, l.tok)
		if closer := closers[l.tok]; closer != "" {
			if l.tok == token.LBRACK && (previous == token.MAP || !endsOperand(previous)) {
				closer += "int"
			}
			open = append(open, opening{closer: closer})
		} else if top.closer != "" && top.closer[:1] == l.tok.String() {
			open = open[:len(open)-1]
		}
		previous = l.tok
	}
	var ending strings.Builder
	for _, o := range slices.Backward(open) {
		ending.WriteString(o.missing() + o.closer)
	}
	return code + ending.String()
}

func endsOperand(tok token.Token) bool {
	return tok.IsLiteral() || tok == token.RPAREN || tok == token.RBRACK || tok == token.RBRACE
}

func (o *opening) advance(previous, tok token.Token) {
	header := o.keyword == token.IF || o.keyword == token.FOR || o.keyword == token.SWITCH
	switch {
	case tok == token.IF, tok == token.FOR, tok == token.SWITCH, tok == token.CASE, tok == token.GO, tok == token.DEFER:
		*o = opening{closer: o.closer, keyword: tok}
	case !header:
		if tok == token.SEMICOLON || tok == token.COLON {
			o.keyword = token.ILLEGAL
		}
	case tok == token.SEMICOLON:
		o.semicolons, o.assigns = o.semicolons+1, false
	case tok == token.DEFINE, tok == token.ASSIGN, tok == token.RANGE:
		o.assigns = tok != token.RANGE
	case tok == token.FUNC, tok == token.MAP, tok == token.LBRACK && !endsOperand(previous):
		o.literal = tok
	case tok == token.LPAREN && o.literal != token.FUNC:
		o.literal = token.ILLEGAL
	case tok == token.LBRACE && previous != token.STRUCT && previous != token.INTERFACE:
		if o.literal == token.ILLEGAL {
			o.keyword = token.ILLEGAL
		}
		o.literal = token.ILLEGAL
	}
}

func (o *opening) missing() string {
	switch o.keyword {
	case token.CASE:
		return ":"
	case token.GO, token.DEFER:
		return "()"
	case token.FOR:
		if o.assigns || o.semicolons > 0 {
			return strings.Repeat(";", max(2-o.semicolons, 0)) + " {}"
		}
		return " {}"
	case token.IF, token.SWITCH:
		if o.assigns {
			return "; true {}"
		}
		return " {}"
	}
	return ""
}
