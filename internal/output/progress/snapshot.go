package progress

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// snapshot is a piece of work at one moment.
type snapshot struct {
	title      string
	began, now time.Time
	jobs       int
	stages     []Stage // Of the latest job.
	loop       loop
}

// loop is the state of an iterative call.
type loop struct {
	done, total     int
	mayStop         bool
	began, advanced time.Time
	measure         string
	values          []float64
}

func (s snapshot) iterating() bool { return !s.loop.began.IsZero() }

// current returns the index of the latest stage to have started.
func (s snapshot) current() int {
	waiting := slices.IndexFunc(s.stages, func(stage Stage) bool { return stage.Began.IsZero() })
	if waiting < 0 {
		waiting = len(s.stages)
	}
	return max(0, waiting-1)
}

func (s snapshot) tasks() (done, total int) {
	for _, stage := range s.stages {
		done, total = done+stage.Done, total+stage.Total
	}
	return done, total
}

// fraction returns the share that is done. If that of the whole is not known, it returns the latest job's.
func (s snapshot) fraction() (share float64, whole bool) {
	if s.loop.total > 0 {
		return float64(s.loop.done) / float64(s.loop.total), true
	}
	done, total := s.tasks()
	return float64(done) / float64(max(1, total)), s.jobs == 1 && !s.iterating()
}

// runningShare returns the share that is under way, on the scale of fraction.
func (s snapshot) runningShare() float64 {
	if s.loop.total > 0 {
		return float64(min(1, s.loop.total-s.loop.done)) / float64(s.loop.total)
	}
	running := 0
	for _, stage := range s.stages {
		running += stage.Running
	}
	_, total := s.tasks()
	return float64(running) / float64(max(1, total))
}

// position says how far the work has come.
func (s snapshot) position() []string {
	var parts []string
	if l := s.loop; s.iterating() {
		switch {
		case l.total == 0:
			parts = append(parts, fmt.Sprintf("iteration %d", l.done+1))
		case l.mayStop:
			parts = append(parts, fmt.Sprintf("iteration %d of at most %d", min(l.done+1, l.total), l.total))
		default:
			parts = append(parts, fmt.Sprintf("iteration %d/%d", min(l.done+1, l.total), l.total))
		}
		return append(parts, l.latest()...)
	}
	if s.jobs > 1 {
		parts = append(parts, fmt.Sprintf("job %d", s.jobs))
	}
	return append(parts, s.stagePosition()...)
}

func (s snapshot) stagePosition() []string {
	if len(s.stages) == 0 {
		return nil
	}
	stage := s.stages[s.current()]
	parts := []string{fmt.Sprintf("stage %d/%d", s.current()+1, len(s.stages)), fmt.Sprintf("%d/%d tasks", stage.Done, stage.Total)}
	if stage.Running > 0 {
		parts = append(parts, fmt.Sprintf("%d running", stage.Running))
	}
	return parts
}

// extent says how much there was to work that has succeeded.
func (s snapshot) extent() []string {
	switch done, _ := s.tasks(); {
	case s.iterating():
		return append([]string{count(s.loop.done, "iteration")}, s.loop.latest()...)
	case s.jobs == 1:
		return []string{count(len(s.stages), "stage"), count(done, "task")}
	case s.jobs > 1:
		return []string{count(s.jobs, "job")}
	}
	return nil
}

func (l loop) latest() []string {
	if len(l.values) == 0 {
		return nil
	}
	value := l.values[len(l.values)-1]
	if value == math.Trunc(value) && math.Abs(value) < 1e12 {
		return []string{fmt.Sprintf("%s %.0f", l.measure, value)}
	}
	return []string{l.measure + " " + strconv.FormatFloat(value, 'g', 5, 64)}
}

// timeLeft extrapolates from the iterations, or else from the tasks of the stage, since stages differ too much for one
// to say anything about the next.
func (s snapshot) timeLeft() []string {
	left, format := time.Duration(0), "about %s left"
	switch l := s.loop; {
	case s.iterating():
		if left = s.extrapolate(l.began, l.advanced, l.done, l.total); l.mayStop {
			format = "up to %s left"
		}
	case len(s.stages) > 0:
		stage := s.stages[s.current()]
		if left = s.extrapolate(stage.Began, stage.Advanced, stage.Done, stage.Total); s.jobs > 1 || s.current() < len(s.stages)-1 {
			format = "about %s left in the stage"
		}
	}
	if left <= 0 {
		return nil
	}
	return []string{fmt.Sprintf(format, roughly(left))}
}

// extrapolate returns nothing positive if there is no telling.
func (s snapshot) extrapolate(began, advanced time.Time, done, total int) time.Duration {
	if done == 0 || done >= total {
		return 0
	}
	left := float64(advanced.Sub(began)) / float64(done) * float64(total-done)
	return time.Duration(min(left, math.MaxInt64/2)) - s.now.Sub(advanced)
}

func (s snapshot) elapsed() time.Duration { return s.now.Sub(s.began) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func exactly(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return roughly(d)
}

func roughly(d time.Duration) string {
	switch seconds := max(1, int(math.Round(d.Seconds()))); {
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}
