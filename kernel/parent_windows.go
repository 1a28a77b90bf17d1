package kernel

import "golang.org/x/sys/windows"

// isAlive takes an inherited handle, which is what JPY_PARENT_PID holds on Windows.
func isAlive(handle int) bool {
	event, err := windows.WaitForSingleObject(windows.Handle(handle), 0)
	return err != nil || event != windows.WAIT_OBJECT_0
}
