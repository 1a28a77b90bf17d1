package session

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/script"
)

// cellRun is a cell, or a file that one has loaded, on its way through the session.
type cellRun struct {
	*Session
	ctx  context.Context
	cell Cell
	name string
	*tracking
	// depth counts the %load magics that have led here.
	depth int

	native bool
	result *mime.Bundle
	// exited says that the cell has called os.Exit(0).
	exited bool
	// loaded has what is to replace each %load line in the editor.
	loaded []edit
}

// run evaluates the cell. Most magics become calls among its statements. Those that change what names mean divide
// it into parts, each of which is compiled when the one before has run.
func (r *cellRun) run() *Error {
	directives, code := script.Split(r.cell.Code)
	if failure := r.validate(directives, code); failure != nil {
		return failure
	}
	defer r.offerLoaded()
	var watch *stopwatch
	if slices.ContainsFunc(directives, named("%%time")) {
		watch = startStopwatch()
	}
	if slices.ContainsFunc(directives, named("%%native")) {
		err := r.builder.Unavailable()
		if r.native = err == nil; err != nil {
			warn("warning: this cell is interpreted, because " + err.Error())
		}
	}
	failure := r.runParts(slices.DeleteFunc(directives, func(d script.Directive) bool { return d.ForCell() && magics[d.Name].run == nil && !d.Wraps }), code)
	if failure == nil && watch != nil {
		fmt.Println(watch.Report())
	}
	return failure
}

func named(name string) func(script.Directive) bool {
	return func(d script.Directive) bool { return d.Name == name }
}

func (r *cellRun) runParts(directives []script.Directive, code string) *Error {
	for start := 0; ; {
		i := slices.IndexFunc(directives, func(d script.Directive) bool { return magics[d.Name].divides })
		if i < 0 {
			return r.runPart(directives, code, start)
		}
		if failure := r.runPart(directives[:i], code[:directives[i].Start], start); failure != nil || r.exited {
			return failure
		}
		if failure := r.perform(directives[i]); failure != nil || r.exited {
			return failure
		}
		start, directives = directives[i].End, directives[i+1:]
	}
}

// runPart runs code[start:] and the directives in it.
func (r *cellRun) runPart(directives []script.Directive, code string, start int) *Error {
	earlierLines := strings.Repeat("\n", strings.Count(code[:start], "\n"))
	if n := len(directives); n > 0 && directives[n-1].MayBeGo {
		last := directives[n-1]
		checked, woven, err := r.checkPart(earlierLines+code[start:last.Start]+r.cell.Code[last.Start:], directives[:n-1])
		if err == nil {
			return r.execute(checked, woven)
		}
		if meantAsGo(last, err) {
			return r.refuse(err)
		}
	}
	if check.Empty(code[start:]) && !strings.Contains(code[start:], "//go:") {
		if !r.begun {
			r.begin()
		}
		for _, d := range directives {
			if failure := r.perform(d); failure != nil {
				return failure
			}
		}
		return nil
	}
	checked, woven, err := r.checkPart(earlierLines+code[start:], directives)
	if err != nil {
		return r.refuse(err)
	}
	return r.execute(checked, woven)
}

// checkPart takes "files := !ls" for a command if it does not compile as Go. It returns the directives with such commands.
func (r *cellRun) checkPart(code string, directives []script.Directive) (*check.Cell, []script.Directive, error) {
	checked, err := r.check(code, directives)
	if failure, ok := errors.AsType[*check.Error](err); ok {
		for _, problem := range failure.Problems {
			if d, rest, ok := script.AsCommand(code, problem); ok {
				at, _ := slices.BinarySearchFunc(directives, d.Line, func(d script.Directive, line int) int { return d.Line - line })
				// Messages place a directive in the whole cell.
				d.Start = lineStart(r.cell.Code, d.Line) + d.Start - lineStart(code, d.Line)
				return r.checkPart(rest, slices.Insert(slices.Clone(directives), at, d))
			}
		}
	}
	return checked, directives, err
}

func lineStart(code string, line int) (at int) {
	for range line - 1 {
		at += strings.IndexByte(code[at:], '\n') + 1
	}
	return at
}

// meantAsGo keeps a slip in !(x > y) from reaching the shell, which would write a file called y. The line is taken
// for a subshell only if its first word is no name of Go's.
func meantAsGo(d script.Directive, err error) bool {
	failure, ok := errors.AsType[*check.Error](err)
	if !ok || !strings.HasPrefix(d.Argument, "(") {
		return false
	}
	words := strings.FieldsFunc(d.Argument, func(r rune) bool { return !token.IsIdentifier("_" + string(r)) })
	return len(words) == 0 || !slices.ContainsFunc(failure.Problems, func(p check.Problem) bool {
		return p.Position.Line == d.Line && p.Message == "undefined: "+words[0]
	})
}

// perform runs a directive that stands outside any Go.
func (r *cellRun) perform(d script.Directive) *Error {
	r.result = nil
	return r.apply(r.ctx, d)
}

func (r *cellRun) apply(ctx context.Context, d script.Directive) *Error {
	err := ctx.Err()
	if err == nil {
		err = magics[d.Name].run(ctx, r, d)
	}
	return r.failureOf(ctx, d, err)
}

// failureOf describes the error of a directive, which may be nil.
func (r *cellRun) failureOf(ctx context.Context, d script.Directive, err error) *Error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if ctx.Err() != nil {
		return newError(string(rt.Interrupted), []string{"interrupted"})
	}
	return r.errorAt(d, err)
}

func (r *cellRun) errorAt(d script.Directive, err error) *Error {
	column := d.Start - strings.LastIndexByte(r.cell.Code[:d.Start], '\n')
	at := token.Position{Filename: r.name, Line: d.Line, Column: column}
	failure := r.sources.compileError(&check.Error{Problems: []check.Problem{{Position: at, Message: err.Error()}}})
	failure.Name = string(rt.Errored)
	return failure
}
