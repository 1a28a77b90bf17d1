// Package repl serves a session at a terminal, with editing, completion and history, or to a pipe.
package repl

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/repl/internal/keyboard"
	"github.com/sluice/sluice/session"
)

// Run evaluates standard input until it ends or ctx is cancelled. At a terminal it prompts and edits lines. Otherwise
// it prints only what the cells do, goes on after a failed cell, and returns an error at the end if there was one.
// It leaves the session for the caller to close.
func Run(ctx context.Context, s *session.Session) (err error) {
	stdin := os.Stdin
	out, err := newOutput(isTerminal(stdin))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.close()) }()
	// Cells read through the keyboard, so that an interrupted reader cannot take the next cell's text.
	e := &evaluator{session: s, out: out, keyboard: keyboard.New(stdin)}
	if isTerminal(stdin) {
		return runTerminal(ctx, e, stdin)
	}
	return runPipe(ctx, e)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

var errInterrupted = errors.New("interrupted")

// evaluator numbers cells and prints their outcomes.
type evaluator struct {
	session  *session.Session
	out      *output
	keyboard *keyboard.Keyboard
	count    int
}

// run reports whether the cell succeeded. Ctrl-C interrupts it.
func (e *evaluator) run(ctx context.Context, cell session.Cell) bool {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	e.count++
	cell.Number, cell.Show = e.count, func(d session.Display) { e.out.show(mime.Bundle(d)) }
	result, err := e.session.Run(ctx, cell)
	if result != nil && err == nil {
		cell.Show(*result)
	}
	e.out.settle()
	if err != nil {
		e.out.fail(err)
	}
	return err == nil
}

// readLine gives a cell the next line of standard input, without its ending.
func (e *evaluator) readLine(ctx context.Context) (string, error) {
	line, err := e.keyboard.Line(ctx)
	if line == "" {
		return "", err
	}
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), nil
}

func incomplete(code string) bool {
	status, _ := session.Completeness(code)
	return status == "incomplete"
}
