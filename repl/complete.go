package repl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"

	"github.com/sluice/sluice/session"
)

// menuWidth cuts long signatures, so that each match takes one line of an ordinary terminal.
const menuWidth = 76

// bindTab makes Tab indent on leading white space. Elsewhere it types as much as the matches share, or else lists them.
func bindTab(editor *readline.Shell, s *session.Session) error {
	matchesAt := func(line []rune, cursor int) (typed string, matches []session.Match) {
		before := string(line[:cursor])
		c := s.Complete(string(line), len(before))
		return before[c.Start:], c.Matches
	}
	editor.Completer = func(line []rune, cursor int) readline.Completions {
		typed, matches := matchesAt(line, cursor)
		return menu(string(line[max(cursor-1, 0):cursor]), typed, matches)
	}
	commands := editor.Keymap.Commands()
	editor.Keymap.Register(map[string]func(){"indent-or-complete": func() {
		line, cursor := editor.Line(), editor.Cursor()
		before := string((*line)[:cursor.Pos()])
		if strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]) == "" {
			commands["tab-insert"]()
			return
		}
		typed, matches := matchesAt(*line, cursor.Pos())
		if shared := sharedPrefix(matches); len(shared) > len(typed) {
			end := cursor.Pos()
			cursor.Move(-utf8.RuneCountInString(typed))
			line.Cut(cursor.Pos(), end)
			cursor.InsertAt([]rune(shared)...)
		} else if len(matches) > 1 {
			commands["possible-completions"]()
		}
	}})
	return editor.Config.Bind("emacs", inputrc.Unescape(`\C-i`), "indent-or-complete", false)
}

func sharedPrefix(matches []session.Match) string {
	if len(matches) == 0 {
		return ""
	}
	shared := matches[0].Text
	for _, m := range matches {
		for !strings.HasPrefix(m.Text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}

// menu lists matches for the editor, which takes an empty prefix to mean all text since the last space, and mistakes
// a prefix's bytes for characters. So the prefix is the last character typed, and after one that is longer than a byte
// the matches are only shown.
func menu(last, typed string, matches []session.Match) readline.Completions {
	var names []string
	width := 0
	for _, m := range matches {
		names, width = append(names, m.Text), max(width, utf8.RuneCountInString(m.Text))
	}
	if len(last) != 1 {
		return readline.CompleteMessage("%s", strings.Join(names, "  "))
	}
	var values []readline.Completion
	for _, m := range matches {
		if rest, ok := strings.CutPrefix(m.Text, typed); ok {
			row := fmt.Sprintf("%-*s  %.*s", width, m.Text, max(menuWidth-width-2, 0), m.Signature)
			values = append(values, readline.Completion{Value: last + rest, Display: strings.TrimSpace(row)})
		}
	}
	completions := readline.CompleteRaw(values).NoSort()
	completions.PREFIX = last
	return completions
}
