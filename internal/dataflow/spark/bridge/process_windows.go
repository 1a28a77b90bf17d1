package bridge

import (
	"os/exec"
	"syscall"
)

// isolate keeps a terminal's Ctrl-C from Spark.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killAll ends spark-submit's script. The bridge ends by itself, with its children.
func killAll(cmd *exec.Cmd) { _ = cmd.Process.Kill() }
