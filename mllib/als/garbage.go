package als

import (
	"runtime"
	"runtime/metrics"
)

// collectGarbage runs the collector once garbage is a large part of a fit's memory. Left alone, the collector would
// let the heap grow to twice the ratings and their blocks. Those hold no pointers, so a collection is usually cheap;
// where the program has many pointers to trace, it is put off in proportion.
func collectGarbage(ratings int) {
	const floor, bytesPerRating = 8 << 20, 8
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	metrics.Read(samples)
	held, live, traced := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	if held > live+max(floor, bytesPerRating*uint64(ratings), 2*traced) {
		runtime.GC()
	}
}
