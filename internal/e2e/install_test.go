package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestInstalledKernelOutlivesItsSource(t *testing.T) {
	source := writeFile(t, filepath.Join(t.TempDir(), filepath.Base(executable(t))), readFile(t, executable(t)))
	prefix := filepath.Join(t.TempDir(), "my prefix")
	cmd := command(t, source, "install", "--prefix", prefix, "--memory", "512m")
	cmd.Env = append(cmd.Env, "SLUICE_MASTER=local[1]", "SLUICE_MEMORY=1g") // A flag outranks its variable.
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

func TestInstallKeepsSecretsPrivate(t *testing.T) {
	prefix := t.TempDir()
	dir, secret := filepath.Join(prefix, "share", "jupyter", "kernels", "sluice"), "hunter"+fmt.Sprint(os.Getpid())
	conf := dataFile(t, "spark.conf", "# Storage\r\nspark.a.key="+secret+"\r\n\r\n")
	finish(t, sluice(t, "install", "--prefix", prefix, "--conf-file", conf, "--conf", "spark.b= x="+secret), 0)
	private := filepath.Join(dir, "private.conf")
	wantEqual(t, readFile(t, private), "spark.a.key="+secret+"\nspark.b= x="+secret+"\n")
	if info, err := os.Stat(private); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the private file is %v, %v", info, err)
	}
	var spec struct{ Argv []string }
	public := readFile(t, filepath.Join(dir, "kernel.json"))
	if err := json.Unmarshal([]byte(public), &spec); err != nil || strings.Contains(public, secret) {
		t.Errorf("the kernelspec is %s, %v", public, err)
	}
	wantEqual(t, strings.Join(spec.Argv[1:], " "), "kernel --conf-file="+private+" {connection_file}")

	finish(t, sluice(t, "install", "--prefix", prefix), 0)
	if _, err := os.Stat(private); !os.IsNotExist(err) {
		t.Errorf("after installing without properties: %v", err)
	}
}
