package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInstalledKernelOutlivesItsSource(t *testing.T) {
	source := writeFile(t, filepath.Join(t.TempDir(), filepath.Base(executable(t))), readFile(t, executable(t)))
	prefix := filepath.Join(t.TempDir(), "my prefix")
	cmd := command(t, source, "install", "--prefix", prefix, "--memory", "512m")
	cmd.Env = append(cmd.Env, "SLUICE_MASTER=local[1]")
	finish(t, cmd, 0)
	if err := os.Remove(source); err != nil {
		t.Fatal(err)
	}

	dir := filepath.Join(prefix, "share", "jupyter", "kernels", "sluice")
	var spec struct{ Argv []string }
	if err := json.Unmarshal([]byte(readFile(t, filepath.Join(dir, "kernel.json"))), &spec); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, strings.Join(spec.Argv[1:], " "), "kernel --master=local[1] --memory=512m {connection_file}")
	wantEqual(t, finish(t, command(t, spec.Argv[0], "run", script(t, "6 * 7")), 0).stdout, "42\n")

	finish(t, sluice(t, "uninstall", "--prefix", prefix), 0)
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Errorf("after uninstall: %v", err)
	}
}
