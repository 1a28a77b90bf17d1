package storage

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestThinningKeepsExtremes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var trace Trace
	var clock time.Duration
	var times []time.Duration
	var values []int64
	for range 200_000 {
		clock += time.Duration(random.IntN(50_000))
		v := random.Int64N(1 << 40)
		times, values = append(times, clock), append(values, v)
		trace.Record(clock, Reading{Bytes: v, Entries: -v})
	}
	if n := len(trace.Samples); n >= keptSamples || n < keptSamples/3 {
		t.Fatalf("%d samples", n)
	}
	at := 0
	for i, got := range trace.Samples {
		low, high, last := values[at], values[at], values[at]
		for ; at < len(times) && (i+1 == len(trace.Samples) || times[at] < trace.Samples[i+1].At); at++ {
			low, high, last = min(low, values[at]), max(high, values[at]), values[at]
		}
		if want := (Sample{got.At, Reading{low, -high}, Reading{high, -low}, Reading{last, -last}}); got != want {
			t.Fatalf("sample %d is %v, want %v", i, got, want)
		}
	}
}

func TestClockRunsOnlyInJobs(t *testing.T) {
	var h History
	h.JobBegan(time.Now().Add(-time.Hour))
	h.JobBegan(time.Now().Add(-time.Hour))
	h.JobEnded()
	h.JobEnded()
	first := h.Whole().Duration
	if second := h.Whole().Duration; first != second || first.Round(time.Hour) != time.Hour {
		t.Errorf("two jobs in the same hour took %v, and then %v", first, second)
	}
}

func TestPanicEndsAWatch(t *testing.T) {
	var h History
	defer func() {
		if recover() == nil || len(h.watches) != 0 {
			t.Errorf("the panic was lost, or %d watches remain", len(h.watches))
		}
	}()
	h.During(func() { panic("interrupted") })
}
