package shell

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// command spells out the command line, since cmd.exe does not undo the quoting that other programs expect.
func command(program, line string, _ bool) *exec.Cmd {
	if program != "" {
		return exec.Command(program, "-c", "--", line)
	}
	program = cmp.Or(os.Getenv("COMSPEC"), "cmd.exe")
	cmd := exec.Command(program)
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: syscall.EscapeArg(program) + ` /d /s /c "` + line + `"`}
	return cmd
}

func stop(cmd *exec.Cmd, _ <-chan struct{}) {
	if exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
		_ = cmd.Process.Kill()
	}
}

// refer spells the value of an environment variable as one word. cmd.exe parses the value, and has no way to escape a quote.
func refer(name, value string, quote byte) (string, error) {
	switch {
	case strings.ContainsAny(value, "\"\r\n"):
		return "", errors.New("has a quotation mark or a line break, which cmd.exe cannot take as text")
	case value == "" && quote == 0:
		return `""`, nil
	case value == "":
		return "", nil
	case quote == 0:
		return `"%` + name + `%"`, nil
	}
	return "%" + name + "%", nil
}

const quotes, escapes = `"`, false
