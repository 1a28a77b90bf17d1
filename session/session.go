package session

import (
	"cmp"
	"context"
	"fmt"
	"go/parser"
	"go/types"
	"os"
	"runtime/debug"
	"sync"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/cellgraph"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/link"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/stdin"
)

// Config holds the settings of a session, spelled as on the command line. An empty one takes its environment
// variable, such as SLUICE_MASTER, and then its default.
type Config struct {
	// Master says where jobs run: "local[4]", or a Spark master such as "spark://host:7077".
	Master string
	// Memory is the engine's budget, such as "512m".
	Memory string
	// Native says when functions are compiled: "auto", "off" or "always".
	Native string
	// Conf holds properties of Spark's, each as key=value.
	Conf []string
	// Worker is the build of this program that Spark's executors run, if it is not this executable.
	Worker string
	// Strict fails a cell after which sc.Diagnose has a finding.
	Strict bool
}

// Session holds the variables, functions and types that its cells have declared.
type Session struct {
	sc      *engine.Context
	scType  types.Type
	strict  bool
	builder *native.Builder
	sources sources
	// stdin is nil until a cell has an Input.
	stdin *stdin.Prompter
	// cluster is nil with the embedded engine.
	cluster *cluster

	// mu lets one cell run at a time.
	mu     sync.Mutex
	scope  *check.Scope
	linker *link.Linker
	// previousFolder is where %cd - goes.
	previousFolder string
	graph          *cellgraph.Graph
	// texts has the latest text of each cell, by its serial number, and history that of every numbered run.
	texts   map[int]*host.Source
	history []entry
	// contextName is the variable through which a cell last reached an engine.
	contextName string
}

// New starts a session, which must be closed. It does not wait for Spark; the first cell does.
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
	s := &Session{sc: sc, strict: config.Strict, builder: builder, scope: check.NewScope(), graph: cellgraph.New(), texts: map[int]*host.Source{}}
	s.linker = link.New(s.scope.Files, builder)
	s.scType = types.NewPointer(pkg.Scope().Lookup("Context").Type())
	s.predeclare(usualName)
	s.runtime().SetRoots(s.linker.Roots)
	if w, elsewhere := s.runtime().Backend().(workers); elsewhere {
		s.joinCluster(w)
	}
	return s, nil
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
	return s.runtime().Close()
}

// Run evaluates a cell and returns the display of its final expression, or nil if it has none. Cancelling ctx
// interrupts it. A cell's failure is an [*Error], and leaves the session usable. Cells run one at a time.
func (s *Session) Run(ctx context.Context, cell Cell) (*Display, error) {
	return s.runWith(ctx, cell, (*cellRun).run)
}

func (s *Session) runWith(ctx context.Context, cell Cell, run func(*cellRun) *Error) (_ *Display, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	restore, err := cell.redirect()
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, restore()) }()
	s.delete(cell.Deleted)
	if cell.Number > 0 {
		s.history = append(s.history, entry{cell.Number, cell.Code})
	}
	r := s.newRun(ctx, cell, s.graph.Cell(cell.ID, cell.Number, cell.Code))
	if failure := r.awaitCluster(); failure != nil {
		return nil, failure
	}
	if failure := r.conclude(r.survive(run)); failure != nil {
		return nil, failure
	}
	return (*Display)(r.result), nil
}

// survive keeps a fault in Sluice, such as one in the type checker or a magic, from costing the user the session.
func (r *cellRun) survive(run func(*cellRun) *Error) (failure *Error) {
	defer func() {
		if p := recover(); p != nil {
			failure = newError("InternalError", []string{fmt.Sprint("internal error in Sluice: ", p), string(debug.Stack())})
		}
	}()
	return run(r)
}

func warn(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" {
			fmt.Fprintln(os.Stderr, warning)
		}
	}
}

func (r *cellRun) reportLate(failure *rt.Failure) {
	err := r.sources.runError(failure)
	if warn(err.Traceback...); r.cell.Late != nil {
		r.cell.Late(err)
	}
}

// Evaluate returns the display of an expression. It refuses anything else, so it declares nothing.
func (s *Session) Evaluate(ctx context.Context, expression string) (*Display, error) {
	if _, err := parser.ParseExpr(expression); err != nil {
		return nil, newError("CompileError", []string{"not an expression: " + err.Error()})
	}
	return s.runWith(ctx, Cell{Code: expression}, func(r *cellRun) *Error {
		// It is Go even if it begins with "!".
		return r.runPart(nil, expression, 0)
	})
}
