package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/session/internal/cellgraph"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/rt"
)

// tracking follows one run of a cell, with the files that it loads.
type tracking struct {
	place *cellgraph.Cell
	trail *cellgraph.Run
	// begun says that some of the cell has run, and diagnosed that the engine is waiting for its end.
	begun, diagnosed bool
	// refreshed says that %refresh is running the cell.
	refreshed bool

	// consulted are the names that commands have expanded, on the cell's own goroutine.
	consulting sync.Mutex
	consulted  []cellgraph.Key
}

func (s *Session) newRun(ctx context.Context, cell Cell, place *cellgraph.Cell) *cellRun {
	name := "cell"
	if cell.Number > 0 {
		name = fmt.Sprint("cell ", cell.Number)
	}
	source := host.NewSource(name, cell.Code, place.Serial(), s.texts[place.Serial()])
	s.sources.add(source)
	s.texts[place.Serial()] = source
	return &cellRun{Session: s, ctx: ctx, cell: cell, name: name, tracking: &tracking{place: place, trail: s.graph.Begin(place)}}
}

func (s *Session) delete(ids []string) {
	for _, id := range ids {
		if c := s.graph.Delete(id); c != nil {
			s.texts[c.Serial()].Delete()
			s.runtime().Tracker().DeleteCell(c.Serial())
		}
	}
}

// begin is called once the cell is sure to run, since one that does not compile changes nothing.
func (r *cellRun) begin() {
	if !r.diagnosed {
		r.runtime().Tracker().BeginCell(diagnosis.Cell{Serial: r.place.Serial(), Number: r.place.Number, Code: r.place.Code})
	}
	r.begun, r.diagnosed = true, true
}

func (t *tracking) consult(keys []cellgraph.Key) {
	t.consulting.Lock()
	defer t.consulting.Unlock()
	t.consulted = append(t.consulted, keys...)
}

// refuse reports a compile error. A stale name may be the cause of it, and so gets its note.
func (r *cellRun) refuse(err error) *Error {
	if failure, ok := errors.AsType[*check.Error](err); ok {
		r.consult(failure.Mentions)
	}
	return r.sources.compileError(err)
}

func (r *cellRun) declare(trace check.Trace) {
	r.begin()
	for _, edited := range r.trail.Declare(trace.Source, trace.Declarations) {
		r.runtime().Tracker().Supersede(edited.Serial())
	}
}

// record tells the graph of the statements that have run.
func (r *cellRun) record(trace check.Trace, defined map[int]bool, failure *rt.Failure) {
	last := len(trace.Statements)
	if failure != nil {
		last = r.failedAt(trace.Statements, defined, failure)
	}
	for i, s := range trace.Statements {
		done := s.Statement
		done.Makes = slices.DeleteFunc(slices.Clone(s.Makes), func(target cellgraph.Target) bool {
			if index, declared := s.Vars[target.Key]; declared {
				return !defined[index]
			}
			// A statement that fails may have changed a variable, but has not replaced one.
			return i > last || i == last && !slices.Contains(s.Reads, target.Key)
		})
		if i > last || len(done.Makes) < len(s.Makes) {
			r.trail.Skip(s.Statement)
		}
		if i <= last {
			r.trail.Execute(done)
			for _, name := range s.Contexts {
				r.contextName = name
			}
		}
	}
}

// failedAt returns the index of the statement in which the cell stopped.
func (r *cellRun) failedAt(statements []check.Statement, defined map[int]bool, failure *rt.Failure) (at int) {
	line := 0
	if n := len(failure.Stack); n > 0 && !failure.Background && failure.Stack[n-1].Position.Filename == r.name {
		line = failure.Stack[n-1].Position.Line
	}
	for i, s := range statements {
		if s.LastLine < line {
			at = i + 1
		}
		complete := len(s.Vars) > 0
		for _, index := range s.Vars {
			if complete = complete && defined[index]; defined[index] {
				at = max(at, i)
			}
		}
		if complete {
			at = i + 1
		}
	}
	return at
}

// conclude prints what there is to say under the cell, and returns its failure.
func (r *cellRun) conclude(failure *Error) *Error {
	if r.begun {
		r.trail.End(failure == nil)
	}
	r.consulting.Lock()
	r.trail.Consult(r.consulted...)
	r.consulting.Unlock()
	const most = 5
	notes := r.trail.Notes()
	for _, note := range notes[:min(len(notes), most)] {
		warn("note: " + note.Name + " " + reason(note) + remedy(note))
	}
	if len(notes) > most {
		warn(fmt.Sprintf("note: %d more are out of date; %%stale lists them", len(notes)-most))
	}
	return cmp.Or(failure, r.endDiagnosis(failure == nil))
}

func (r *cellRun) endDiagnosis(succeeded bool) *Error {
	if !r.diagnosed {
		return nil
	}
	r.diagnosed = false
	return r.reportFindings(succeeded)
}
