package session

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/session/internal/inspect"
	"github.com/sluice/sluice/session/internal/script"
)

// Inspect describes the name, the magic or the enclosing call at a byte offset in code, which may be unfinished: its
// signature and its doc comment. The detailed form adds the signatures of its members, and the source of what a cell
// declared. It returns "" if there is nothing to describe. It runs nothing, and does not wait for a running cell.
func (s *Session) Inspect(code string, cursor int, detailed bool) string {
	defer func() { _ = recover() }() // A fault in the type checker must not cost the user the session.
	return s.inspect(code, min(max(cursor, 0), len(code)), detailed)
}

func (s *Session) inspect(code string, cursor int, detailed bool) string {
	directives, rest := script.Split(code)
	d, ok := directiveAt(directives, cursor)
	switch {
	case !ok:
		return inspect.At(s.scope, rest, cursor, detailed)
	case d.Name == script.Help || d.Name == script.DetailedHelp:
		if strings.HasPrefix(d.Argument, "%") || d.Argument == script.Shell {
			return explainMagic(d.Argument)
		}
		return inspect.At(s.scope, rest[:d.Start]+d.Argument, d.Start+len(d.Argument), detailed)
	case d.MayBeGo:
		if text := inspect.At(s.scope, rest[:d.Start]+code[d.Start:], cursor, detailed); text != "" {
			return text
		}
	}
	return explainMagic(d.Name)
}

func directiveAt(directives []script.Directive, cursor int) (script.Directive, bool) {
	for _, d := range directives {
		if d.Start <= cursor && cursor <= d.End {
			return d, true
		}
	}
	return script.Directive{}, false
}

// explainMagic returns "" for an unknown name.
func explainMagic(name string) string {
	m, ok := magics[name]
	if !ok {
		return ""
	}
	return m.usage + "\n\n" + inspect.Wrap(m.summary+" "+m.details)
}

func describeName(ctx context.Context, r *cellRun, d script.Directive) error {
	if d.Argument == "" {
		return showHelp(ctx, r, d)
	}
	question := d.Name + d.Argument
	text := r.Inspect(question, len(question), d.Name == script.DetailedHelp)
	if text = cmp.Or(text, explainMagic("%"+d.Argument), explainMagic("%%"+d.Argument)); text == "" {
		return fmt.Errorf("undefined: %s", d.Argument)
	}
	r.cell.show(mime.Plain(text))
	return nil
}

func showHelp(_ context.Context, _ *cellRun, d script.Directive) error {
	if d.Argument != "" {
		text := cmp.Or(explainMagic(d.Argument), explainMagic("%"+d.Argument), explainMagic("%%"+d.Argument))
		if text == "" {
			return unknownMagic("%" + strings.TrimPrefix(d.Argument, "%"))
		}
		fmt.Println(text)
		return nil
	}
	var rows []string
	for _, name := range append(magicNames(), script.Shell, script.Help) {
		rows = append(rows, magics[name].usage+"\t"+magics[name].summary)
	}
	fmt.Print("A cell is Go. Packages need no import, and sc is the engine's context. These lines are not Go:\n\n", columns(rows))
	return nil
}
