//go:build unix

package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"testing"
)

// The pipe reaches its end only when every process that inherited it has gone.
func TestInterruptEndsStubbornChildren(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	drained := make(chan error)
	go func() {
		_, err := bufio.NewReader(r).ReadString('\n')
		cancel()
		_, rest := io.ReadAll(r)
		drained <- errors.Join(err, rest)
	}()
	stdout := os.Stdout
	os.Stdout = w
	_, err = Command{Line: `trap "" INT TERM; (sleep 1000 | cat) & echo started; sleep 1000`}.Run(ctx)
	os.Stdout = stdout
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := errors.Join(w.Close(), <-drained); err != nil {
		t.Error(err)
	}
}
