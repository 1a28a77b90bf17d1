package toolchain

import "os/exec"

// Nothing is built on Windows.
func stopTogether(*exec.Cmd) {}
