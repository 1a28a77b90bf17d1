package edit

import (
	"strings"

	"github.com/rivo/uniseg"
)

// commands are Sluice's own, and those of the library that would draw, or that should know about Go or graphemes.
func (e *Editor) commands() map[string]func() {
	commands := map[string]func(){
		"accept-line":    e.enter,
		"run":            e.run,
		"insert-newline": e.newline,
		"self-insert":    e.typeCharacter,
		"abort":          e.abort,
		"describe":       e.describe,
		"suspend":        func() { e.away(e.config.Suspend) },
	}
	for name, step := range map[string]int{"backward-char": -1, "forward-char": 1} {
		commands[name] = func() { e.byGrapheme(step, false) }
	}
	for name, step := range map[string]int{"backward-delete-char": -1, "delete-char": 1} {
		commands[name] = func() { e.byGrapheme(step, true) }
	}
	for _, group := range []struct {
		command func()
		names   string
	}{
		{e.config.Screen.Wipe, "clear-screen clear-display"},
		{e.editElsewhere, "edit-command-line edit-and-execute-command vi-edit-command-line vi-edit-and-execute-command"},
		{e.complete, "complete possible-completions insert-completions menu-complete menu-complete-backward menu-incremental-search"},
		{func() { e.lineOrHistory(-1) }, "up-line-or-history up-line-or-search"},
		{func() { e.lineOrHistory(1) }, "down-line-or-history down-line-or-search down-line-or-select vi-down-line-or-history"},
		{func() { e.recall(-1) }, "previous-history history-search-backward"},
		{func() { e.recall(1) }, "next-history history-search-forward"},
		{e.startSearch, `reverse-search-history forward-search-history incremental-reverse-search-history
			incremental-forward-search-history non-incremental-reverse-search-history non-incremental-forward-search-history
			vi-search vi-search-forward vi-search-backward`},
	} {
		for name := range strings.FieldsSeq(group.names) {
			commands[name] = group.command
		}
	}
	return commands
}

// enter runs a complete cell, unless the cursor has been moved up to edit an earlier line.
func (e *Editor) enter() {
	code, cursor := e.text()
	_, later, _ := strings.Cut(code[cursor:], "\n")
	editing := strings.TrimSpace(later) != "" && e.shell.Keymap.Main() != "vi-command"
	if editing || e.config.Incomplete(code) {
		e.newline()
	} else {
		e.run()
	}
}

func (e *Editor) run() { e.shell.History.Accept(false, false, nil) }

func (e *Editor) abort() {
	e.shell.Iterations.Reset()
	e.shell.Selection().Reset()
	if string(e.shell.Keys.Caller()) == ctrlC {
		e.shell.History.Accept(false, false, ErrDiscarded)
	}
}

func (e *Editor) newline() {
	code, cursor := e.text()
	at := scanContext(code[:cursor])
	if at.inLiteral {
		e.insert("\n")
		return
	}
	before, after := strings.TrimRight(code[:cursor], blanks), strings.TrimLeft(code[cursor:], blanks)
	indent := at.indent(after)
	if e.config.Keyboard.NextIs(' ', '\t') { // Text pasted without brackets brings its own.
		indent = ""
	}
	e.replace(len(before), len(code)-len(after), "\n"+indent)
}

func (e *Editor) typeCharacter() {
	e.shell.History.SkipSave()
	typed := string(e.shell.Keys.Caller())
	e.insert(strings.Repeat(typed, max(e.shell.Iterations.Get(), 1)))
	code, cursor := e.text()
	start := lineStart(code, cursor)
	line := strings.TrimLeft(code[start:cursor], blanks)
	if start == 0 || !outdents(line) || len(line) > 1 && typed != ":" {
		return
	}
	if at := scanContext(code[:start]); !at.inLiteral {
		e.replace(start, cursor, at.indent(line)+line)
	}
}

// byGrapheme moves over, or deletes, what the user sees as one character.
func (e *Editor) byGrapheme(step int, remove bool) {
	if remove {
		e.shell.History.Save()
	}
	for range max(e.shell.Iterations.Get(), 1) {
		code, cursor := e.text()
		to := nextGrapheme(code, cursor)
		if step < 0 {
			to = previousGrapheme(code, cursor)
		}
		if remove {
			e.replace(min(cursor, to), max(cursor, to), "")
		} else {
			e.setText(code, to)
		}
	}
}

func nextGrapheme(code string, at int) int {
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(code[at:], -1)
	return at + len(cluster)
}

func previousGrapheme(code string, at int) int {
	start := lineStart(code, max(at-1, 0))
	for next := start; next < at; next = nextGrapheme(code, next) {
		start = next
	}
	return start
}

func lineStart(code string, at int) int { return strings.LastIndexByte(code[:at], '\n') + 1 }

// aim is the column that moves up and down return to after a shorter line. It holds while the text before the cursor
// is the same.
type aim struct {
	column int
	before string
}

// lineOrHistory moves a line up or down, keeping the column, and from the first or last line goes through the history.
func (e *Editor) lineOrHistory(step int) {
	code, cursor := e.text()
	start := lineStart(code, cursor)
	var target int
	switch next := strings.IndexByte(code[cursor:], '\n'); {
	case step < 0 && start > 0:
		target = lineStart(code, start-1)
	case step > 0 && next >= 0:
		target = cursor + next + 1
	default:
		e.recall(step)
		return
	}
	if e.aim.before != code[:cursor] {
		e.aim.column = 0
		for g := range glyphs(code[start:cursor]) {
			e.aim.column += g.width
		}
	}
	goal := e.aim.column
	line, _, _ := strings.Cut(code[target:], "\n")
	for g := range glyphs(line) {
		if goal -= g.width; goal < 0 {
			line = line[:g.offset]
			break
		}
	}
	e.setText(code, target+len(line))
	e.aim.before = code[:target+len(line)]
}

func (e *Editor) describe() {
	if lines := e.config.Describe(e.text()); lines != "" {
		e.config.Screen.PrintLines(lines)
	}
}

// away leaves the screen to another program for a while.
func (e *Editor) away(f func()) {
	e.config.Screen.EndEdit("")
	f()
	e.config.Screen.Edit(e.view(e.text()).frame)
}

func (e *Editor) editElsewhere() {
	e.away(func() {
		code, _ := e.text()
		if edited, err := e.config.EditElsewhere(code); err != nil {
			e.config.Screen.PrintLines(err.Error() + "\n")
		} else {
			e.setText("", 0)
			e.paste(strings.TrimRight(edited, "\r\n"))
		}
	})
}
