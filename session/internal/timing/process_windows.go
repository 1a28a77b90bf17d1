package timing

import (
	"time"

	"golang.org/x/sys/windows"
)

func processTimes() (user, system time.Duration) {
	var created, exited, inKernel, inUser windows.Filetime
	// It fails only for a bad handle.
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &inKernel, &inUser)
	span := func(t windows.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return span(inUser), span(inKernel)
}
