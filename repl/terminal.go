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
	"syscall"

	"github.com/sluice/sluice/internal/format/history"
	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/repl/internal/edit"
	"github.com/sluice/sluice/session"
)

// terminal is a session with a person at the keyboard.
type terminal struct {
	*evaluator
	device  *device
	prompts stream
	editor  *edit.Editor // nil where the cursor cannot be moved, or the output goes elsewhere
	history *history.Log
	draft   string // what %load left for the next prompt
}

func runTerminal(ctx context.Context, e *evaluator, stdin *os.File) (err error) {
	// A Ctrl-C that lands between a cell and the next prompt must not end the process.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)
	// Closing the window should still remove the engine's files.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()

	t := &terminal{evaluator: e, prompts: e.out.stdout}
	if !isTerminal(e.out.stdout.file) {
		t.prompts = e.out.stderr
	}
	if t.device, err = newDevice(stdin, e.out.stdout); err != nil {
		return err
	}
	defer t.device.cooked()
	t.prompts.print("Sluice: Go, with the engine in sc. Try %help. Ctrl-D exits.\n")
	t.history, err = history.Open()
	t.warn(err)
	defer t.history.Close()
	if screen := e.out.stdout.screen; screen != nil {
		if t.editor, err = t.newEditor(screen); err != nil {
			return err
		}
		defer watchSize(screen.Redraw)()
	}
	return t.loop(ctx)
}

func (t *terminal) loop(ctx context.Context) error {
	for {
		code, err := t.read(ctx, fmt.Sprintf("[%d]> ", t.count+1))
		switch {
		case ctx.Err() != nil:
			return errInterrupted
		case errors.Is(err, edit.ErrDiscarded):
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case firstToken(code) != token.EOF:
			t.enter(ctx, strings.TrimRight(code, "\r\n"))
		}
	}
}

func (t *terminal) enter(ctx context.Context, code string) {
	t.warn(t.history.Add(t.count+1, code))
	cell := session.Cell{Code: code, Input: t.input}
	if t.editor != nil {
		cell.Replace = func(code string) { t.draft = code }
	}
	// A shell command on its own gets the terminal itself, as a pager or an editor needs.
	if strings.HasPrefix(code, "!") && !strings.Contains(code, "\n") {
		stdin, stdout, stderr := os.Stdin, os.Stdout, os.Stderr
		os.Stdin, os.Stdout, os.Stderr = t.device.in, t.out.stdout.file, t.out.stderr.file
		defer func() { os.Stdin, os.Stdout, os.Stderr = stdin, stdout, stderr }()
	}
	t.run(ctx, cell)
}

func (t *terminal) warn(err error) {
	if err != nil {
		t.out.stderr.printLines(fmt.Sprintln("warning:", err))
	}
}

func (t *terminal) read(ctx context.Context, prompt string) (string, error) {
	if t.editor == nil {
		return t.readPlain(ctx, prompt)
	}
	t.device.raw()
	defer t.device.cooked()
	draft := t.draft
	t.draft = ""
	return t.editor.Read(ctx, prompt, draft)
}

// readPlain leaves the editing of each line to the terminal.
func (t *terminal) readPlain(ctx context.Context, prompt string) (string, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	code, err := readCell(func(first bool) (string, error) {
		if first {
			t.prompts.printLines(prompt)
		} else {
			t.prompts.print(fmt.Sprintf("%*s", len(prompt), "... "))
		}
		return t.keyboard.Line(ctx)
	})
	if err != nil {
		t.prompts.print("\n")
	} else if t.prompts.screen != nil {
		t.prompts.screen.FreshLine()
	}
	if ctx.Err() != nil {
		return "", edit.ErrDiscarded
	}
	return code, err
}

// input answers a cell that reads standard input.
func (t *terminal) input(ctx context.Context) (string, error) {
	t.out.flush()
	t.out.progress.Clear()
	t.keyboard.Cook()
	line, err := t.readLine(ctx)
	if err == nil && t.prompts.screen != nil {
		t.prompts.screen.FreshLine() // The terminal has echoed a newline that the screen did not see.
	}
	return line, err
}

func (t *terminal) newEditor(screen *console.Screen) (*edit.Editor, error) {
	var past []string
	for _, entry := range t.history.Entries() {
		past = append(past, strings.TrimRight(entry.Code, " \t\r\n"))
	}
	return edit.New(edit.Config{
		Screen: screen, Keyboard: t.keyboard, Incomplete: incomplete,
		Complete: func(code string, cursor int) (int, []edit.Match) {
			c := t.session.Complete(code, cursor)
			matches := make([]edit.Match, len(c.Matches))
			for i, m := range c.Matches {
				matches[i] = edit.Match{Text: m.Text, Detail: m.Signature}
			}
			return c.Start, matches
		},
		Describe: func(code string, cursor int) string {
			if text := t.session.Inspect(code, cursor, false); text != "" {
				return console.Visible(console.Unpaint(strings.TrimSuffix(text, "\n"))) + "\n"
			}
			return ""
		},
		Suspend:       func() { t.device.lend(suspend) },
		EditElsewhere: t.device.editElsewhere,
	}, past)
}
