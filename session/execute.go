package session

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/link"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/script"
	"github.com/sluice/sluice/session/internal/stdin"
	"github.com/sluice/sluice/session/internal/timing"
)

// execution receives what a running cell reports. A cell that was stuck in compiled code when it was interrupted
// may report after the session has gone on, and is then ignored.
type execution struct {
	cell *check.Cell
	// directives are those that the cell's marks stand for, and apply runs one.
	directives  []script.Directive
	apply       func(context.Context, script.Directive) *Error
	native      bool
	tellWorkers func(change)

	mu     sync.Mutex
	over   bool
	result *mime.Bundle
	// stopwatch is running while a %time statement is.
	stopwatch *timing.Stopwatch
	// failure is that of a directive.
	failure *Error
}

// check keeps a fault in the type checker or in SSA from costing the user the session.
func (r *cellRun) check(code string, directives []script.Directive) (cell *check.Cell, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error in Sluice: %v\n%s", p, debug.Stack())
		}
	}()
	marks := make([]check.Mark, len(directives))
	for i, d := range directives {
		if marks[i].Line = d.Line; d.Wraps {
			marks[i].Kind = markKinds[d.Name]
		}
	}
	cell, err = r.scope.Check(r.name, code, marks...)
	if failure, ok := errors.AsType[*check.Error](err); ok && failure.Problems[0].Message == "expected statement, found '%'" {
		failure.Problems[0].Message = "a magic must begin its line, outside any block"
	}
	return cell, err
}

var markKinds = map[string]check.MarkKind{"%time": check.TimeLine, "%timeit": check.RepeatLine, "%%timeit": check.RepeatRest}

func (r *cellRun) execute(cell *check.Cell, directives []script.Directive) *Error {
	r.result = nil
	x := &execution{cell: cell, directives: directives, apply: r.apply, native: r.native, tellWorkers: r.tellWorkers}
	loaded, err := r.linker.Load(cell, r.native, link.Hooks{
		Define: x.define, Show: x.show, ShowOrFail: x.showOrFail, Unread: failIfSet,
		Reach: x.reach, Leave: func(int) { x.stopTiming() }, Repeat: x.repeat,
	})
	if err != nil {
		return r.sources.compileError(err)
	}
	run := rt.NewRun(r.cell.show, r.reportLate)
	run.Progress = newBoard(r.cell.show)
	endInput, err := r.serveInput(run)
	if err != nil {
		return newError(string(rt.Errored), []string{"cannot open standard input: " + err.Error()})
	}
	if r.cluster != nil {
		if piece := cell.Piece(); piece != nil {
			r.tellWorkers(declaring{piece})
		}
	}
	warn(append(cell.Declare(), loaded.Warnings...)...)
	noteImports(cell.Imports)
	failure := run.Execute(r.ctx, loaded.Run)
	endInput()
	if r.exited = failure != nil && failure.Kind == rt.Finished; failure == nil || r.exited {
		x.stopTiming()
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	x.over = true
	switch {
	case x.failure != nil:
		return x.failure
	case failure != nil && !r.exited:
		return r.sources.runError(failure)
	}
	r.result = x.result
	return nil
}

func (r *cellRun) serveInput(run *rt.Run) (end func(), err error) {
	if r.stdin == nil {
		if r.cell.Input == nil {
			return func() {}, nil
		}
		if r.stdin, err = stdin.Install(); err != nil {
			return nil, err
		}
	}
	return r.stdin.Serve(run.Done(), r.cell.Input)
}

func (x *execution) define(i int, commit func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.over {
		commit()
		x.tellWorkers(defining{i})
		warn(x.cell.DeclareVar(i))
	}
}

func (x *execution) reach(i int) {
	if x.directives[i].Wraps {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.stopwatch = timing.Start()
		return
	}
	ctx := host.Current().Context()
	failure := x.apply(ctx, x.directives[i])
	if failure == nil {
		return
	}
	// What stopped the cell, which may be a panic on another goroutine, is the failure to report.
	if ctx.Err() == nil {
		x.mu.Lock()
		x.failure = failure
		x.mu.Unlock()
	}
	rt.Abort(rt.Kind(failure.Name), failure.Message)
}

func (x *execution) stopTiming() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.stopwatch != nil && !x.over {
		fmt.Println(x.stopwatch.Report())
	}
	x.stopwatch = nil
}

func (x *execution) show(values ...any) {
	x.stopTiming()
	if len(values) == 0 {
		return
	}
	bundle, err := render.Values(values...)
	failIfSet(err)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.result = &bundle
}

func (x *execution) showOrFail(values ...any) {
	last := len(values) - 1
	failIfSet(values[last])
	x.show(values[:last]...)
}

func failIfSet(err any) {
	if err != nil {
		rt.Abort(rt.Errored, fmt.Sprint(err))
	}
}
