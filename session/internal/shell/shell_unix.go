//go:build unix

package shell

import (
	"os/exec"
	"syscall"
	"time"
)

// grace is how long an interrupted command has to clean up.
const grace = 200 * time.Millisecond

// command gives the shell a session of its own, so that one signal reaches all that it starts. A command that shares
// the terminal must stay in its foreground group, where Ctrl-C does the same.
func command(line string, interactive bool) *exec.Cmd {
	program, err := exec.LookPath("bash")
	if err != nil {
		program = "/bin/sh"
	}
	cmd := exec.Command(program, "-c", "--", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !interactive}
	return cmd
}

func stop(cmd *exec.Cmd, ended <-chan struct{}) {
	target := cmd.Process.Pid
	if cmd.SysProcAttr.Setsid {
		target = -target
	}
	// A signal fails only if its target has already gone.
	_ = syscall.Kill(target, syscall.SIGINT)
	select {
	case <-ended:
	case <-time.After(grace):
	}
	if cmd.SysProcAttr.Setsid {
		_ = syscall.Kill(target, syscall.SIGKILL)
	}
	_ = cmd.Process.Kill()
}
