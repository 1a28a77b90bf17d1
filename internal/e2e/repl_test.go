//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/term"

	"github.com/sluice/sluice/internal/output/console/consoletest"
)

const ctrlC, ctrlD, ctrlL, ctrlR, upArrow = "\x03", "\x04", "\x0c", "\x12", "\x1b[A"

// prompt is the REPL on an emulated terminal.
type prompt struct {
	*consoletest.Terminal
	t    *testing.T
	cmd  *exec.Cmd
	mode *term.State
}

func startREPL(t *testing.T, cmd *exec.Cmd, settings ...string) *prompt {
	p := &prompt{Terminal: consoletest.New(t, 72, 24), t: t, cmd: cmd}
	p.mode = p.currentMode()
	cmd.Env = append(cmd.Env, "TERM=xterm", "NO_COLOR=", "INPUTRC="+os.DevNull, "SLUICE_PROGRESS=", "SLUICE_IMAGES=off", "SLUICE_HISTORY=off", "SLUICE_MASTER=local[2]")
	cmd.Env = append(cmd.Env, settings...)
	p.Start(cmd)
	return p
}

func (p *prompt) currentMode() *term.State {
	mode, err := term.GetState(int(p.Device.Fd()))
	if err != nil {
		p.t.Fatal(err)
	}
	return mode
}

// ready waits for an empty prompt, and leaves only that on the screen.
func (p *prompt) ready() {
	p.t.Helper()
	p.Await("a prompt", regexp.MustCompile(`\]> ‸$`).MatchString)
	p.Press(ctrlL)
	p.Await("only a prompt", regexp.MustCompile(`^\[\d+\]> ‸$`).MatchString)
}

// ends checks the exit code, and that the terminal is as it was found.
func (p *prompt) ends(code int) {
	p.t.Helper()
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v, want exit code %d\n%s", err, code, p.Screen())
	}
	p.Await("bracketed paste off", func(string) bool {
		sent := p.Received()
		return strings.LastIndex(sent, "\x1b[?2004l") >= strings.LastIndex(sent, "\x1b[?2004h")
	})
	// macOS revokes the terminal when its session ends.
	if mode, err := term.GetState(int(p.Device.Fd())); err == nil && !reflect.DeepEqual(mode, p.mode) {
		p.t.Error("the terminal's mode was not restored")
	}
}

// slowCell runs a job that prints, and that lasts until a file exists.
func slowCell(gate string) string {
	return `engine.Map(sc.Range(0, 1), func(i int) int { fmt.Println("in a task"); for { if _, err := os.Stat("` + gate +
		`"); err == nil { return i }; time.Sleep(10 * time.Millisecond) } }).Count()` + "\r"
}

