package op

import (
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// BroadcastValue returns the address of the copy of a broadcast's value that the caller may see.
func BroadcastValue(b *lineage.Broadcast) unsafe.Pointer { return b.Value(scheduler.InsideTask) }
