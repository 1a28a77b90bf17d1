package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The tests of this package drive the real executable. They share a package because linking it is slow.

// patience bounds every wait. It only turns a hang into a failure.
const patience = 3 * time.Minute

var buildDir string

func TestMain(m *testing.M) {
	err := os.Chdir(filepath.Join("..", "..")) // Commands run where a user types them: in the module's root.
	if err != nil {
		panic(err)
	}
	if buildDir, err = os.MkdirTemp("", "sluice-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "sluice")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

func executable(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds the executable")
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// command runs a program with nothing on the path, Go included, and none of the user's Sluice or Jupyter settings.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SLUICE_") || strings.HasPrefix(v, "JUPYTER_") || strings.HasPrefix(v, "JPY_") || strings.HasPrefix(v, "GOROOT=")
	})
	home := t.TempDir()
	cmd.Env = append(cmd.Env, "PATH=", "HOME="+home, "TMPDIR="+home, "JUPYTER_DATA_DIR="+home, "PYTHONDONTWRITEBYTECODE=1", "SLUICE_PROGRESS=off")
	cmd.Env = append(cmd.Env, "SLUICE_HISTORY="+filepath.Join(home, "history.jsonl"))
	return cmd
}

func sluice(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return command(t, executable(t), args...)
}

type outcome struct {
	stdout, stderr string
	code           int
}

// finish runs a command and checks its exit code.
func finish(t *testing.T, cmd *exec.Cmd, wantCode int) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	o := outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	if o.code != wantCode {
		t.Fatalf("%q: exit code %d, want %d\n%s\n%s", cmd.Args[1:], o.code, wantCode, o.stdout, o.stderr)
	}
	return o
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestHelpAndVersion(t *testing.T) {
	wantContains(t, finish(t, sluice(t, "run", "--help"), 0).stdout, "sluice run FILE", "SLUICE_MEMORY")
	wantContains(t, finish(t, sluice(t, "--version"), 0).stdout, "sluice ", runtime.GOOS)
}

func TestBadCommandLines(t *testing.T) {
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"fly", 2, `unknown command "fly"`},
		{"main.go", 2, "sluice run main.go"},
		{"run", 2, "run needs a FILE"},
		{"run a.go b.go", 2, `unexpected argument "b.go"`},
		{"diagnose", 2, "diagnose needs a LOG"},
		{"diagnose a b c", 2, `unexpected argument "c"`},
		{"diagnose go.mod", 1, "go.mod:1: not a Spark event log"},
		{"diagnose notebooks/logs/scores-leak.zstd --json --strict", 1, "missing-unpersist at scores.py:9"},
		{"install -o x", 2, "does not take --output"},
		{"--speed", 2, "unknown flag: --speed"},
		{"run absent.go", 1, "absent.go"},
		{"run go.mod", 1, "must end in .ipynb or .go"},
		{"run main.go -o out.pdf", 1, "must end in .ipynb or .html"},
		{"kernel go.mod", 1, "not a connection file"},
		{"--memory lots", 1, "lots"},
		{"install --memory lots", 1, "lots"},
		{"uninstall", 1, "no kernel is installed"},
		{"lab", 1, "jupyter-lab is not on the path"},
	} {
		t.Run(c.args, func(t *testing.T) {
			wantContains(t, finish(t, sluice(t, strings.Fields(c.args)...), c.code).stderr, c.want)
		})
	}
}
