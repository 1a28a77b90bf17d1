package repl

import (
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"

	"github.com/sluice/sluice/session"
)

func runPipe(ctx context.Context, e *evaluator) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	var failed atomic.Int64
	late := func(*session.Error) { failed.Add(1) }
	for {
		code, err := readCell(func(bool) (string, error) { return e.keyboard.Line(ctx) })
		switch {
		case ctx.Err() != nil:
			return errInterrupted
		case errors.Is(err, io.EOF) && failed.Load() > 0:
			return fmt.Errorf("%d of %d cells failed", min(int(failed.Load()), e.count), e.count)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !e.run(ctx, session.Cell{Code: code, Input: e.readLine, Late: late}):
			failed.Add(1)
		}
	}
}

// readCell returns the next complete input without reading further, so that a program at the other end of the pipe
// can wait for each answer. A package clause starts a whole program, which takes all the rest.
func readCell(nextLine func(first bool) (string, error)) (string, error) {
	var cell strings.Builder
	first := token.EOF
	for {
		line, err := nextLine(cell.Len() == 0)
		if cell.Len() == 0 {
			line = strings.TrimPrefix(line, "\ufeff")
		}
		cell.WriteString(line)
		if first == token.EOF {
			first = firstToken(cell.String())
		}
		switch {
		case errors.Is(err, io.EOF) && first != token.EOF:
			return cell.String(), nil
		case err != nil:
			return "", err
		case first == token.PACKAGE || incomplete(strings.TrimSuffix(cell.String(), "\n")):
		case first == token.EOF:
			cell.Reset()
		default:
			return cell.String(), nil
		}
	}
}

// firstToken is EOF for code that has only blanks and comments.
func firstToken(code string) token.Token {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	_, tok, _ := s.Scan()
	return tok
}
