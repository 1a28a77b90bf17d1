// Package script separates a cell's magics, shell commands and requests for help from its Go.
package script

import (
	"go/parser"
	"regexp"
	"runtime"
	"strings"
	"unicode"

	"github.com/sluice/sluice/session/internal/check"
)

// The names of the directives that have no percent sign.
const (
	Shell        = "!"
	Help         = "?"
	DetailedHelp = "??"
)

// Directive is a line that speaks to the session and is not Go.
type Directive struct {
	// Name includes any percent signs.
	Name string
	// Argument is the rest of the line, less any Go that the directive applies to.
	Argument string
	Line     int
	// Start and End are the byte offsets of the text that is not Go.
	Start, End int
	// Wraps says that Go follows on the line.
	Wraps bool
	// MayBeGo marks a shell command that would also do as the cell's final expression. Only types can tell.
	MayBeGo bool
	// Assigns marks a shell command whose lines are the value of an assignment. A 0 is left in its place.
	Assigns bool
	// Body is the rest of the cell, for a magic that takes it as text.
	Body string
}

// TakesText reports whether the lines below the directive are not Go.
func (d Directive) TakesText() bool {
	return d.Name == "%%bash" || d.Name == "%%sh" || d.Name == "%%writefile"
}

// ForCell reports whether the directive applies to the whole cell.
func (d Directive) ForCell() bool { return strings.HasPrefix(d.Name, "%%") }

var (
	helpBefore = regexp.MustCompile(`^(\?\??)\s*(.*)$`)
	helpAfter  = regexp.MustCompile("^(!|%{0,2}[\\pL_][^\\s\"'`/?]*)(\\?\\??)$")
	// A shell could not run these: a call, or an expression that goes on to the next line.
	negation    = regexp.MustCompile(`^!\s*([\pL_][\pL\pN_.]*\(|(\(|[\pL_][\pL\pN_.]*\s*(\[|&&|\|\|)).*(&&|\|\||[(,{])\s*(//.*)?$|\($|[\pL_][\pL\pN_.]*\s*(&&|\|\|)\s*(//.*)?$)`)
	timeitFlags = regexp.MustCompile(`^(\s+-[nr]\s*\d\S*)*`)
)

// Split takes out the directives, which stand at the start of a line where a top-level statement could. It puts
// spaces in their place, so that the Go keeps its offsets.
func Split(code string) (found []Directive, rest string) {
	kept := []byte(code)
	// settled is where the Go since the last complete statement begins.
	settled := 0
	for at, number := 0, 1; at < len(code); number++ {
		end := lineEnd(code, at)
		start := end - len(strings.TrimLeftFunc(code[at:end], unicode.IsSpace))
		if d, ok := read(strings.TrimSpace(code[start:end])); ok && !check.Incomplete(string(kept[settled:at])) {
			d.Line, d.Start, d.End = number, start, start+d.End
			if d.Name == Shell {
				for Continued(code[start:end]) && end+1 < len(code) {
					end, number = lineEnd(code, end+1), number+1
				}
				d.Argument = strings.TrimSpace(strings.ReplaceAll(code[start+1:end], "\r\n", "\n"))
			}
			if d.TakesText() {
				d.Body, end = code[min(end+1, len(code)):], len(code)
			}
			if !d.Wraps {
				d.End = end
			}
			blank(kept[at:d.End])
			found, settled = append(found, d), at
		} else if d, ok := assignment(code, at, number); ok && !d.MayBeGo && !check.Incomplete(string(kept[settled:at])) {
			d.takeOut(kept)
			found, settled = append(found, d), at
		}
		at = end + 1
	}
	rest = string(kept)
	if n := len(found); n > 0 && found[n-1].Name == Shell && !found[n-1].Assigns {
		_, err := parser.ParseExpr(code[found[n-1].Start:])
		found[n-1].MayBeGo = err == nil && check.Empty(rest[found[n-1].End:])
	}
	return found, rest
}

// Continued reports whether a shell command goes on to the next line. On Windows a backslash ends a folder's name.
func Continued(command string) bool {
	command = strings.TrimRight(command, "\r")
	return runtime.GOOS != "windows" && (len(command)-len(strings.TrimRight(command, `\`)))%2 == 1
}

func lineEnd(code string, from int) int {
	if i := strings.IndexByte(code[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(code)
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}

// read returns the directive that a line would be. Its End counts from the start of the line.
func read(line string) (d Directive, ok bool) {
	if m := helpBefore.FindStringSubmatch(line); m != nil {
		return Directive{Name: m[1], Argument: m[2]}, true
	}
	if m := helpAfter.FindStringSubmatch(line); m != nil {
		return Directive{Name: m[2], Argument: m[1]}, true
	}
	if strings.HasPrefix(line, Shell) {
		return Directive{Name: Shell}, !negation.MatchString(line)
	}
	if !strings.HasPrefix(line, "%") {
		return d, false
	}
	d.Name = strings.Fields(line)[0]
	argument := line[len(d.Name):]
	switch d.Name {
	case "%time":
		// A command is timed whole, and so is no Go.
		if inner, ok := read(strings.TrimSpace(argument)); !ok || inner.Name != Shell || isExpression(argument) {
			argument, d.Wraps = "", true
		}
	case "%timeit", "%%timeit":
		argument, d.Wraps = timeitFlags.FindString(argument), true
	}
	d.Argument, d.End = strings.TrimSpace(argument), len(d.Name)+len(argument)
	return d, true
}

func isExpression(code string) bool {
	_, err := parser.ParseExpr(code)
	return err == nil
}
