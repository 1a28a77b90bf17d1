package als

import (
	"runtime"
	"runtime/metrics"

	"github.com/sluice/sluice/engine/algo"
)

// collectGarbage runs the collector if there is enough to gain, counting what the caller knows to have let go.
//
// Left alone, the collector would let the heap grow to twice the ratings and their blocks. Those hold no pointers, so
// a collection is usually cheap; where the program has many pointers to trace, it is put off in proportion.
func (t *training) collectGarbage(released int) {
	const floor, bytesPerRating = 8 << 20, 8
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	metrics.Read(samples)
	held, live, traced := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	if held+uint64(released) > live+max(floor, bytesPerRating*uint64(t.ratings), 2*traced) {
		runtime.GC()
	}
}

// dropTiles lets go of the shuffled copy of the ratings that a side's in-links were made from.
func (t *training) dropTiles(s side) {
	const bytesPerRating = 12
	algo.DropShuffle(s.in)
	t.collectGarbage(bytesPerRating * t.ratings)
}
