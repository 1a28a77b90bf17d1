package scheduler

import (
	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// Root is a data set that a variable holds, directly or inside something. Name is like "counts", "model" or "all[2]".
type Root = diagnosis.Root

// SetRoots tells the runtime how to list what the variables of a session hold. If the list is not complete, nothing is
// called dead. The function is never called from a task.
func (rt *Runtime) SetRoots(roots func() (roots []Root, complete bool)) {
	rt.tracker.SetRoots(func() ([]Root, bool) {
		if InsideTask() {
			return nil, false
		}
		return roots()
	})
}

// BeginCell marks the start of a cell.
func (rt *Runtime) BeginCell() { rt.tracker.BeginCell() }

// EndCell returns the serious findings that it has not returned before.
func (rt *Runtime) EndCell() []string {
	rt.Settle()
	if rt.quiet.Load() {
		return nil
	}
	return rt.tracker.Notices(rt.Persisted())
}

// SetNotices says whether EndCell returns anything.
func (rt *Runtime) SetNotices(on bool) { rt.quiet.Store(!on) }

// Tracker returns what watches for persistence bugs.
func (rt *Runtime) Tracker() *diagnosis.Tracker { return rt.tracker }

// Watch implements lineage.Engine.
func (rt *Runtime) Watch(handle *lineage.Node) { rt.tracker.Watch(handle) }
