package algo

import (
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/output/progress"
)

// Call is a library call in progress. If it is slow, it and all the jobs that its goroutine runs share one line under
// the cell. Outside a cell it is nil, and does nothing.
type Call progress.Work

// Begin starts a call with a title such as "als.Fit", or joins the call that the goroutine is in:
//
//	defer algo.Begin("als.Fit").End(&err)
func Begin(title string) *Call { return (*Call)(progress.Begin(title)) }

// Current returns the call that the goroutine is in.
func Current() *Call { return (*Call)(progress.Current()) }

// End ends the call, on the goroutine that began it. It takes the address of the error result.
func (c *Call) End(err *error) { (*progress.Work)(c).End(err) }

// Iterate says that the first of exactly n iterations starts now.
func (c *Call) Iterate(n int) { (*progress.Work)(c).Iterate(n) }

// Converge says that the first of at most n iterations starts now. Zero means that there is no limit.
func (c *Call) Converge(n int) { (*progress.Work)(c).Converge(n) }

// Step says that an iteration has ended.
func (c *Call) Step() { (*progress.Work)(c).Step() }

// Measure gives the latest value of what the iterations improve, such as "loss".
func (c *Call) Measure(name string, value float64) { (*progress.Work)(c).Measure(name, value) }

var _ = site.Transparent(0)

// Library marks the calling package as one that acts for its users, so that errors and findings name both its line and
// theirs. It is for compiled code:
//
//	var _ = algo.Library()
func Library() bool { return site.Library(1) }

// HelperPackage is [Library] for a package whose own lines are of no interest.
func HelperPackage() bool { return site.Transparent(1) }

// Helper is [HelperPackage] for the calling function of a library, in the manner of testing.T.Helper.
func Helper() { site.HelperAt(1) }
