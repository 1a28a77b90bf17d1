package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/session/internal/script"
)

const (
	maxLoadSize  = 4 << 20
	maxLoadDepth = 16
)

// edit is text that is to replace a directive.
type edit struct {
	script.Directive
	text string
}

func loadFile(_ context.Context, r *cellRun, d script.Directive) error {
	path, err := r.expandPath(d.Argument)
	if err != nil {
		return err
	}
	code, err := readCode(path)
	switch {
	case err != nil:
		return fileError("load", path, err)
	case r.cell.Replace != nil:
		r.loaded = append(r.loaded, edit{d, "// %load " + d.Argument + "\n" + strings.TrimRight(code, "\n")})
		return nil
	}
	return r.runFileCell("load", filepath.Clean(path), code, code)
}

// fileError names the path once.
func fileError(verb, path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, err)
}

// runFileCell runs code as part of the cell. Messages quote the whole text under its name.
func (r *cellRun) runFileCell(verb, name, whole, code string) error {
	if r.depth == maxLoadDepth {
		return fmt.Errorf("cannot %s %s: files are loaded %d deep; does one %[1]s itself?", verb, name, maxLoadDepth)
	}
	file := &cellRun{Session: r.Session, ctx: r.ctx, cell: r.cell, name: name, tracking: r.tracking, depth: r.depth + 1, native: r.native}
	file.cell.Code, file.cell.Replace = code, nil
	r.sources.add(host.NewSource(name, whole, r.place.Serial(), nil))
	if failure := file.run(); failure != nil {
		return failure
	}
	r.result, r.exited = file.result, file.exited
	return nil
}

var argumentWord = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

func runFile(_ context.Context, r *cellRun, d script.Directive) error {
	words := argumentWord.FindAllString(d.Argument, -1)
	if _, err := os.Stat(d.Argument); err == nil {
		words = []string{d.Argument}
	}
	for i, word := range words {
		var err error
		if words[i], err = r.expandPath(word); err != nil {
			return err
		}
	}
	path := filepath.Clean(words[0])
	whole, err := readCode(path)
	cells, isNotebook := script.ScriptCells(whole), strings.EqualFold(filepath.Ext(path), ".ipynb")
	if isNotebook && err == nil {
		cells, err = script.NotebookCells(whole)
	}
	if err != nil {
		return fileError("run", path, err)
	}
	defer func(args []string) { os.Args = args }(os.Args)
	os.Args = words
	for i, code := range cells {
		name := path
		if r.showResult(); isNotebook {
			name, whole = fmt.Sprintf("%s, cell %d", path, i+1), code
		}
		if err := r.runFileCell("run", name, whole, code); err != nil || r.exited {
			r.exited = false // The file has ended, and not the cell.
			return err
		}
	}
	return nil
}

// showResult displays the value of code that has turned out not to end the cell.
func (r *cellRun) showResult() {
	if r.result != nil {
		r.cell.show(*r.result)
	}
	r.result = nil
}

var appendOption = regexp.MustCompile(`^(-a|--append)(\s+|$)`)

func needsFile(argument string) error {
	return needsArgument(appendOption.ReplaceAllString(argument, ""))
}

func writeFile(_ context.Context, r *cellRun, d script.Directive) error {
	path, err := r.expandPath(appendOption.ReplaceAllString(d.Argument, ""))
	if err != nil {
		return err
	}
	mode, verb := os.O_TRUNC, "Writing"
	if appendOption.MatchString(d.Argument) {
		mode, verb = os.O_APPEND, "Appending to"
	} else if _, err := os.Stat(path); err == nil {
		verb = "Overwriting"
	}
	text := d.Body
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return fileError("write", path, err)
	}
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Close()); err != nil {
		return fileError("write", path, err)
	}
	fmt.Println(verb, path)
	return nil
}

func readCode(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > maxLoadSize:
		return "", fmt.Errorf("it is larger than %d MiB", maxLoadSize>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil && !utf8.Valid(data) {
		err = errors.New("it is not UTF-8 text")
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err
}

// offerLoaded gives the editor the cell with its files filled in, and its other lines as they were.
func (r *cellRun) offerLoaded() {
	code := r.cell.Code
	for _, e := range slices.Backward(r.loaded) {
		code = code[:e.Start] + e.text + code[e.End:]
	}
	if r.loaded != nil {
		r.cell.Replace(code)
	}
}
