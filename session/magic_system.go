package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/session/internal/script"
	"github.com/sluice/sluice/session/internal/shell"
)

func runCommand(ctx context.Context, r *cellRun, d script.Directive) error {
	state, err := shell.Run(ctx, d.Argument)
	if err == nil && !state.Success() {
		warn(state.String())
	}
	return err
}

var (
	secretName  = regexp.MustCompile(`(?i)key|token|secret|pass|credential|auth|cookie`)
	secretValue = regexp.MustCompile(`(?i)://[^/@\s]*:[^/@\s]*@|(key|token|secret|passw|pwd)\w*=`)
)

// assignment spells out a variable unless it looks like a secret, since a notebook's output is often shared.
func assignment(name, value string) string {
	if secretName.MatchString(name) || secretValue.MatchString(value) {
		value = "<hidden>"
	}
	return name + "=" + value
}

func environment(_ context.Context, _ *cellRun, d script.Directive) error {
	if d.Argument == "" {
		for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
			name, value, _ := strings.Cut(entry, "=")
			fmt.Println(assignment(name, value))
		}
		return nil
	}
	end := strings.IndexFunc(d.Argument, func(r rune) bool { return r == '=' || unicode.IsSpace(r) })
	if end < 0 {
		value, ok := os.LookupEnv(d.Argument)
		if !ok {
			return fmt.Errorf("the environment has no variable %s", d.Argument)
		}
		fmt.Println(value)
		return nil
	}
	name, value := d.Argument[:end], strings.TrimSpace(d.Argument[end:])
	value = unquote(strings.TrimSpace(strings.TrimPrefix(value, "=")))
	if err := os.Setenv(name, value); err != nil {
		return fmt.Errorf("cannot set the variable %q: %w", name, errors.Unwrap(err))
	}
	fmt.Println("env:", assignment(name, value))
	return nil
}

// unquote takes off one pair of quotes and reads no escapes, which would spoil a Windows path.
func unquote(text string) string {
	if n := len(text); n >= 2 && strings.ContainsRune("\"'`", rune(text[0])) && strings.IndexByte(text[1:], text[0]) == n-2 {
		return text[1 : n-1]
	}
	return text
}

// expandHome replaces a leading ~ that stands for the user's folder.
func expandHome(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return home + rest, err
	}
	return path, nil
}

func changeFolder(ctx context.Context, r *cellRun, d script.Directive) error {
	target := unquote(d.Argument)
	switch d.Argument {
	case "":
		target = "~"
	case "-":
		if target = r.previousFolder; target == "" {
			return errors.New("%cd has no earlier folder to go back to")
		}
	}
	target, err := expandHome(target)
	if err != nil {
		return err
	}
	// The present folder may have been removed.
	present, _ := os.Getwd()
	if err := os.Chdir(target); err != nil {
		return fmt.Errorf("cannot go to %s: %w", target, errors.Unwrap(err))
	}
	r.previousFolder = present
	if now, err := os.Getwd(); err == nil {
		_ = os.Setenv("PWD", now)
	}
	return showFolder(ctx, r, d)
}

func showFolder(context.Context, *cellRun, script.Directive) error {
	folder, err := os.Getwd()
	if err == nil {
		fmt.Println(folder)
	}
	return err
}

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
	path, err := expandHome(unquote(d.Argument))
	if err != nil {
		return err
	}
	code, err := readCode(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot load %s: %w", path, err)
	case r.cell.Replace != nil:
		r.loaded = append(r.loaded, edit{d, "// %load " + d.Argument + "\n" + strings.TrimRight(code, "\n")})
		return nil
	case r.depth == maxLoadDepth:
		return fmt.Errorf("cannot load %s: files are loaded %d deep; does one load itself?", path, maxLoadDepth)
	}
	file := &cellRun{Session: r.Session, ctx: r.ctx, cell: r.cell, name: filepath.Clean(path), depth: r.depth + 1, native: r.native}
	file.cell.Code = code
	if failure := file.run(); failure != nil {
		return failure
	}
	r.result, r.exited = file.result, file.exited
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