func TestREPL(t *testing.T) {
	dir := t.TempDir()
	history := "SLUICE_HISTORY=" + filepath.Join(dir, "history")
	p := startREPL(t, sluice(t), history)
	p.ready()
	p.Press("x := 4000\r")
	p.EndsWith("[2]> ‸")
	p.Press("func add(n int) int {\rx += n\rreturn x\r}\r")
	p.EndsWith("[2]> func add(n int) int {", " ...     x += n", " ...     return x", " ... }", "[3]> ‸")
	wantContains(t, p.Received(), "\x1b[35mreturn")
	p.Press("add(111)\r")
	p.EndsWith("4111", "[4]> ‸")
	p.Press(`"é😀" + strings.ToUpp` + "\t")
	p.Has("  ToUpperSpecial  func(")
	p.Press(`("世a")` + "\r")
	p.EndsWith(`[4]> "é😀" + strings.ToUpper("世a")`, "é😀世A", "[5]> ‸")

	// Ctrl-C keeps x: at the prompt, in a loop and in a read.
	p.ready()
	p.Press("x = 0" + ctrlC + `fmt.Println("spinning"); for {}` + "\r")
	p.EndsWith("spinning", "‸")
	p.Press(ctrlC)
	p.ready()
	p.Press(`fmt.Print("number? "); fmt.Scan(&x)` + "\r")
	p.EndsWith("number? ‸")
	p.Press(ctrlC)
	p.ready()
	p.Press(`var y int; fmt.Print("number? "); fmt.Scan(&y); x + y` + "\r")
	p.EndsWith("number? ‸")
	p.Press("12\r")
	p.EndsWith("number? 12", "4123", "[8]> ‸")

	p.Press("os.Stdin.Close(); os.Stdout.Close()\r")
	p.EndsWith("[9]> ‸")
	p.Press("\x1b[200~fmt.Print(`a\r\r\tb`)\rfor i := range 3 { log.SetFlags(0); log.Print(i); fmt.Print(i) }\x1b[201~")
	p.Has("fmt.Print(i) }‸")
	p.Press("\r")
	p.EndsWith("a", "", "        b0", "01", "12", "2", "[10]> ‸")

	p.ready()
	p.Press("%load " + writeFile(t, filepath.Join(dir, "cell.go"), "z := 1\nz + x\n") + "\r")
	p.EndsWith("  ... z := 1", "  ... z + x‸")
	p.Press("\r")
	p.EndsWith("4112", "[12]> ‸")

	p.ready()
	p.Press("_ = " + strings.Repeat("1 + ", 30) + "nothing + 1\r")
	p.Await("a caret under the name", func(screen string) bool {
		quote := regexp.MustCompile(`\n(    ….*)nothing \+ 1\n( +)\^\n`).FindStringSubmatch(screen)
		return quote != nil && len([]rune(quote[1])) == len(quote[2])
	})

	p.ready()
	p.Press(`h := display.Live(1); fmt.Println("a"); h.Update(2); fmt.Scan(&y); h.Update(y)` + "\r")
	p.EndsWith("a", "‸2")
	p.Press("345\r")
	p.EndsWith("a", "345", "345", "[14]> ‸")

	p.ready()
	gate := filepath.Join(dir, "gate")
	p.Press(slowCell(gate))
	p.Await("a bar", regexp.MustCompile(`\nin a task\n‸.*░ +\d+%`).MatchString)
	writeFile(t, gate, "")
	p.Await("one line in its place", regexp.MustCompile(`\nin a task\n[^░\n]*Count[^░\n]*\n1\n\[15\]> ‸$`).MatchString)

	p.Press("!test -t 1 && echo a terminal\r")
	p.EndsWith("a terminal", "[16]> ‸")
	p.Press("0123456789")
	p.EndsWith("[16]> 0123456789‸")
	p.Press(ctrlL + "0123456789")
	p.Shows("[16]> 01234567890123456789‸")
	p.Resize(20, 24)
	p.Shows("[16]> 0123456789012", "      3456789‸")
	p.Press(ctrlC + ctrlD)
	p.ends(0)

	p = startREPL(t, sluice(t), history, "NO_COLOR=1", "SLUICE_IMAGES=kitty")
	p.ready()
	p.Press(upArrow)
	p.Shows("[1]> !test -t 1 && echo a terminal‸")
	p.Press(ctrlR + "+= n\r")
	p.Shows("[1]> func add(n int) int {", " ...     x += n", " ...     return x", " ... }‸")
	p.Press("\r")
	p.Has("undefined: x")
	p.ready()
	p.Press("plot.New()\r")
	p.EndsWith("[3]> ‸")
	wantContains(t, p.Received(), "\x1b_Ga=T,f=100")
	if style := regexp.MustCompile(`\x1b\[[1-9][0-9;]*m`).FindString(p.Received()); style != "" {
		t.Errorf("%q was sent under NO_COLOR", style)
	}
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	p.ends(1)
}

func TestREPLOnADumbTerminal(t *testing.T) {
	p := startREPL(t, sluice(t), "TERM=dumb", "SLUICE_IMAGES=kitty")
	p.EndsWith("[1]> ‸")
	p.Press("x := 1 +\r")
	p.EndsWith(" ... ‸")
	p.Press("2\r")
	p.EndsWith("[2]> ‸")
	p.Press("x = (\r")
	p.EndsWith(" ... ‸")
	p.Press(ctrlC)
	p.EndsWith("[2]> ‸")
	p.Press("display.Show(plot.New()); x\r")
	p.EndsWith("3", "[3]> ‸")
	wantContains(t, p.Screen(), "Saved as ")
	p.Press(ctrlD)
	p.ends(0)
	if strings.Contains(p.Received(), "\x1b") {
		t.Errorf("an escape sequence was sent: %q", p.Received())
	}
}

func TestREPLWithOneStreamPiped(t *testing.T) {
	const cell = `fmt.Println("out"); fmt.Fprintln(os.Stderr, "err"); 6 * 7`
	t.Run("stdin", func(t *testing.T) {
		cmd := sluice(t)
		cmd.Stdin = strings.NewReader(cell + "\n")
		p := startREPL(t, cmd)
		p.Shows("out", "err", "42", "‸")
		p.ends(0)
	})
	t.Run("stdout", func(t *testing.T) {
		cmd, piped := sluice(t), new(strings.Builder)
		cmd.Stdout = piped
		p := startREPL(t, cmd)
		p.EndsWith("[1]> ‸")
		p.Press(cell + "\r")
		p.EndsWith("[1]> "+cell, "err", "[2]> ‸")
		p.Press(ctrlD)
		p.ends(0)
		wantEqual(t, piped.String(), "out\n42\n")
	})
	t.Run("stderr", func(t *testing.T) {
		cmd, piped := sluice(t), new(strings.Builder)
		cmd.Stderr = piped
		p := startREPL(t, cmd)
		p.ready()
		p.Press(cell + "\r")
		p.Shows("[1]> "+cell, "out", "42", "[2]> ‸")
		p.Press("q\r")
		p.EndsWith("[3]> ‸")
		p.Press(ctrlD)
		p.ends(0)
		wantEqual(t, piped.String(), "err\ncell 2:1:1: undefined: q\n    q\n    ^\n")
	})
}
