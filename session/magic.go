package session

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/rt"
)

// magic is a line that speaks to the session and is not Go.
type magic struct {
	// name includes its one or two percent signs.
	name     string
	argument string
	line     int
}

func (m magic) forCell() bool { return strings.HasPrefix(m.name, "%%") }

// cellOptions is what magics ask of the rest of their cell.
type cellOptions struct{ native bool }

var magics = map[string]func(ctx context.Context, s *Session, argument string, options *cellOptions) error{
	"%%native": compileCell,
	"%require": requireModule,
}

// splitMagics takes out the lines that begin with a percent sign where a statement could begin. It leaves them
// empty, so that the others keep their numbers.
func splitMagics(code string) (found []magic, rest string) {
	var kept strings.Builder
	number := 0
	for line := range strings.Lines(code) {
		number++
		if text := strings.TrimSpace(line); strings.HasPrefix(text, "%") && !check.Incomplete(kept.String()) {
			name := strings.Fields(text)[0]
			found = append(found, magic{name, strings.TrimSpace(text[len(name):]), number})
			line = "\n"
		}
		kept.WriteString(line)
	}
	return found, kept.String()
}

// applyMagics runs a cell's magics, before any of its Go, and returns that.
func (s *Session) applyMagics(ctx context.Context, name, code string) (rest string, options cellOptions, failure *Error) {
	found, rest := splitMagics(code)
	for _, m := range found {
		err := fmt.Errorf("unknown magic %s; there are %s", m.name, strings.Join(slices.Sorted(maps.Keys(magics)), ", "))
		if run := magics[m.name]; run != nil {
			err = run(ctx, s, m.argument, &options)
		}
		if err != nil {
			at := token.Position{Filename: name, Line: m.line, Column: 1}
			failure = s.sources.compileError(&check.Error{Problems: []check.Problem{{Position: at, Message: err.Error()}}})
			failure.Name = string(rt.Errored)
			if ctx.Err() != nil {
				failure = newError(string(rt.Interrupted), []string{"interrupted"})
			}
			return "", options, failure
		}
	}
	return rest, options, nil
}

func compileCell(_ context.Context, s *Session, argument string, options *cellOptions) error {
	if argument != "" {
		return errors.New("%%native takes no argument; the code goes on the lines below it")
	}
	err := s.builder.Unavailable()
	if options.native = err == nil; err != nil {
		warn("warning: this cell is interpreted, because " + err.Error())
	}
	return nil
}
