package edit

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/output/console"
)

// past is the cells entered so far, oldest first. Its exported methods let the library's commands read it.
type past []string

func (p *past) Len() int                  { return len(*p) }
func (p *past) Write(string) (int, error) { return len(*p), nil }
func (p *past) Dump() any                 { return nil }

func (p *past) GetLine(i int) (string, error) {
	if i < 0 || i >= len(*p) {
		return "", errors.New("no such entry")
	}
	return (*p)[i], nil
}

// matching returns the distinct entries that pass a test, newest first.
func (p *past) matching(test func(string) bool) (entries []string) {
	seen := map[string]bool{}
	for _, entry := range slices.Backward(*p) {
		if !seen[entry] && test(entry) {
			seen[entry], entries = true, append(entries, entry)
		}
	}
	return entries
}

// walk is a pass through the entries that start with what was typed, which is itself the first.
type walk struct {
	entries []string
	at      int
}

// recall steps to an older entry, or a newer one if step is positive. Changes to an entry last until the cell is run.
func (e *Editor) recall(step int) {
	code, _ := e.text()
	if w := e.walk; w == nil || w.at == 0 {
		older := e.history.matching(func(entry string) bool { return entry != code && strings.HasPrefix(entry, code) })
		e.walk = &walk{entries: append([]string{code}, older...)}
	}
	w := e.walk
	if to := w.at - step; 0 <= to && to < len(w.entries) {
		w.entries[w.at], w.at = code, to
		e.setText(w.entries[to], len(w.entries[to]))
	}
}

// search is an incremental search of the history.
type search struct {
	draft   string // the input before the search
	query   string
	skip    int // how many newer matches have been passed over
	matched int // the length of the match, which is at the cursor
}

func (e *Editor) startSearch() {
	code, _ := e.text()
	e.search = &search{draft: code}
}

// searchKey reports whether the search used the key. Any other key ends the search and acts on the entry found.
func (e *Editor) searchKey(key string, pasted bool) bool {
	s := *e.search
	r, _ := utf8.DecodeRuneInString(key)
	switch {
	case pasted || !unicode.IsControl(r):
		s.query, s.skip = s.query+key, 0
	case key == backspace || key == ctrlH:
		s.query, s.skip = s.query[:previousGrapheme(s.query, len(s.query))], 0
	case key == ctrlR || key == up:
		s.skip++
	case key == ctrlS || key == down:
		s.skip = max(s.skip-1, 0)
	case key == ctrlC || key == ctrlG:
		e.search = nil
		e.setText(s.draft, len(s.draft))
		return true
	case key == enter || key == ctrlJ || key == escape:
		code, _ := e.text()
		e.search = nil
		e.setText(code, len(code))
		return true
	default:
		e.search = nil
		return false
	}
	e.find(&s)
	e.search = &s
	return true
}

// find ignores case unless the query has a capital. If nothing matches, the last entry found stays.
func (e *Editor) find(s *search) {
	s.matched = 0
	if s.query == "" {
		e.setText(s.draft, len(s.draft))
		return
	}
	source := regexp.QuoteMeta(strings.ToValidUTF8(s.query, "\ufffd"))
	if s.query == strings.ToLower(s.query) {
		source = "(?i)" + source
	}
	pattern := regexp.MustCompile(source)
	if entries := e.history.matching(pattern.MatchString); len(entries) > 0 {
		s.skip = min(s.skip, len(entries)-1)
		match := pattern.FindStringIndex(entries[s.skip])
		s.matched = match[1] - match[0]
		e.setText(entries[s.skip], match[0])
	}
}

func (s *search) rows(paint painter, width, _ int) []string {
	if s.query != "" && s.matched == 0 {
		return []string{paint(console.Red, console.Cut("not found: "+s.query, width))}
	}
	return []string{paint(console.Bold, console.Cut("search: "+s.query, width))}
}
