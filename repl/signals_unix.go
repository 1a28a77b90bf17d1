//go:build unix

package repl

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// watchSize calls resized whenever the window changes, until stop.
func watchSize(resized func()) (stop func()) {
	changes, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(changes, syscall.SIGWINCH)
	go func() {
		defer close(done)
		for range changes {
			resized()
		}
	}()
	return func() {
		signal.Stop(changes)
		close(changes)
		<-done
	}
}

// suspend does what Ctrl-Z does at a terminal that is not raw.
func suspend() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-resumed:
		case <-time.After(time.Second): // With no shell to resume it, the process is not stopped.
		}
	}
}
