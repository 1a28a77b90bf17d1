//go:build unix

package capture

import (
	"os"

	"golang.org/x/sys/unix"
)

func duplicate(f *os.File, name string) (*os.File, error) {
	// Fd also makes the descriptor blocking, which child processes that are given it expect.
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
