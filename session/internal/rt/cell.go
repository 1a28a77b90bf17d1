package rt

import (
	"cmp"
	"context"
	"errors"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/progress"
)

// These methods make a thread a host.Cell. They may be called from a goroutine that has only inherited it.

func (t *thread) Context() context.Context { return t.run.ctx }

func (t *thread) Show(bundle mime.Bundle) { t.run.Show(bundle) }

func (t *thread) Progress() *progress.Board { return t.run.Progress }

func (t *thread) Source(name string) *host.Source {
	if t.run.Sources == nil {
		return nil
	}
	return t.run.Sources(name)
}

func (t *thread) Position() (string, int) {
	if !t.owned() {
		return "", 0
	}
	at, found, fr := Location{}, false, t.top
	if fr != nil {
		for calls := range fr.readStack {
			if at, found = fr.location(); len(calls) > 0 {
				at, found = calls[0], true
			}
			if fr = fr.parent; found {
				break
			}
		}
	}
	for ; !found && fr != nil; fr = fr.parent {
		at, found = fr.location()
	}
	return at.Position.Filename, at.Position.Line
}

func (t *thread) Trace() []string {
	if failure := t.taskFailure(); failure != nil {
		return Traceback(failure.Stack)
	}
	if t.goroutine == goruntime.CurrentGoroutine() && t.raised != nil {
		return Traceback(t.raised.origin.stack())
	}
	return nil
}

func (t *thread) Halted() error {
	if failure := t.taskFailure(); failure != nil {
		return errors.New(cmp.Or(failure.Message, "exit status 0"))
	}
	return nil
}

// taskFailure returns what has stopped the goroutine in a process that serves, or nil.
func (t *thread) taskFailure() *Failure {
	if !t.run.serving || t.haltedAt.IsZero() {
		return nil
	}
	t.run.mu.Lock()
	defer t.run.mu.Unlock()
	return t.run.failure
}

// Fail acts on the calling goroutine, which may only have inherited this thread.
func (*thread) Fail(err error) { Abort(Errored, err.Error()) }
