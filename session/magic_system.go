package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/session/internal/script"
)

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

func environment(_ context.Context, r *cellRun, d script.Directive) error {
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
	value, err := r.expand(strings.TrimSpace(strings.TrimPrefix(value, "=")))
	if err != nil {
		return err
	}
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
	target, err := r.expandPath(cmp.Or(d.Argument, "~"))
	if d.Argument == "-" {
		if target = r.previousFolder; target == "" {
			return errors.New("%cd has no earlier folder to go back to")
		}
	}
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
