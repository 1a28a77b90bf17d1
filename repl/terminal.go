package repl

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"golang.org/x/term"

	"github.com/sluice/sluice/internal/capture"
	"github.com/sluice/sluice/session"
)

func runTerminal(ctx context.Context, config session.Config) (err error) {
	// A Ctrl-C that lands between a cell and the next prompt must not end the process.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)

	keyboard, screen := int(os.Stdin.Fd()), os.Stdout
	state, err := term.GetState(keyboard)
	if err != nil {
		return err
	}
	// The editor cannot do this itself if a signal ends the session while it is reading.
	defer func() { _ = term.Restore(keyboard, state) }()
	shield, err := capture.NewShield()
	if err != nil {
		return err
	}
	defer shield.Close()
	s, err := session.New(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	e := &evaluator{session: s, freshLine: func() { shield.Reopen(); freshLine(screen) }}
	editor, err := newEditor(func() string { return fmt.Sprintf("[%d]> ", e.count+1) })
	if err = errors.Join(err, bindTab(editor, s)); err != nil {
		return err
	}
	fmt.Println("Sluice: Go, with the engine in sc. Ctrl-C interrupts and Ctrl-D exits.")
	for {
		code, err := await(ctx, editor.Readline)
		switch {
		case errors.Is(err, readline.ErrInterrupt):
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case firstToken(code) != token.EOF:
			e.run(ctx, code)
			e.freshLine()
		}
	}
}

func newEditor(prompt func() string) (*readline.Shell, error) {
	editor := readline.NewShell(inputrc.WithApp("sluice"))
	editor.Prompt.Primary(prompt)
	editor.AcceptMultiline = func(line []rune) bool { return !session.Incomplete(string(line)) }
	config := editor.Config
	err := errors.Join(
		// The answer to a probe is mixed up with typed-ahead keys, and some terminals never give one.
		config.Set("cursor-position-probe", false),
		config.Set("enable-bracketed-paste", true),
		// These let letters beyond ASCII through.
		config.Set("convert-meta", false),
		config.Set("input-meta", true),
		config.Set("output-meta", true),
	)
	for keys, action := range map[string]string{
		`\M-[A`: "up-line-or-history", `\M-OA`: "up-line-or-history",
		`\M-[B`: "down-line-or-history", `\M-OB`: "down-line-or-history",
	} {
		err = errors.Join(err, config.Bind("emacs", inputrc.Unescape(keys), action, false))
	}
	return editor, err
}

// freshLine keeps an unfinished line of output from being overwritten. A screen's width of spaces wraps to the next
// line unless the cursor was in the first column.
func freshLine(screen *os.File) {
	if width, _, err := term.GetSize(int(screen.Fd())); err == nil && width > 0 {
		fmt.Fprint(screen, strings.Repeat(" ", width), "\r\x1b[K")
	}
}
