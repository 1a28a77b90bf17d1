package op

import (
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/codec"
)

// Broadcast returns a copy of a slice that shares nothing writable with it.
func Broadcast(slice any) any { return codec.Clone(batch.Of(slice)).Value().Interface() }
