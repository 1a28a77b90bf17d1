package script

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/check"
)

var (
	assigning = regexp.MustCompile(`^\s*[\pL_][\pL\pN_]*\s*:?=\s*(!\s*([^\s;|&<>]+).*)`)
	// builtins are the commands that a shell has without a file.
	builtins = []string{"cd", "dir", "echo", "for", "if", "pwd", "set", "source", "type", "while"}
)

// assignment reads a line such as "files := !ls". Go has the same form, so the first word must be a command, and if
// the line parses as Go only its types can tell.
func assignment(code string, at, number int) (d Directive, ok bool) {
	line := code[at:lineEnd(code, at)]
	if !strings.Contains(line, Shell) {
		return d, false
	}
	m := assigning.FindStringSubmatchIndex(line)
	if m == nil || negation.MatchString(strings.TrimSpace(line[m[2]:])) {
		return d, false
	}
	word := line[m[4]:m[5]]
	if _, err := exec.LookPath(word); err != nil && !slices.Contains(builtins, word) && !strings.ContainsAny(word[:1], "./~${") {
		return d, false
	}
	return Directive{
		Name: Shell, Argument: strings.TrimSpace(line[m[2]+1:]), Line: number, Start: at + m[2], End: at + len(line),
		Assigns: true, MayBeGo: check.Parses(line),
	}, true
}

func (d Directive) takeOut(code []byte) {
	blank(code[d.Start:d.End])
	code[d.Start] = '0'
}

// AsCommand takes out an assignment of a command that Split left for Go, given a problem that this has led to.
func AsCommand(code string, problem check.Problem) (d Directive, rest string, ok bool) {
	at := 0
	for range problem.Position.Line - 1 {
		at = min(lineEnd(code, at)+1, len(code))
	}
	if d, ok = assignment(code, at, problem.Position.Line); !ok || check.Incomplete(code[:at]) {
		return d, code, false
	}
	word := strings.Fields(d.Argument)[0]
	// The word is no name of Go's, or one that cannot be negated.
	if problem.Message != "undefined: "+word && !strings.Contains(problem.Message, "operator ! not defined on "+word+" ") &&
		problem.Message != "use of package "+word+" without selector" {
		return d, code, false
	}
	kept := []byte(code)
	d.takeOut(kept)
	d.MayBeGo = false
	return d, string(kept), true
}
