package shell

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// command spells out the command line, since cmd.exe does not undo the quoting that other programs expect.
func command(line string, _ bool) *exec.Cmd {
	program := cmp.Or(os.Getenv("COMSPEC"), "cmd.exe")
	cmd := exec.Command(program)
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: syscall.EscapeArg(program) + ` /d /s /c "` + line + `"`}
	return cmd
}

func stop(cmd *exec.Cmd, _ <-chan struct{}) {
	if exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
		_ = cmd.Process.Kill()
	}
}
