package display_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/mllib/als"
)

// drawnSoundly returns the chart's SVG, having checked that it has no broken coordinate and that its text is narrow.
func drawnSoundly(t *testing.T, c display.Chart) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := c.Save(path); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(path)
	if err != nil || len(svg) > 1<<20 || strings.Contains(string(svg), "NaN") || strings.Contains(string(svg), "Inf") {
		t.Errorf("%v: %d bytes of SVG, or a broken number, for\n%v", err, len(svg), c)
	}
	for line := range strings.Lines(c.String()) {
		if len([]rune(line)) > 80 {
			t.Errorf("too wide: %q", line)
		}
	}
	return string(svg)
}

func TestLossCurveDrawsAnyFiniteValues(t *testing.T) {
	long := make([]float64, 100_000)
	for i := range long {
		long[i] = -3e6 - 1e5/float64(i+1) + math.Sin(float64(i))
	}
	for _, values := range [][]float64{nil, {0}, {2, 2, 2}, {1, 1 + 1e-15}, {1e-200, 0, 0}, {-1e300, 1e300}, long} {
		if svg := drawnSoundly(t, display.LossCurve("<b>", values)); !strings.Contains(svg, "&lt;b&gt; by iteration") {
			t.Error("the name is missing or is markup")
		}
	}
	if got := display.LossCurve("Loss", []float64{1, math.NaN()}).String(); !strings.Contains(got, "iteration 2 has the value NaN") {
		t.Error(got)
	}
}

func TestBlockTimeDrawsAnyBlocks(t *testing.T) {
	many := make([]als.BlockTime, 1024)
	for i := range many {
		many[i] = als.BlockTime{Category: "product", Index: i, Predicted: time.Second, Measured: time.Duration(i) * time.Millisecond}
	}
	for _, times := range [][]als.BlockTime{nil, {{Category: "User"}}, many} {
		drawnSoundly(t, display.BlockTime(times))
	}
	for want, times := range map[string][]als.BlockTime{
		" 1023     1.02 s": many, `category "item"`: {{Category: "item"}}, "time -1ns": {{Category: "user", Measured: -1}},
	} {
		if got := display.BlockTime(times).String(); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func ExampleLossCurve() {
	display.Show(display.LossCurve("Loss", []float64{0.9, 0.6, 0.52, 0.5}))
	// Output:
	// Loss by iteration
	// from 0.9 to 0.5 in 4 iterations
	// iteration         value      change
	//         1           0.9                                                •
	//         2           0.6        -0.3          •
	//         3          0.52       -0.08   •
	//         4           0.5       -0.02 •
}

func ExampleBlockTime() {
	display.Show(display.BlockTime([]als.BlockTime{
		{Category: "user", Index: 0, Predicted: 3 * time.Millisecond, Measured: 4 * time.Millisecond},
		{Category: "user", Index: 1, Predicted: 2 * time.Millisecond, Measured: time.Millisecond},
	}))
	// Output:
	// ALS time per block
	//
	// Users: 2 blocks, skew 1.60×, prediction off by 40% on average
	// block   measured  predicted
	//     0       4 ms       3 ms  █████████████████████████████████│██████████
	//     1       1 ms       2 ms  ███████████           │
}
