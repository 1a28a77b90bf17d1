package session

import (
	"context"
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/sluice/sluice/session/internal/script"
	"github.com/sluice/sluice/session/internal/shell"
)

func runCommand(ctx context.Context, r *cellRun, d script.Directive) error {
	return r.command(ctx, d.Argument, nil)
}

func (r *cellRun) command(ctx context.Context, line string, stdout io.Writer) error {
	command, err := shell.Expand(line, r.words)
	if err != nil {
		return err
	}
	command.Stdout = stdout
	state, err := command.Run(ctx)
	if err == nil && !state.Success() {
		warn(state.String())
	}
	return err
}

// maxCaptured is far above any list of lines, and stops a command that never ends its output.
const maxCaptured = 256 << 20

type captured struct {
	text strings.Builder
	full bool
}

func (c *captured) Write(p []byte) (int, error) {
	if c.full = c.text.Len()+len(p) > maxCaptured; c.full {
		return 0, errors.New("full")
	}
	return c.text.Write(p)
}

// commandLines returns what a command prints.
func (r *cellRun) commandLines(ctx context.Context, command string) (lines []string, err error) {
	var out captured
	if err = r.command(ctx, command, &out); out.full {
		return nil, fmt.Errorf("the command printed more than %d MiB; send that to a file", maxCaptured>>20)
	}
	for line := range strings.Lines(out.text.String()) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines, err
}

// runScript is %%bash. As in IPython, its text is the shell's alone, and its failure is the cell's.
func runScript(ctx context.Context, _ *cellRun, d script.Directive) error {
	program := strings.TrimPrefix(d.Name, "%%")
	state, err := shell.Command{Program: program, Line: strings.ReplaceAll(d.Body, "\r\n", "\n")}.Run(ctx)
	if err == nil && !state.Success() {
		err = fmt.Errorf("%s ended with %v", program, state)
	}
	return err
}

// words is a shell.Lookup of the session's variables and constants.
func (r *cellRun) words(path []string) (words []string, known bool, err error) {
	object, keys := r.scope.Lookup(path[0])
	if c, ok := object.(*types.Const); ok && len(path) == 1 {
		r.consult(keys)
		return []string{constantText(c.Val())}, true, nil
	}
	v := r.linker.Variable(path[0])
	if _, ok := object.(*types.Var); !ok || !v.IsValid() || !object.Pos().IsValid() {
		return nil, false, nil
	}
	r.consult(keys)
	for i, field := range path[1:] {
		if v = reflect.Indirect(v); v.Kind() == reflect.Struct {
			v = v.FieldByName(field)
		} else {
			v = reflect.Value{}
		}
		if !v.IsValid() {
			return nil, true, fmt.Errorf("%s is nil, or has no field %s", strings.Join(path[:i+1], "."), field)
		}
		v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // A cell may read its own unexported fields.
	}
	_, printsItself := v.Interface().(fmt.Stringer)
	switch {
	case v.Kind() != reflect.Slice || printsItself:
		return []string{valueText(v)}, true, nil
	case v.Type().Elem().Kind() == reflect.Uint8:
		return []string{string(v.Bytes())}, true, nil
	}
	for i := range v.Len() {
		words = append(words, valueText(v.Index(i)))
	}
	return words, true, nil
}

func valueText(v reflect.Value) string {
	if _, printsItself := v.Interface().(fmt.Stringer); v.CanFloat() && !printsItself {
		return strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	}
	return fmt.Sprint(v.Interface())
}

func constantText(v constant.Value) string {
	switch v.Kind() {
	case constant.String:
		return constant.StringVal(v)
	case constant.Float:
		f, _ := constant.Float64Val(v)
		return valueText(reflect.ValueOf(f))
	}
	return v.ExactString()
}

// expand gives the argument of a magic its Go values. Single quotes keep it as it is.
func (r *cellRun) expand(argument string) (string, error) {
	text := unquote(argument)
	if text != argument && argument[0] != '"' {
		return text, nil
	}
	return shell.ExpandText(text, r.words)
}

// expandPath is expand, and knows ~ too.
func (r *cellRun) expandPath(argument string) (string, error) {
	home := ""
	if text := unquote(argument); text == "~" || strings.HasPrefix(text, "~") && os.IsPathSeparator(text[1]) {
		var err error
		if home, err = expandHome("~"); err != nil {
			return "", err
		}
		argument = strings.Replace(argument, "~", "", 1)
	}
	path, err := r.expand(argument)
	return home + path, err
}
