package link

import (
	"reflect"

	"github.com/sluice/sluice/engine"
)

// Cells use an instance that the executable has as it was compiled. Add runs for each row, so the executable is given
// the usual accumulators.
func init() {
	for _, instance := range []any{engine.Accumulator(0), engine.Accumulator(int64(0)), engine.Accumulator(0.0)} {
		_ = reflect.TypeOf(instance).NumMethod()
	}
}
