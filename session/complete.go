package session

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/session/internal/complete"
)

// Completion lists what could be typed at a cursor.
type Completion struct {
	// Start is the byte offset of the text, up to the cursor, that a match replaces.
	Start int
	// Matches has the likeliest first.
	Matches []Match
}

// Match is one thing that could be typed.
type Match struct {
	Text string
	// Kind is variable, constant, function, type, field, method, package, keyword, magic or path.
	Kind string
	// Signature is the type of a value, the outline of a type or the path of a package. It may be empty.
	Signature string
}

// Complete lists what could be typed at a byte offset in code, which may be unfinished. It runs nothing, changes
// nothing, and does not wait for a running cell.
func (s *Session) Complete(code string, cursor int) (c Completion) {
	cursor = min(max(cursor, 0), len(code))
	defer func() {
		// A fault in the type checker must not cost the user the session.
		if recover() != nil {
			c = Completion{Start: cursor}
		}
	}()
	return s.complete(code, cursor)
}

func (s *Session) complete(code string, cursor int) Completion {
	found, before := splitMagics(code[:cursor])
	if n := len(found); n > 0 && found[n-1].line == strings.Count(code[:cursor], "\n")+1 {
		line := code[strings.LastIndexByte(code[:cursor], '\n')+1 : cursor]
		typed := strings.TrimLeftFunc(line, unicode.IsSpace)
		return Completion{Start: cursor - len(typed), Matches: matchingMagics(typed)}
	}
	_, rest := splitMagics(code)
	if !strings.HasPrefix(rest, before) {
		rest = before
	}
	start, matches := complete.At(s.scope, rest, len(before))
	c := Completion{Start: cursor - (len(before) - start)}
	for _, m := range matches {
		c.Matches = append(c.Matches, Match(m))
	}
	return c
}

// matchingMagics lets one percent sign stand for two.
func matchingMagics(typed string) (matches []Match) {
	for _, name := range slices.Sorted(maps.Keys(magics)) {
		if strings.HasPrefix(name, typed) || strings.HasPrefix(name, "%"+typed) {
			matches = append(matches, Match{Text: name, Kind: "magic"})
		}
	}
	return matches
}
