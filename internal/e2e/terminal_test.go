//go:build unix

package e2e

import (
	"bufio"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestSignalledRunKeepsOutputs(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		out := filepath.Join(t.TempDir(), "out.ipynb")
		cmd := sluice(t, "run", script(t, `fmt.Println("so" + " far"); for {}`), "-o", out)
		stdout, err := cmd.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			t.Fatalf("%v: %v, want exit code 1", signal, err)
		}
		wantContains(t, readFile(t, out), "so far", `"ename": "Interrupt"`)
	}
}

func TestLabPassesOnItsKernelAndArguments(t *testing.T) {
	bin, prefix := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(bin, "jupyter-lab"), "#!/bin/sh\ntest -x \"$JUPYTER_PATH/kernels/sluice/sluice\" && echo \"$@\"\n")
	cmd := sluice(t, "lab", "--prefix", prefix, "--", "--no-browser", "here")
	cmd.Env = append(cmd.Env, "PATH="+bin)
	wantEqual(t, finish(t, cmd, 0).stdout, "--no-browser here\n")
}
