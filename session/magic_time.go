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
	result := plan.Measure(func(n int) time.Duration {
		if rt.CurrentRun().Stopped() {
			rt.Abort(rt.Interrupted, "interrupted")
		}
		start := time.Now()
		run(n)
		return time.Since(start)
	})
	tier := "interpreted"
	if x.native {
		tier = "native code"
	}
	fmt.Printf("%v, %s\n", result, tier)
}
