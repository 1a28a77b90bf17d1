package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/sluice/sluice/session"
)

func runPipe(ctx context.Context, config session.Config) (err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	s, err := session.New(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	e := &evaluator{session: s, freshLine: func() {}}
	in := bufio.NewReader(os.Stdin)
	failed := 0
	for {
		code, err := await(ctx, func() (string, error) { return readCell(in) })
		switch {
		case errors.Is(err, io.EOF) && failed > 0:
			return fmt.Errorf("%d of %d cells failed", failed, e.count)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !e.run(ctx, code):
			failed++
		}
	}
}

// readCell returns the next complete input without reading further, so that a program at the other end of the pipe
// can wait for each answer. A package clause starts a whole program, which takes all the rest.
func readCell(in *bufio.Reader) (string, error) {
	var cell strings.Builder
	first := token.EOF
	for {
		line, err := in.ReadString('\n')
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
		case first == token.PACKAGE || session.Incomplete(cell.String()):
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

var errInterrupted = errors.New("interrupted")

// await gives up on a read, which cannot itself be cancelled, when ctx is done.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	if ctx.Err() != nil {
		return "", errInterrupted
	}
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", errInterrupted
	}
}
