package kernel

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/wire"
	"github.com/sluice/sluice/session"
)

func (k *kernel) execute(ctx context.Context, r *request) wire.ExecuteReply {
	if r.aborted {
		return wire.ExecuteReply{Status: wire.Aborted}
	}
	req, err := wire.ParseExecute(r.Message)
	if err != nil {
		return wire.ExecuteReply{Status: wire.Failed, Count: new(k.count), Error: failure(err)}
	}
	var replacement atomic.Pointer[string]
	cell := session.Cell{Code: req.Code, Deleted: req.Cell.Deleted, Replace: func(code string) { replacement.Store(&code) }}
	cell.Input = func(context.Context) (string, error) { return "", io.EOF }
	if req.AllowStdin {
		cell.Input = k.input(ctx, r.Message)
	}
	if req.StoreHistory {
		k.count++
		cell.Number, cell.ID = k.count, req.Cell.ID
		k.remember(req.Code)
	}
	if req.Silent {
		err = k.runSilently(ctx, cell)
	} else {
		err = k.runAloud(ctx, r.Message, cell, req.StopOnError)
	}
	if err != nil {
		return wire.ExecuteReply{Status: wire.Failed, Count: new(k.count), Error: failure(err)}
	}
	reply := wire.ExecuteReply{Status: wire.OK, Count: new(k.count), UserExpressions: k.evaluate(ctx, req.UserExpressions)}
	if code := replacement.Load(); code != nil {
		reply.Payload = append(reply.Payload, wire.ReplaceCell(*code))
	}
	return reply
}

// input lets a cell ask for lines until its request ends, after which clients no longer listen.
func (k *kernel) input(request context.Context, parent *wire.Message) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		if err := request.Err(); err != nil {
			return "", err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(request, cancel)()
		k.capture.Flush()
		prompt := k.streams.takeUnfinishedLine() // Go programs print their prompts.
		k.streams.flush()
		time.Sleep(outputLead)
		return k.prompter.ask(ctx, parent, wire.InputRequest{Prompt: prompt})
	}
}

// runAloud runs a cell and publishes its input and all its outputs.
func (k *kernel) runAloud(ctx context.Context, parent *wire.Message, cell session.Cell, stopOnError bool) error {
	k.streams.creditTo(parent)
	k.publish(parent, wire.ExecuteInput{Code: cell.Code, Count: k.count})
	// A display belongs to the cell that caused it, even when a later one is running.
	cell.Show = func(d session.Display) {
		b := mime.Bundle(d)
		if b.Update {
			k.publish(parent, wire.UpdateDisplay{Display: wire.NewDisplay(b)})
			return
		}
		k.flushOutput()
		k.publish(parent, wire.NewDisplay(b))
	}
	result, err := k.session.Run(ctx, cell)
	k.flushOutput()
	switch {
	case err != nil:
		if stopOnError {
			k.queue.abort()
		}
		k.publish(parent, failure(err))
	case result != nil:
		k.publish(parent, wire.ExecuteResult{Count: k.count, Display: wire.NewDisplay(mime.Bundle(*result))})
	}
	return err
}

func (k *kernel) runSilently(ctx context.Context, cell session.Cell) (err error) {
	if cell.Code == "" { // This is how clients read the counter. It must not mute an earlier cell's goroutines.
		return nil
	}
	cell.Show = func(session.Display) {}
	k.silently(func() { _, err = k.session.Run(ctx, cell) })
	return err
}

// silently discards what is printed during work.
func (k *kernel) silently(work func()) {
	k.capture.Flush()
	k.streams.mute(true)
	work()
	k.capture.Flush()
	k.streams.mute(false)
}

func (k *kernel) evaluate(ctx context.Context, expressions map[string]string) wire.Dict[wire.Expression] {
	values := wire.Dict[wire.Expression]{}
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		var result *session.Display
		var err error
		k.silently(func() { result, err = k.session.Evaluate(ctx, expressions[name]) })
		if err != nil {
			values[name] = wire.Expression{Status: wire.Failed, Error: failure(err)}
			continue
		}
		display := wire.NewDisplay(mime.Plain(""))
		if result != nil {
			display = wire.NewDisplay(mime.Bundle(*result))
		}
		values[name] = wire.Expression{Status: wire.OK, Display: &display}
	}
	return values
}

// flushOutput publishes everything printed so far.
func (k *kernel) flushOutput() {
	k.capture.Flush()
	k.streams.flush()
}

// failure describes an error for Jupyter, which shows only the traceback.
func failure(err error) *wire.Error {
	e := &wire.Error{Name: "Error", Value: err.Error()}
	if cellErr, ok := errors.AsType[*session.Error](err); ok {
		e.Name, e.Traceback = cellErr.Name, cellErr.Traceback
	}
	if len(e.Traceback) == 0 {
		e.Traceback = []string{e.Value}
	}
	return e
}
