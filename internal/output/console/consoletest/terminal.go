//go:build unix

// Package consoletest gives tests a pseudo-terminal and an emulator that shows what a user would see on it.
package consoletest

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// patience only turns a hang into a failure.
const patience = time.Minute

// Terminal is the user's side of a pseudo-terminal.
type Terminal struct {
	// Device is the program's side.
	Device *os.File

	t      *testing.T
	master *os.File

	mu       sync.Mutex
	emulator *vt.Emulator
	received []byte
}

// New opens a terminal that lasts as long as the test.
func New(t *testing.T, columns, rows int) *Terminal {
	t.Helper()
	master, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{Device: device, t: t, master: master, emulator: vt.NewEmulator(columns, rows)}
	term.Resize(columns, rows)
	t.Cleanup(func() { device.Close(); master.Close() })
	go func() { _, _ = io.Copy(term, master) }()
	return term
}

// Write shows what the program has printed.
func (term *Terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.received = append(term.received, p...)
	return term.emulator.Write(p)
}

// Start runs a command under the terminal's control. Its standard files that are not set are the terminal.
func (term *Terminal) Start(cmd *exec.Cmd) {
	term.t.Helper()
	if cmd.Stdin == nil {
		cmd.Stdin = term.Device
	}
	if cmd.Stdout == nil {
		cmd.Stdout = term.Device
	}
	if cmd.Stderr == nil {
		cmd.Stderr = term.Device
	}
	cmd.ExtraFiles = []*os.File{term.Device}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	if err := cmd.Start(); err != nil {
		term.t.Fatal(err)
	}
}

// Resize changes the size. The emulator cuts long rows, and does not wrap them again.
func (term *Terminal) Resize(columns, rows int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(columns, rows)
	if err := pty.Setsize(term.master, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}); err != nil {
		term.t.Fatal(err)
	}
}

// Press types keys.
func (term *Terminal) Press(keys string) {
	term.t.Helper()
	if _, err := io.WriteString(term.master, keys); err != nil {
		term.t.Fatal(err)
	}
}

// Received returns all that the program has printed, escape sequences included.
func (term *Terminal) Received() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.received)
}

// Screen returns the rows in sight, with ‸ before the cell that has the cursor and no trailing blanks.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	var rows []string
	cursor := term.emulator.CursorPosition()
	for y := range term.emulator.Height() {
		var row strings.Builder
		for x := range term.emulator.Width() {
			if x == cursor.X && y == cursor.Y {
				row.WriteString("‸")
			}
			row.WriteString(term.emulator.CellAt(x, y).Content)
		}
		rows = append(rows, strings.TrimRight(row.String(), " "))
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

// Await waits until the screen passes a test, which want describes.
func (term *Terminal) Await(want string, test func(screen string) bool) {
	term.t.Helper()
	for deadline := time.Now().Add(patience); !test(term.Screen()); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("the screen has\n%s\nwant\n%s", term.Screen(), want)
		}
	}
}

// Shows waits until the screen has exactly these rows.
func (term *Terminal) Shows(rows ...string) {
	term.t.Helper()
	want := strings.Join(rows, "\n")
	term.Await(want, func(screen string) bool { return screen == want })
}

// EndsWith waits until the screen ends with these rows.
func (term *Terminal) EndsWith(rows ...string) {
	term.t.Helper()
	want := strings.Join(rows, "\n")
	term.Await("…\n"+want, func(screen string) bool { return strings.HasSuffix("\n"+screen, "\n"+want) })
}

// Has waits until text is somewhere on the screen.
func (term *Terminal) Has(text string) {
	term.t.Helper()
	term.Await("…"+text+"…", func(screen string) bool { return strings.Contains(screen, text) })
}
