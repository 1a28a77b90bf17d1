// Package repl evaluates cells typed at a terminal or read from a pipe.
package repl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/sluice/sluice/internal/mime"
	"github.com/sluice/sluice/session"
)

// Run evaluates standard input until it ends or ctx is cancelled. At a terminal it prompts and edits lines. Otherwise
// it prints only what the cells do, goes on after a failed cell, and returns an error at the end if there was one.
func Run(ctx context.Context, config session.Config) error {
	if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		return runTerminal(ctx, config)
	}
	return runPipe(ctx, config)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// evaluator numbers cells and prints their outcomes.
type evaluator struct {
	session *session.Session
	count   int
	// freshLine moves to the start of a line, where that can be done without knowing the column.
	freshLine func()

	mu       sync.Mutex
	pictures string // the folder of saved charts, made on first use
	saved    int
}

// run reports whether the cell succeeded. Ctrl-C interrupts it.
func (e *evaluator) run(ctx context.Context, code string) bool {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	e.count++
	result, err := e.session.Run(ctx, session.Cell{Code: code, Number: e.count, Show: e.show})
	if err != nil {
		e.freshLine()
		fmt.Fprintln(os.Stderr, report(err))
	} else if result != nil {
		e.show(*result)
	}
	return err == nil
}

func report(err error) string {
	if cellErr, ok := errors.AsType[*session.Error](err); ok && len(cellErr.Traceback) > 0 {
		return strings.Join(cellErr.Traceback, "\n")
	}
	return err.Error()
}

func (e *evaluator) show(b mime.Bundle) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.freshLine()
	fmt.Println(strings.TrimSuffix(string(b.Data[mime.Text]), "\n"))
	if png := b.Data[mime.PNG]; png != nil {
		if path, err := e.save(png); err != nil {
			fmt.Fprintln(os.Stderr, "cannot save the picture:", err)
		} else {
			fmt.Println("Saved as", path)
		}
	}
}
