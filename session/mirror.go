package session

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"sync"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/link"
	"github.com/sluice/sluice/session/internal/modules"
	"github.com/sluice/sluice/session/internal/native"
)

// mirror is a worker's copy of a session. It checks and loads the cells as the driver did, so it has the same
// functions and types at the same positions, but it runs no statement and holds no value.
type mirror struct {
	scope  *check.Scope
	linker *link.Linker

	// declareVar belongs to the latest cell, and is nil if that was lost.
	declareVar func(i int)
	// lostNames and lostPackages say why the worker lacks what the driver means by a name or a path.
	lostNames, lostPackages map[string]error
	// lostAll is set once no later cell can be trusted to mean what it does on the driver.
	lostAll error
	// restore undoes what has been done to the names of the last keeping.
	restore func()
}

// mirrors maps the name of a session to its mirror.
var mirrors sync.Map

// change is something that has happened to the session.
type change interface{ applyTo(*mirror) }

// preamble implements ship.Preamble.
type preamble struct {
	Session string
	Change  change
}

func (p preamble) Apply() error {
	if o, ok := p.Change.(opening); ok {
		m, err := newMirror(p.Session, o.Native)
		if err != nil {
			return err
		}
		mirrors.Store(p.Session, m)
	}
	m, ok := mirrors.Load(p.Session)
	if !ok {
		return errors.New("the worker has no copy of the session")
	}
	p.Change.applyTo(m.(*mirror))
	return nil
}

func newMirror(session string, mode native.Mode) (*mirror, error) {
	if err := goruntime.Verify(); err != nil {
		return nil, err
	}
	prepareProcess()
	m := &mirror{scope: check.NewScope(), lostPackages: map[string]error{}}
	m.linker = link.New(m.scope.Files, workerBuilder(mode))
	m.linker.Mirror(session)
	return m, nil
}

// opening is the first change.
type opening struct{ Native native.Mode }

func (opening) applyTo(m *mirror) { forgetting{}.applyTo(m) }

// forgetting is %reset.
type forgetting struct{}

func (forgetting) applyTo(m *mirror) {
	m.scope.Reset()
	m.linker.Reset()
	m.lostNames = map[string]error{}
	m.lostAll = nil
	naming{usualName}.applyTo(m)
}

// naming is %context.
type naming struct{ Name string }

func (n naming) applyTo(m *mirror) {
	pkg, err := bind.Import(bind.Module + "/engine")
	if err != nil {
		m.lostAll = err
		return
	}
	m.scope.Predeclare(n.Name, types.NewPointer(pkg.Scope().Lookup("Context").Type()))
	m.linker.Predeclare(n.Name, new(*engine.Context))
	delete(m.lostNames, n.Name)
}

// keeping and restoring stand around %refresh.
type (
	keeping   struct{ Names []string }
	restoring struct{}
)

func (k keeping) applyTo(m *mirror) { m.restore = keep(m.scope, m.linker, k.Names) }

func (restoring) applyTo(m *mirror) {
	m.restore()
	m.restore = nil
}

// keep returns a function that puts variables back as they are now.
func keep(scope *check.Scope, linker *link.Linker, names []string) (restore func()) {
	var steps []func()
	for _, name := range names {
		steps = append(steps, scope.Keep(name), linker.Keep(name))
	}
	return func() {
		for _, step := range steps {
			step()
		}
	}
}

// declaring is a cell about to run.
type declaring struct{ Piece *check.Piece }

func (d declaring) applyTo(m *mirror) {
	m.declareVar = nil
	err := m.obstacle(d.Piece)
	if err == nil {
		if err = m.load(d.Piece); err == nil {
			return
		}
		err = fmt.Errorf("an executor cannot compile %s: %w", d.Piece.Name, err)
	}
	m.scope.Forget(d.Piece.Declares)
	m.linker.Lose(d.Piece, err)
	for _, name := range d.Piece.Declares {
		m.lostNames[name] = err
	}
	if d.Piece.Pervasive {
		m.lostAll = err
	}
}

// obstacle returns the loss, if any, that a cell depends on.
func (m *mirror) obstacle(piece *check.Piece) error {
	for _, name := range piece.Uses {
		if err := m.lostNames[name]; err != nil {
			return err
		}
	}
	for _, path := range piece.Requires {
		if err := m.lostPackages[path]; err != nil {
			return err
		}
	}
	return m.lostAll
}

func (m *mirror) load(piece *check.Piece) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error in Sluice: %v", p)
		}
	}()
	cell, err := m.scope.CheckPiece(piece)
	if err != nil {
		return err
	}
	loaded, err := m.linker.Load(cell, false, link.Hooks{})
	if err != nil {
		return err
	}
	cell.Declare()
	pending := map[string]bool{}
	for _, v := range cell.Vars {
		pending[v.Object.Name()] = true
	}
	for _, name := range piece.Declares {
		if !pending[name] {
			delete(m.lostNames, name)
		}
	}
	m.declareVar = func(i int) {
		loaded.Declare(i)
		cell.DeclareVar(i)
		delete(m.lostNames, cell.Vars[i].Object.Name())
	}
	return nil
}

// defining says that the running cell has come to one of its variables.
type defining struct{ Index int }

func (d defining) applyTo(m *mirror) {
	if m.declareVar != nil {
		m.declareVar(d.Index)
	}
}

// requiring is %require.
type requiring struct{ Report modules.Report }

func (r requiring) applyTo(m *mirror) {
	err := modules.Repeat(context.Background(), r.Report)
	for _, path := range r.Report.Packages {
		if delete(m.lostPackages, path); err != nil {
			m.lostPackages[path] = fmt.Errorf("%%require failed on an executor: %w", err)
		}
	}
}
