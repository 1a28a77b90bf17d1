package session

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/script"
	"github.com/sluice/sluice/session/internal/timing"
)

// timeCommand is %time before a shell command. Before Go, it is a mark among the statements.
func timeCommand(ctx context.Context, r *cellRun, d script.Directive) error {
	stopwatch := timing.Start()
	d.Argument = strings.TrimPrefix(d.Argument, script.Shell)
	err := runCommand(ctx, r, d)
	if err == nil {
		fmt.Println(stopwatch.Report())
	}
	return err
}

var planFlag = regexp.MustCompile(`-([nr])\s*(\S+)`)

func parsePlan(flags string) (timing.Plan, error) {
	plan := timing.Plan{Runs: timing.DefaultRuns}
	for _, flag := range planFlag.FindAllStringSubmatch(flags, -1) {
		n, err := strconv.Atoi(strings.ReplaceAll(flag[2], "_", ""))
		switch {
		case err != nil || n < 1:
			return plan, fmt.Errorf("needs a whole number of 1 or more after -%s, not %s", flag[1], flag[2])
		case flag[1] == "n":
			plan.Loops = n
		default:
			plan.Runs = n
		}
	}
	return plan, nil
}

func validPlan(flags string) error {
	_, err := parsePlan(flags)
	return err
}

// repeat is %timeit. It runs on the cell's goroutine, so an interrupt or a panic ends it as it would any call.
func (x *execution) repeat(i int, run func(n int)) {
	plan, _ := parsePlan(x.directives[i].Argument)
	var tier string
	result := plan.Measure(func(n int) time.Duration {
		for hot := rt.AwaitHot(); ; hot = true {
			if rt.CurrentRun().Stopped() {
				rt.Abort(rt.Interrupted, "interrupted")
			}
			before, start := rt.EffortSoFar(), time.Now()
			run(n)
			took, effort := time.Since(start), rt.EffortSoFar().Since(before)
			// The repeated function was called, so if none of it was interpreted it is native.
			tier = effort.Tier(effort.Work == 0 || rt.InNative())
			// A trial during which the code turned hot says little about the rest.
			if plan.Loops != 0 || hot || !rt.AwaitHot() {
				return took
			}
		}
	})
	fmt.Printf("%v, %s\n", result, tier)
}

// stopwatch times Go code, and says which tier ran it.
type stopwatch struct {
	*timing.Stopwatch
	effort rt.Effort
}

func startStopwatch() *stopwatch { return &stopwatch{timing.Start(), rt.EffortSoFar()} }

func (s *stopwatch) Report() string {
	return s.Stopwatch.Report() + ", " + rt.EffortSoFar().Since(s.effort).Tier(rt.InNative())
}
