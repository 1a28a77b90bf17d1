//go:build unix

package kernel

import (
	"errors"
	"os"
	"syscall"
)

var firstParent = os.Getppid()

func isAlive(pid int) bool {
	if pid == firstParent {
		// A dead process answers signals until it is reaped, but its children are adopted at once.
		return os.Getppid() == pid
	}
	return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
