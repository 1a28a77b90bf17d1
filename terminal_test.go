//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// terminal is the user's side of a pseudo-terminal.
type terminal struct {
	t      *testing.T
	device *os.File
	unread string
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := io.WriteString(term.device, keys); err != nil {
		term.t.Fatal(err)
	}
}

// expect reads past each text in turn. If one never comes, the command's deadline ends the read.
func (term *terminal) expect(texts ...string) {
	term.t.Helper()
	buf := make([]byte, 4096)
	for _, text := range texts {
		for !strings.Contains(term.unread, text) {
			n, err := term.device.Read(buf)
			if err != nil {
				term.t.Fatalf("waiting for %q: %v after %q", text, err, term.unread)
			}
			term.unread += string(buf[:n])
		}
		_, term.unread, _ = strings.Cut(term.unread, text)
	}
}

func TestTerminal(t *testing.T) {
	cmd := sluice(t)
	cmd.Env = append(cmd.Env, "TERM=xterm")
	device, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	term := &terminal{t: t, device: device}
	const ctrlC, ctrlD, up = "\x03", "\x04", "\x1b[A"

	term.expect("[1]> ")
	term.press("x := 4000\r")
	term.expect("[2]> ")
	term.press("func add(n int) int {\rx += n\rreturn x\r}\r")
	term.expect("[3]> ")
	term.press("add(111)\r")
	term.expect("4111", "[4]> ")
	term.press(up + "\r")
	term.expect("4222", "[5]> ")

	term.press("x = 0" + ctrlC)
	term.expect("^C", "[5]> ")
	term.press(`fmt.Println("spin" + "ning"); for {}` + "\r")
	term.expect("spinning")
	term.press(ctrlC)
	term.expect("[6]> ")

	term.press("os.Stdout.Close(); os.Stdin.Close()\r")
	term.expect("[7]> ")
	term.press("\x1b[200~y := x\ry + 1\x1b[201~\r")
	term.expect("4223", "[8]> ")
	term.press(`fmt.Printf("%x\n", "é世😀")` + "\r")
	term.expect("c3a9e4b896f09f9880", "[9]> ")

	term.press(ctrlD)
	_, _ = io.Copy(io.Discard, device) // Linux ends the read with an error.
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
}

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
