package repl

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/term"
)

const (
	// Entering also undoes a colour that a cell left on.
	enterEditing = "\x1b[0m\x1b[?2004h"
	leaveEditing = "\x1b[?2004l"
)

// device switches the terminal between the mode that it was found in and the raw one that editing needs.
type device struct {
	in    *os.File
	out   stream
	found *term.State
}

func newDevice(in *os.File, out stream) (*device, error) {
	found, err := term.GetState(int(in.Fd()))
	return &device{in, out, found}, err
}

// A terminal that refuses a mode has gone, which the next read reports.
func (d *device) raw() {
	_, _ = term.MakeRaw(int(d.in.Fd()))
	d.control(enterEditing)
}

func (d *device) cooked() {
	d.control(leaveEditing)
	_ = term.Restore(int(d.in.Fd()), d.found)
}

func (d *device) control(sequence string) {
	if d.out.screen != nil {
		d.out.screen.Control(sequence)
	}
}

// lend gives the terminal to another program in the middle of editing.
func (d *device) lend(f func()) {
	d.cooked()
	defer d.raw()
	f()
}

// editElsewhere opens code in the user's editor.
func (d *device) editElsewhere(code string) (string, error) {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	var command []string
	for _, setting := range []string{os.Getenv("VISUAL"), os.Getenv("EDITOR"), fallback} {
		if command = strings.Fields(setting); len(command) > 0 {
			break
		}
	}
	file, err := os.CreateTemp("", "sluice-*.go")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(code + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	cmd := exec.Command(command[0], append(command[1:], file.Name())...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = d.in, d.out.file, d.out.file
	if d.lend(func() { err = cmd.Run() }); err != nil {
		return "", fmt.Errorf("the editor %s failed: %w", command[0], err)
	}
	edited, err := os.ReadFile(file.Name())
	return string(edited), err
}
