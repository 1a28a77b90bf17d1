package main

import (
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

func open(b *testing.B, options ...engine.ContextOption) *engine.Context {
	sc, err := engine.NewContext(options...)
	must(b, err)
	b.Cleanup(func() { must(b, sc.Close()) })
	return sc
}

func must(b *testing.B, err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

// measure runs a benchmark. On Linux it adds the processor time, and the most memory that the process held meanwhile.
func measure(b *testing.B, body func()) {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Resets the peak.
	start := processorMilliseconds()
	for b.Loop() {
		body()
	}
	status, _ := os.ReadFile("/proc/self/status")
	if found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status); found != nil {
		kb, _ := strconv.ParseFloat(string(found[1]), 64)
		b.ReportMetric(kb*1024/1e6, "peak-MB")
		b.ReportMetric((processorMilliseconds()-start)/float64(b.N), "cpu-ms/op")
	}
}

func processorMilliseconds() (total float64) {
	stat, _ := os.ReadFile("/proc/self/stat")
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		for _, field := range fields[13:15] {
			ticks, _ := strconv.ParseFloat(field, 64)
			total += 10 * ticks
		}
	}
	return total
}
