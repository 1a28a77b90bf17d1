package engine

import (
	"fmt"
	"time"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// Job describes a job that has ended. Most actions run one job; some, such as Take, may run several.
type Job struct {
	ID     int
	Action string
	// Site is where the action was called.
	Site Site
	// Stages and Tasks count what ran. A stage whose output was reused is left out, and a repeat counts again.
	Stages, Tasks int
	Duration      time.Duration
	// Functions are the first 100 user functions that the job called, in the order of their operators.
	Functions []JobFunction
	// Error is the text of the job's error, or "".
	Error string
}

// JobFunction is a user function that a job called.
type JobFunction struct {
	// Operator is what the function was given to, such as "Map", and Site is where.
	Operator string
	Site     Site
	// Tier says how the function ran when the job ended. It is "compiled" unless the function comes from a cell.
	Tier string
}

// String gives the operator, the site and the tier.
func (f JobFunction) String() string { return fmt.Sprintf("%s at %s (%s)", f.Operator, f.Site, f.Tier) }

// Jobs lists the last 200 jobs that have ended, in ID order.
func (sc *Context) Jobs() []Job {
	summaries := (*scheduler.Runtime)(sc).Jobs()
	jobs := make([]Job, len(summaries))
	for i, s := range summaries {
		jobs[i] = Job{
			ID: s.ID, Action: s.Action, Site: Site(s.Site.Resolve()),
			Stages: s.Stages, Tasks: s.Tasks, Duration: s.Duration, Error: s.Error,
		}
		for _, f := range s.Functions {
			jobs[i].Functions = append(jobs[i].Functions, JobFunction{Operator: f.Operator, Site: Site(f.Site.Resolve()), Tier: f.Tier})
		}
	}
	return jobs
}
