//go:build unix

package stdin

import (
	"os"

	"golang.org/x/sys/unix"
)

// hasData reports whether a reader of the pipe has only to be woken, which can take long while jobs fill every core.
func hasData(r *os.File) (has bool) {
	if conn, err := r.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			has = ready != 0
		})
	}
	return has
}
