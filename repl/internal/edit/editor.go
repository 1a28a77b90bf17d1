// Package edit lets the user type a cell of Go at a terminal.
package edit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"

	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/repl/internal/keyboard"
)

// application is the name that "$if" tests in an inputrc.
const application = "sluice"

// ErrDiscarded means that the user pressed Ctrl-C.
var ErrDiscarded = errors.New("input discarded")

// Match is one thing that could be typed, and a few words on what it is.
type Match struct{ Text, Detail string }

// Config connects an editor to its terminal and its language. Offsets are in bytes.
type Config struct {
	Screen   *console.Screen
	Keyboard *keyboard.Keyboard
	// Incomplete reports whether code needs more lines.
	Incomplete func(code string) bool
	// Complete lists what could replace code[start:cursor].
	Complete func(code string, cursor int) (start int, matches []Match)
	// Describe returns lines of documentation for what is at the cursor, or none.
	Describe func(code string, cursor int) string
	// Suspend stops the process until the shell resumes it.
	Suspend func()
	// EditElsewhere returns code as the user's own editor leaves it.
	EditElsewhere func(code string) (string, error)
}

// Editor reads cells from a terminal in raw mode. Only one may be reading at a time.
type Editor struct {
	config  Config
	shell   *readline.Shell
	history past

	// These last for one cell.
	prompt string
	scroll *int
	aim    aim
	walk   *walk
	menu   *menu
	search *search
}

// New returns an editor that can recall history, which is oldest first.
func New(config Config, history []string) (*Editor, error) {
	libraryOutput = io.Discard
	e := &Editor{config: config, shell: readline.NewShell(inputrc.WithApp(application)), history: history}
	e.shell.History.Add("history", &e.history)
	e.shell.Keymap.Register(e.commands())
	return e, configure(e.shell)
}

// Read returns the next cell, which starts as draft. The error is io.EOF after Ctrl-D and ErrDiscarded after Ctrl-C.
func (e *Editor) Read(ctx context.Context, prompt, draft string) (code string, err error) {
	e.prompt, e.scroll, e.aim = prompt, new(int), aim{}
	e.config.Screen.Edit(e.view("", 0).frame)
	for {
		var fault any
		if code, fault, err = e.read(ctx, draft); fault == nil {
			break
		}
		// A fault in editing must cost neither the session nor the text.
		e.config.Screen.PrintLines(fmt.Sprintln("internal error in Sluice's editor:", fault))
		draft, _ = e.text()
	}
	e.menu, e.search = nil, nil
	code = strings.TrimRight(code, " \t\n")
	echo := e.view(code, 0).echo()
	if errors.Is(err, ErrDiscarded) {
		echo += "^C"
	}
	e.config.Screen.EndEdit(echo + "\n")
	if err == nil && code != "" {
		e.history = append(e.history, code)
	}
	return code, err
}

func (e *Editor) read(ctx context.Context, draft string) (code string, fault any, err error) {
	defer func() { fault = recover() }()
	e.walk, e.menu, e.search = nil, nil, nil
	if !e.shell.Keymap.IsEmacs() {
		e.shell.Keymap.SetMain("vi-insert")
	}
	libraryInput = keySource(func() (string, error) {
		// The library empties the text when it starts, so the draft has to wait until it asks for a key.
		if draft != "" {
			e.paste(strings.TrimRight(draft, "\r\n"))
			draft = ""
		}
		return e.nextKey(ctx)
	})
	code, err = e.shell.Readline()
	return code, nil, err
}

// nextKey returns the next key that is for the library, and deals with those before it.
func (e *Editor) nextKey(ctx context.Context) (string, error) {
	e.narrowMenu()
	for {
		if e.config.Keyboard.Idle() {
			e.config.Screen.Edit(e.view(e.text()).frame)
		}
		key, err := e.config.Keyboard.Key(ctx)
		if err != nil {
			return "", err
		}
		if len(key) == 3 && strings.HasPrefix(key, escape+"O") && strings.Contains("ABCDFH", key[2:]) {
			key = escape + "[" + key[2:] // The cursor keys have two spellings.
		}
		if len(key) == 2 && key[:1] == escape && !e.shell.Keymap.IsEmacs() {
			e.config.Keyboard.Unread(key[1:]) // In vi these are two keys, typed quickly.
			key = escape
		}
		pasted, isPaste := keyboard.Pasted(key)
		switch {
		case e.search != nil && e.searchKey(pasted, isPaste):
		case e.menu != nil && e.menuKey(key):
		case isPaste:
			e.menu = nil
			e.paste(pasted)
		case !e.unbound(key) && utf8.ValidString(key):
			return key, nil
		}
	}
}

// paste inserts text as it is, as one step to undo.
func (e *Editor) paste(text string) {
	e.shell.History.Save()
	e.insert(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	e.shell.History.Save()
}

// text returns the input and the byte offset of the cursor.
func (e *Editor) text() (code string, cursor int) {
	line := *e.shell.Line()
	return string(line), len(string(line[:e.shell.Cursor().Pos()]))
}

func (e *Editor) setText(code string, cursor int) {
	e.shell.Line().Set([]rune(code)...)
	e.shell.Cursor().Set(utf8.RuneCountInString(code[:cursor]))
}

// replace puts text in place of a range of bytes, and the cursor after it.
func (e *Editor) replace(start, end int, text string) {
	code, _ := e.text()
	e.setText(code[:start]+text+code[end:], start+len(text))
}

func (e *Editor) insert(text string) {
	_, cursor := e.text()
	e.replace(cursor, cursor, text)
}

// view takes a copy of what is to be drawn, since the screen may draw it again from another goroutine.
func (e *Editor) view(code string, cursor int) view {
	v := view{paint: e.config.Screen.Paint, prompt: e.prompt, code: code, cursor: cursor, scroll: e.scroll}
	switch {
	case e.search != nil:
		v.footer, v.markStart, v.markEnd = e.search.rows, cursor, cursor+e.search.matched
	case e.menu != nil:
		v.footer = e.menu.rows
	case e.shell.Selection().IsVisual() && code != "":
		line := *e.shell.Line()
		if start, end := e.shell.Selection().Pos(); 0 <= start && start <= end && end <= len(line) {
			v.markStart, v.markEnd = len(string(line[:start])), len(string(line[:end]))
		}
	}
	return v
}
