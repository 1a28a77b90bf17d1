// Package shell runs a command line in the system's shell.
package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/term"
)

const signalDelay = 100 * time.Millisecond

// Command is something for the shell to run.
type Command struct {
	Line string
	// Env is added to the process's environment.
	Env []string
	// Stdout is the process's if it is nil.
	Stdout io.Writer
	// Program names a shell to use in place of the system's.
	Program string
}

// Run runs the command with the process's standard error, and returns how it ended. Cancelling ctx ends it and the
// processes that it started. It has no input, unless standard input is a terminal.
func (c Command) Run(ctx context.Context) (*os.ProcessState, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	interactive := isTerminal(os.Stdin)
	cmd := command(c.Program, c.Line, interactive)
	cmd.Stdout, cmd.Stderr = cmp.Or[io.Writer](c.Stdout, os.Stdout), os.Stderr
	// What it leaves running in the background may hold its output open.
	cmd.Env, cmd.WaitDelay = append(os.Environ(), c.Env...), time.Second
	if interactive {
		cmd.Stdin = os.Stdin
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = cmd.Wait()
	}()
	select {
	case <-ended:
		if interactive && err != nil {
			// Ctrl-C can end the command before it cancels ctx, and the next line of the cell must not run meanwhile.
			select {
			case <-ctx.Done():
			case <-time.After(signalDelay):
			}
		}
	case <-ctx.Done():
		stop(cmd, ended)
		<-ended
	}
	if _, failed := errors.AsType[*exec.ExitError](err); failed || errors.Is(err, exec.ErrWaitDelay) || ctx.Err() != nil {
		err = ctx.Err()
	}
	return cmd.ProcessState, err
}

// isTerminal avoids File.Fd, which would change how the file blocks.
func isTerminal(f *os.File) (is bool) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { is = term.IsTerminal(int(fd)) })
	}
	return is
}
