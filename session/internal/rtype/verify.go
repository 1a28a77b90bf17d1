package rtype

import (
	"fmt"
	"runtime"
	"strings"
)

// Verify returns an error if the program was built by a Go whose type descriptors this package does not know.
func Verify() error {
	if version := runtime.Version(); !strings.HasPrefix(version, "go1.26") {
		return fmt.Errorf("cells need an executable built with Go 1.26, and this one was built with %s; "+
			"build it again with GOTOOLCHAIN=go1.26.8", version)
	}
	return nil
}
