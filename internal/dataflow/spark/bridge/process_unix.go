//go:build unix

package bridge

import (
	"os/exec"
	"syscall"
)

// isolate keeps a terminal's Ctrl-C from Spark.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killAll ends the bridge and a local cluster's executors and workers, if any are left.
func killAll(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
