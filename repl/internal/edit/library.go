package edit

import (
	"errors"
	"io"
	"os"
	"os/user"
	"strings"
	_ "unsafe" // for go:linkname

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
)

// The library edits the text: it has the key maps, ~/.inputrc, vi mode, the kill ring, macros and undo. This package
// reads the keys and draws, because the library's drawing erases the input on the last row of the screen when it may
// not probe the cursor, and knows nothing of text that is printed meanwhile. The library has a variable for each end
// but does not export them. Every test of this package fails if one moves.

//go:linkname libraryInput github.com/reeflective/readline/internal/core.Stdin
var libraryInput io.ReadCloser

//go:linkname libraryOutput github.com/reeflective/readline/internal/term.renderOut
var libraryOutput io.Writer

// keySource gives the library one key at a time.
type keySource func() (string, error)

func (next keySource) Read(p []byte) (int, error) {
	key, err := next()
	return copy(p, key), err
}

func (keySource) Close() error { return nil }

// The keys that this package looks at itself.
const (
	ctrlC     = "\x03"
	ctrlG     = "\x07"
	ctrlH     = "\x08"
	tab       = "\t"
	ctrlJ     = "\n"
	enter     = "\r"
	ctrlN     = "\x0e"
	ctrlO     = "\x0f"
	ctrlP     = "\x10"
	ctrlR     = "\x12"
	ctrlS     = "\x13"
	ctrlZ     = "\x1a"
	escape    = "\x1b"
	backspace = "\x7f"
	shiftTab  = "\x1b[Z"
	up        = "\x1b[A"
	down      = "\x1b[B"
)

var bindings = map[string]string{
	up: "up-line-or-history", down: "down-line-or-history", ctrlP: "up-line-or-history", ctrlN: "down-line-or-history",
	"\x1b[1~": "beginning-of-line", "\x1b[7~": "beginning-of-line", "\x1b[4~": "end-of-line", "\x1b[8~": "end-of-line",
	"\x1b[H": "beginning-of-line", "\x1b[F": "end-of-line", "\x1b[3~": "delete-char",
	tab: "complete", shiftTab: "describe", ctrlR: "reverse-search-history", ctrlO: "insert-newline", ctrlZ: "suspend",
}

// configure applies Sluice's settings and keys, and then the user's keys again, so that those win.
func configure(shell *readline.Shell) error {
	config := shell.Config
	shell.Prompt.Primary(func() string { return "> " }) // With none, the library lays out a margin whatever the settings.
	var err error
	bind := func(keymap, keys, action string) {
		for spelling := range config.Binds[keymap] {
			if asSent(spelling) == keys {
				delete(config.Binds[keymap], spelling)
			}
		}
		err = errors.Join(err, config.Bind(keymap, keys, action, false))
	}
	for keys, action := range bindings {
		bind("emacs", keys, action)
		bind("vi-insert", keys, action)
	}
	bind("emacs", escape+enter, "run")
	for _, keys := range []string{up, "k"} {
		bind("vi-command", keys, "up-line-or-history")
	}
	for _, keys := range []string{down, "j"} {
		bind("vi-command", keys, "down-line-or-history")
	}
	for keymap, binds := range userBindings() {
		for spelling, b := range binds {
			bind(keymap, asSent(spelling), b.Action)
			config.Binds[keymap][asSent(spelling)] = b
		}
	}
	for name, value := range map[string]bool{
		// The answer to a probe is mixed up with typed-ahead keys, and some terminals never give one.
		"cursor-position-probe":  false,
		"enable-bracketed-paste": true,
		"revert-all-at-newline":  true,
		// Suggestions are not drawn, so the right arrow must not accept them.
		"history-autosuggest": false,
		// The library's margin takes time in the square of the number of lines, even unseen.
		"multiline-column": false, "multiline-column-numbered": false,
		// These let letters beyond ASCII through.
		"convert-meta": false, "input-meta": true, "output-meta": true,
	} {
		err = errors.Join(err, config.Set(name, value))
	}
	return err
}

// userBindings returns the keys that the user's inputrc binds. The library passes over a faulty file, and so does this.
func userBindings() map[string]map[string]inputrc.Bind {
	config := inputrc.NewConfig()
	config.ReadFileFunc = os.ReadFile
	who, _ := user.Current()
	_ = inputrc.UserDefault(who, config, inputrc.WithApp(application), inputrc.WithMode("emacs"), inputrc.WithTerm(os.Getenv("TERM")))
	return config.Binds
}

// asSent spells a bound sequence as a terminal sends it, with Escape for the meta bit.
func asSent(spelling string) string {
	var sent strings.Builder
	for _, r := range spelling {
		if inputrc.IsMeta(r) {
			sent.WriteString(escape)
			r = inputrc.Demeta(r)
		}
		sent.WriteRune(r)
	}
	return sent.String()
}

// unbound reports whether key is a control sequence with no command. The library would insert its tail as text.
func (e *Editor) unbound(key string) bool {
	if len(key) <= 2 || !strings.HasPrefix(key, escape) {
		return false
	}
	for spelling := range e.shell.Config.Binds[string(e.shell.Keymap.Main())] {
		if strings.HasSuffix(asSent(spelling), key) {
			return false
		}
	}
	return true
}
