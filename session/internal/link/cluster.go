package link

import (
	"errors"
	"fmt"
	"go/token"
	"sync"

	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
)

// linkers maps the name of each session that is on a cluster to its linker in this process.
var linkers sync.Map

// Drive lets the session's functions and types travel. Each function that the engine is given must pass prepare.
// It comes before the first cell, and returns what undoes it.
func (l *Linker) Drive(session string, prepare func(*udf.Func) error) (leave func()) {
	l.prepare = prepare
	l.join(session)
	return func() { linkers.Delete(session) }
}

// Mirror makes this the linker of a worker, which loads the session's cells and runs none.
func (l *Linker) Mirror(session string) {
	rt.Serve()
	l.mirror = true
	l.join(session)
}

func (l *Linker) join(session string) {
	l.session, l.catalog = session, &catalog{types: map[token.Pos]check.TypeDeclaration{}}
	linkers.Store(session, l)
}

// Lose notes that a mirror could not load a cell. Whatever needs the cell fails for the given reason.
func (l *Linker) Lose(piece *check.Piece, reason error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.changed()
	cells := l.catalog.cells
	if n := len(cells); n > 0 && cells[n-1].start == piece.Start {
		cells = cells[:n-1]
	}
	l.catalog.cells = append(cells, &cataloged{start: piece.Start, lost: reason})
	for _, name := range piece.Declares {
		if f := l.names[name].function; f != nil {
			f.lost = reason
		}
		delete(l.names, name)
	}
	if piece.Pervasive {
		for _, cell := range l.catalog.cells {
			cell.lost = reason
		}
	}
}

// inSession runs f under the lock of a session's linker.
func inSession(session string, f func(*Linker)) error {
	found, ok := linkers.Load(session)
	if !ok {
		return errors.New("the value comes from the cells of a session that this process does not know")
	}
	l := found.(*Linker)
	return l.locked(func() { f(l) })
}

// lacks returns an error if live code needs more than the source of cells: a variable, or a function that was lost.
// It needs the lock.
func lacks(code *rt.Code, seen map[*rt.Code]bool) error {
	origin, ok := code.Origin.(*linked)
	if !ok || seen[code] || origin.place.Library != "" {
		return nil
	}
	seen[code] = true
	origin.linker.catalog.cellAt(origin.place.Cell) // It refuses a cell that was lost.
	for _, e := range origin.refs {
		if e.function != nil && e.function.lost != nil {
			return e.function.lost
		}
	}
	for _, symbol := range origin.lowered().Symbols {
		var err error
		switch ref := symbol.Ref.(type) {
		case *rt.Global:
			err = fmt.Errorf("it uses the variable %s, which did not travel with the task. "+
				"Call the method directly, in a function passed to a transformation, such as Map", ref.Name)
		case *rt.Slot:
			err = lacks(ref.Code(), seen)
		case *rt.Code:
			err = lacks(ref, seen)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// canRun reports whether the live version of a method has all that it needs in this process. It needs the lock.
func (l *Linker) canRun(method *rt.Slot) bool {
	return !l.mirror || lacks(method.Code(), map[*rt.Code]bool{}) == nil
}

// mustBeSelfContained keeps a worker from running a method against variables that only the driver has.
func (l *Linker) mustBeSelfContained(method *rt.Code) {
	verdict, known := l.lacking.Load(method)
	if !known {
		verdict = l.locked(func() {
			if err := lacks(method, map[*rt.Code]bool{}); err != nil {
				reify.Refuse("%w", err)
			}
		})
		l.lacking.Store(method, verdict)
	}
	if verdict != nil {
		rt.Abort(rt.Errored, fmt.Sprintf("the method %s cannot run on an executor: %v", method.Name, verdict))
	}
}
