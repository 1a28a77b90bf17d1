package session

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/session/internal/complete"
	"github.com/sluice/sluice/session/internal/script"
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
	directives, before := script.Split(code[:cursor])
	if d, ok := directiveAt(directives, cursor); ok {
		return s.completeDirective(d, before[:d.Start], code[d.Start:cursor])
	}
	_, rest := script.Split(code)
	if !strings.HasPrefix(rest, before) {
		rest = before
	}
	return s.completeGo(rest, cursor)
}

func (s *Session) completeGo(code string, cursor int) Completion {
	return completion(complete.At(s.scope, code, cursor))
}

func completion(start int, matches []complete.Match) Completion {
	c := Completion{Start: start}
	for _, m := range matches {
		c.Matches = append(c.Matches, Match(m))
	}
	return c
}

// completeDirective completes the end of what has been typed of a directive, given the Go above it.
func (s *Session) completeDirective(d script.Directive, above, typed string) Completion {
	cursor := len(above) + len(typed)
	argument := strings.TrimLeftFunc(strings.TrimPrefix(typed, d.Name), unicode.IsSpace)
	switch {
	case typed == d.Name && typed[0] == '%':
		return Completion{d.Start, matchingMagics(typed)}
	case !strings.HasPrefix(typed, d.Name), d.TakesText() && strings.Contains(typed, "\n"):
	case d.Name == script.Shell, d.Name == "%time":
		c := completePath(lastWord(argument), cursor, false, true)
		// It may yet turn out to be a negation.
		if d.Name == script.Shell && c.Matches == nil && mayNegate.MatchString(argument) {
			return s.completeGo(above+typed, cursor)
		}
		return c
	case d.Name == "%table":
		_, path, _ := strings.Cut(argument, " ")
		return completePath(strings.TrimLeft(path, `"' `), cursor, false, false)
	case slices.Contains([]string{"%load", "%run", "%%writefile", "%cd", "%require"}, d.Name):
		return completePath(strings.TrimLeft(argument, `"'`), cursor, d.Name == "%cd" || d.Name == "%require", false)
	case d.Name == "%help", d.Name[0] == '?' && strings.HasPrefix(argument, "%"):
		return Completion{cursor - len(argument), matchingMagics(argument)}
	case d.Name[0] == '?':
		return s.completeGo(above+strings.Repeat(" ", len(typed)-len(argument))+argument, cursor)
	case d.Name == "%env":
		return Completion{cursor - len(argument), matchingVariables(argument)}
	}
	return Completion{Start: cursor}
}

var (
	mayNegate = regexp.MustCompile(`^(\(|[\pL_][\pL\pN_.]*($|\[|\s*(&&|\|\|)))`)
	// shellWord matches a word of a command: one in quotes, which may be open, or one that has only escaped spaces.
	shellWord = regexp.MustCompile(`"[^"]*"?|'[^']*'?|(\\.|[^\s"'<>|;&=()])+`)
	// shellSpecial matches what must be escaped in a word that has no quotes.
	shellSpecial = regexp.MustCompile("[\\s\"'`<>|;&()$*?#!\\[\\]{}\\\\]")
	shellEscape  = regexp.MustCompile(`\\(.)`)
)

// lastWord returns the word with which a command ends, which is empty after a space.
func lastWord(command string) string {
	if words := shellWord.FindAllStringIndex(command, -1); len(words) > 0 && words[len(words)-1][1] == len(command) {
		return command[words[len(words)-1][0]:]
	}
	return ""
}

// completePath completes a path that ends at the cursor. In a command, it keeps a name with spaces one word.
func completePath(written string, cursor int, onlyFolders, inCommand bool) Completion {
	path := strings.TrimLeft(written, `"'`)
	escaped := inCommand && path == written && runtime.GOOS != "windows"
	_, typed := filepath.Split(path)
	if escaped {
		path = shellEscape.ReplaceAllString(path, "$1")
	}
	if expanded, err := expandHome(path); err == nil && path != "~" {
		path = expanded
	}
	c := completion(cursor-len(typed), complete.Paths(path, onlyFolders))
	for i := range c.Matches {
		if escaped {
			c.Matches[i].Text = shellSpecial.ReplaceAllString(c.Matches[i].Text, `\$0`)
		}
	}
	return c
}

// matchingMagics lets what is typed have fewer percent signs than the magic.
func matchingMagics(typed string) (matches []Match) {
	for _, name := range magicNames() {
		if strings.HasPrefix(name, typed) || strings.HasPrefix(name, "%"+typed) || strings.HasPrefix(name, "%%"+typed) {
			matches = append(matches, Match{Text: name, Kind: "magic"})
		}
	}
	return matches
}

func matchingVariables(typed string) (matches []Match) {
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		if name, _, _ := strings.Cut(entry, "="); name != "" && strings.HasPrefix(name, typed) {
			matches = append(matches, Match{Text: name, Kind: "variable"})
		}
	}
	return matches
}
