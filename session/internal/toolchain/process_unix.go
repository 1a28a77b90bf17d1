//go:build unix

package toolchain

import (
	"os/exec"
	"syscall"
)

// stopTogether has cancelling the command interrupt the compilers that it has started too. Their group also keeps a
// terminal's Ctrl-C, which is meant for a cell, from ending a build.
func stopTogether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
}
