// Package timing measures code for %time and %timeit.
package timing

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"gonum.org/v1/gonum/stat"
)

// Stopwatch holds the clocks as they stood at a start.
type Stopwatch struct {
	wall         time.Time
	user, system time.Duration
}

// Start reads the clocks.
func Start() *Stopwatch {
	user, system := processTimes()
	return &Stopwatch{time.Now(), user, system}
}

// Report gives the time since the start. The CPU times are those of the whole process.
func (s *Stopwatch) Report() string {
	wall := time.Since(s.wall)
	user, system := processTimes()
	user, system = user-s.user, system-s.system
	return fmt.Sprintf("CPU times: user %s, sys %s, total %s\nWall time: %s",
		Spell(user.Seconds()), Spell(system.Seconds()), Spell((user + system).Seconds()), Spell(wall.Seconds()))
}

// Plan says how often to run some code. A zero Loops is chosen so that a run lasts long enough to measure.
type Plan struct{ Loops, Runs int }

const (
	// DefaultRuns is the number of runs of a plan that names none.
	DefaultRuns = 7
	shortestRun = 100 * time.Millisecond
	mostLoops   = 1_000_000_000
)

// Result is the time of one loop in each run, in seconds.
type Result struct {
	Loops   int
	PerLoop []float64
}

// Measure follows the plan, given a function that times a number of loops. One loop comes first and is not counted,
// because functions are compiled when they are first called.
func (p Plan) Measure(timeLoops func(n int) time.Duration) Result {
	timeLoops(1)
	r := Result{Loops: p.Loops}
	for n := 1; r.Loops == 0; {
		took := timeLoops(n)
		if took >= shortestRun || n == mostLoops {
			r.Loops, r.PerLoop = n, []float64{took.Seconds() / float64(n)}
		}
		// Aiming past the mark saves a further trial. A coarse clock may have read zero.
		wanted := 1.2 * float64(n) * shortestRun.Seconds() / max(took.Seconds(), 1e-9)
		n = roundUp(min(wanted, 100*float64(n), mostLoops))
	}
	for len(r.PerLoop) < p.Runs {
		r.PerLoop = append(r.PerLoop, timeLoops(r.Loops).Seconds()/float64(r.Loops))
	}
	return r
}

// roundUp returns the first of 1, 2, 5, 10, 20, 50... that is at least x.
func roundUp(x float64) int {
	for scale := 1; ; scale *= 10 {
		for _, step := range []int{1, 2, 5} {
			if float64(step*scale) >= x {
				return step * scale
			}
		}
	}
}

func (r Result) String() string {
	mean, deviation := stat.PopMeanStdDev(r.PerLoop, nil)
	if math.IsNaN(deviation) {
		deviation = 0
	}
	return fmt.Sprintf("%s ± %s per loop (mean ± std. dev. of %s, %s each)",
		Spell(mean), Spell(deviation), count(len(r.PerLoop), "run"), count(r.Loops, "loop"))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + noun + "s"
}

// Spell gives a time to three figures.
func Spell(seconds float64) string {
	if seconds >= 59.95 {
		return time.Duration(seconds * 1e9).Round(time.Second).String()
	}
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return fmt.Sprintf("%.3g %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g ns", math.Round(seconds*1000)/1000)
}
