package timing

import (
	"testing"
	"time"
)

func TestMeasureLeavesOutTheFirstLoop(t *testing.T) {
	for each, want := range map[time.Duration]string{
		3 * time.Nanosecond:     "3 ns ± 0 ns per loop (mean ± std. dev. of 2 runs, 50,000,000 loops each)",
		1234 * time.Microsecond: "1.23 ms ± 0 ns per loop (mean ± std. dev. of 2 runs, 100 loops each)",
		90 * time.Second:        "1m30s ± 0 ns per loop (mean ± std. dev. of 2 runs, 1 loop each)",
		0:                       "0 ns ± 0 ns per loop (mean ± std. dev. of 2 runs, 1,000,000,000 loops each)",
	} {
		compilation := time.Hour
		got := Plan{Runs: 2}.Measure(func(n int) time.Duration {
			defer func() { compilation = 0 }()
			return compilation + time.Duration(n)*each
		})
		if got.String() != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSpellNeverRoundsToFourFigures(t *testing.T) {
	for seconds, want := range map[float64]string{0.9996: "1 s", 0.9994: "999 ms", 999.7e-9: "1 µs", 0.25e-9: "0.25 ns"} {
		if got := Spell(seconds); got != want {
			t.Errorf("%v: got %q, want %q", seconds, got, want)
		}
	}
}
