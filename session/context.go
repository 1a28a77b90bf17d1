package session

import (
	"cmp"
	"context"
	"fmt"
	"go/token"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/script"
)

// usualName is that of the session's context.
const usualName = "sc"

// predeclare gives the session's context a name.
func (s *Session) predeclare(name string) {
	sc := s.sc
	s.scope.Predeclare(name, s.scType)
	s.linker.Predeclare(name, &sc)
	s.graph.Forget(name)
	s.contextName = name
}

func (s *Session) hasContext() bool {
	object, _ := s.scope.Lookup(usualName)
	return check.IsContext(object)
}

// inUse returns the context that cells last named, or else the session's own.
func (s *Session) inUse() *engine.Context {
	for _, name := range []string{s.contextName, usualName} {
		if object, _ := s.scope.Lookup(name); check.IsContext(object) {
			if sc, _ := s.linker.Variable(name).Interface().(*engine.Context); sc != nil {
				return sc
			}
		}
	}
	return s.sc
}

func validName(argument string) error {
	if argument != "" && (!token.IsIdentifier(argument) || argument == "_") {
		return fmt.Errorf("takes a Go name, not %q", argument)
	}
	return nil
}

func nameContext(_ context.Context, r *cellRun, d script.Directive) error {
	name := cmp.Or(d.Argument, usualName)
	r.trail.Commit()
	r.predeclare(name)
	r.tellWorkers(naming{name})
	fmt.Println(name, "is the session's context.")
	return nil
}
