// Package runtime holds the bodies that cells run for the generic code of package runtime.
package runtime

import (
	"runtime"
	"unsafe"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// AddCleanup stands for runtime.AddCleanup.
func AddCleanup[T, S any](p *T, cleanup func(S), arg S) runtime.Cleanup {
	return assist.AddCleanup(unsafe.Pointer(p), func() { cleanup(arg) }, &arg)
}
