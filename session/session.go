// Package session evaluates cells of Go against live state.
//
// A cell passes through three packages: check type-checks it, lower rewrites it as a plain subset of Go, and link
// has yaegi run that. docs/architecture.md gives the reasons.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/types"
	"os"
	"sync"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/link"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/stdin"
)

// Config holds the settings of a session, spelled as on the command line. An empty one takes its default.
type Config struct {
	Master string
	Memory string
	Native string
	// Conf holds settings for Spark, each as key=value.
	Conf []string
	// Worker is the build of this program that Spark's executors run, if it is not this executable.
	Worker string
	// Strict fails a cell after which sc.Diagnose has a finding.
	Strict bool
	// PromptForStdin replaces os.Stdin, so that a cell which reads it asks its Input for each line.
	PromptForStdin bool
}

// Cell is a piece of source and the places where its output goes. What it prints goes to os.Stdout and os.Stderr.
type Cell struct {
	Code string
	// Number names the cell in messages. Zero leaves it unnumbered.
	Number int
	// Show receives what the cell displays while it runs. It may be called from any goroutine, even after the
	// cell has ended.
	Show func(mime.Bundle)
	// Input asks the user for a line, without its end, and returns once ctx is cancelled. After an error, or if
	// Input is nil, the cell finds os.Stdin at its end.
	Input func(ctx context.Context, prompt string, password bool) (string, error)
	// Replace puts code in the user's editor in place of the cell, for %load. If it is nil, %load runs the code.
	Replace func(code string)
}

// Session holds the variables, functions and types that its cells have declared.
type Session struct {
	sc      *engine.Context
	scType  types.Type
	strict  bool
	builder *native.Builder
	sources sources
	// stdin is nil unless reads of os.Stdin prompt.
	stdin *stdin.Prompter
	// cluster is nil with the embedded engine.
	cluster *cluster

	// mu lets one cell run at a time.
	mu     sync.Mutex
	scope  *check.Scope
	linker *link.Linker
	// previousFolder is where %cd - goes.
	previousFolder string
}

// New starts a session.
func New(config Config) (*Session, error) {
	if err := goruntime.Verify(); err != nil {
		return nil, err
	}
	pkg, err := bind.Import(bind.Module + "/engine")
	if err != nil {
		return nil, err
	}
	builder, err := native.NewBuilder(cmp.Or(config.Native, os.Getenv("SLUICE_NATIVE")))
	if err != nil {
		return nil, err
	}
	sc, err := startEngine(config)
	if err != nil {
		return nil, err
	}
	prepareProcess()
	s := &Session{sc: sc, strict: config.Strict, builder: builder, scope: check.NewScope()}
	s.linker = link.New(s.scope.Files, builder)
	s.scType = types.NewPointer(pkg.Scope().Lookup("Context").Type())
	s.predeclare()
	s.runtime().SetRoots(s.linker.Roots)
	if s.runtime().OnCluster() {
		s.joinCluster(s.runtime())
	}
	if config.PromptForStdin {
		if s.stdin, err = stdin.Install(); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *Session) predeclare() {
	sc := s.sc
	s.scope.Predeclare("sc", s.scType)
	s.linker.Predeclare("sc", &sc)
}

// Close releases the session's engine and its files.
func (s *Session) Close() error {
	s.builder.Close()
	if s.stdin != nil {
		s.stdin.Close()
	}
	if s.cluster != nil {
		defer s.cluster.leave()
	}
	return s.sc.Close()
}

// Run evaluates a cell and returns the display of its final expression, if it has one. Cancelling ctx while it runs
// interrupts it. A non-nil error is an *Error. Cells run one at a time.
func (s *Session) Run(ctx context.Context, cell Cell) (*mime.Bundle, error) {
	return s.runWith(ctx, cell, (*cellRun).run)
}

func (s *Session) runWith(ctx context.Context, cell Cell, run func(*cellRun) *Error) (*mime.Bundle, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := "cell"
	if cell.Number > 0 {
		name = fmt.Sprint("cell ", cell.Number)
	}
	if cell.Show == nil {
		cell.Show = func(mime.Bundle) {}
	}
	r := &cellRun{Session: s, ctx: ctx, cell: cell, name: name}
	if failure := r.awaitCluster(); failure != nil {
		return nil, failure
	}
	s.runtime().BeginCell()
	failure := run(r)
	if failure = cmp.Or(failure, s.reportFindings()); failure != nil {
		return nil, failure
	}
	return r.result, nil
}

func warn(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" {
			fmt.Fprintln(os.Stderr, warning)
		}
	}
}

func (s *Session) reportLate(failure *rt.Failure) { warn(s.sources.runError(failure).Traceback...) }

// Evaluate returns the display of an expression. It refuses anything else, so it declares nothing.
func (s *Session) Evaluate(ctx context.Context, expression string) (mime.Bundle, error) {
	if _, err := parser.ParseExpr(expression); err != nil {
		return mime.Bundle{}, newError("CompileError", []string{"not an expression: " + err.Error()})
	}
	result, err := s.runWith(ctx, Cell{Code: expression}, func(r *cellRun) *Error {
		// It is Go even if it begins with "!".
		s.sources.add(r.name, expression)
		return r.runPart(nil, expression, 0)
	})
	if result == nil {
		return mime.Plain(""), err
	}
	return *result, err
}
