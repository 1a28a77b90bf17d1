package session

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/link"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/script"
	"github.com/sluice/sluice/session/internal/shell"
	"github.com/sluice/sluice/session/internal/stdin"
)

// execution receives what a running cell reports. A cell that was stuck in compiled code when it was interrupted
// may report after the session has gone on, and is then ignored.
type execution struct {
	checked *check.Cell
	// directives are those that the cell's marks stand for.
	directives []script.Directive
	*cellRun

	guard sync.Mutex
	over  bool
	shown *mime.Bundle
	// defined has the variables that the statements have come to.
	defined map[int]bool
	// stopwatch is running while a %time statement is.
	stopwatch *stopwatch
	// failure is that of a directive.
	failure *Error
}

func (r *cellRun) check(code string, directives []script.Directive) (*check.Cell, error) {
	marks := make([]check.Mark, len(directives))
	for i, d := range directives {
		if marks[i].Line = d.Line; d.Wraps {
			marks[i].Kind = markKinds[d.Name]
		} else if d.Assigns {
			marks[i].Kind, marks[i].Command, marks[i].Names = check.Capture, d.Argument, shell.Names(d.Argument)
		}
	}
	cell, err := r.scope.Check(r.name, code, marks...)
	if failure, ok := errors.AsType[*check.Error](err); ok && failure.Problems[0].Message == "expected statement, found '%'" {
		failure.Problems[0].Message = "a magic must begin its line, outside any block"
	}
	return cell, err
}

var markKinds = map[string]check.MarkKind{"%time": check.TimeLine, "%timeit": check.RepeatLine, "%%timeit": check.RepeatRest}

func (r *cellRun) execute(cell *check.Cell, directives []script.Directive) *Error {
	r.result = nil
	x := &execution{checked: cell, directives: directives, cellRun: r, defined: map[int]bool{}}
	loaded, err := r.linker.Load(cell, r.native, link.Hooks{
		Define: x.define, Show: x.show, ShowOrFail: x.showOrFail, Unread: failIfSet,
		Reach: x.reach, Leave: func(int) { x.stopTiming() }, Repeat: x.repeat, Output: x.output,
	})
	if err != nil {
		return r.sources.compileError(err)
	}
	run := rt.NewRun(r.cell.show, r.reportLate)
	run.Progress, run.Sources = newBoard(r.cell.show), r.sources.find
	endInput, err := r.serveInput(run)
	if err != nil {
		return newError(string(rt.Errored), []string{"cannot open standard input: " + err.Error()})
	}
	if r.cluster != nil {
		if piece := cell.Piece(); piece != nil {
			r.tellWorkers(declaring{piece})
		}
	}
	hadContext := r.hasContext()
	warn(append(cell.Declare(), loaded.Warnings...)...)
	r.declare(cell.Trace)
	noteImports(cell.Imports)
	failure := run.Execute(r.ctx, loaded.Run)
	endInput()
	if r.exited = failure != nil && failure.Kind == rt.Finished; failure == nil || r.exited {
		x.stopTiming()
	}

	x.guard.Lock()
	defer x.guard.Unlock()
	x.over = true
	r.record(cell.Trace, x.defined, failure)
	if hadContext && !r.hasContext() {
		warn("warning: sc is no longer the engine's context; %context gives it back, and %context NAME gives it another name")
	}
	switch {
	case x.failure != nil:
		return x.failure
	case failure != nil && !r.exited:
		return r.sources.runError(failure)
	}
	r.result = x.shown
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
	x.guard.Lock()
	defer x.guard.Unlock()
	if !x.over {
		commit()
		x.defined[i] = true
		if object := x.checked.Vars[i].Object; check.IsContext(object) {
			x.contextName = object.Name()
		}
		x.tellWorkers(defining{i})
		warn(x.checked.DeclareVar(i))
	}
}

func (x *execution) reach(i int) {
	if x.directives[i].Wraps {
		x.guard.Lock()
		defer x.guard.Unlock()
		x.stopwatch = startStopwatch()
		return
	}
	ctx := host.Current().Context()
	x.abortOn(ctx, x.apply(ctx, x.directives[i]))
}

// output runs the command of an assignment.
func (x *execution) output(i int) []string {
	ctx := host.Current().Context()
	lines, err := x.commandLines(ctx, x.directives[i].Argument)
	x.abortOn(ctx, x.failureOf(ctx, x.directives[i], err))
	return lines
}

// abortOn ends the cell with the failure of a directive, unless that is nil.
func (x *execution) abortOn(ctx context.Context, failure *Error) {
	if failure == nil {
		return
	}
	// What stopped the cell, which may be a panic on another goroutine, is the failure to report.
	if ctx.Err() == nil {
		x.guard.Lock()
		x.failure = failure
		x.guard.Unlock()
	}
	rt.Abort(rt.Kind(failure.Name), failure.Message)
}

func (x *execution) stopTiming() {
	x.guard.Lock()
	defer x.guard.Unlock()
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
	var bundle mime.Bundle
	switch d, isDataset := lineage.Behind(values[0]); {
	case x.checked.Result == check.Hide:
		if chart, ok := values[len(values)-1].(display.Chart); ok {
			failIfSet(chart.Err())
		}
		return
	case x.checked.Result == check.Brief && isDataset:
		bundle = mime.Plain(mime.Line(fmt.Sprintf("%v, %s", d, standing(d))))
	default:
		var err error
		bundle, err = render.Values(values...)
		failIfSet(err)
	}
	x.guard.Lock()
	defer x.guard.Unlock()
	x.shown = &bundle
}

func standing(d *lineage.Dataset) string {
	if d.Cache() == nil {
		return "not persisted"
	}
	return fmt.Sprint("persisted at ", d.Level())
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
