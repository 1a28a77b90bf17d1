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

// EndCell ends the cell that the tracker was told of, and returns what there is to say under it.
func (rt *Runtime) EndCell(succeeded bool) []string {
	rt.tracker.EndCell(succeeded)
	rt.Settle()
	if rt.quiet.Load() {
		return nil
	}
	return rt.tracker.Notices(rt.Persisted())
}

// SweepAll releases what dead finds among the persisted data sets, and returns how many that was. It asks until there
// is none, since one that is released may have been all that held another.
func (rt *Runtime) SweepAll(dead func(persisted []*lineage.Dataset) []*lineage.Dataset) (released int) {
	for before := -1; before < released; {
		before = released
		for _, d := range dead(rt.Persisted()) {
			if rt.Sweep(d) {
				released++
			}
		}
	}
	return released
}

// SetNotices says whether EndCell returns anything.
func (rt *Runtime) SetNotices(on bool) { rt.quiet.Store(!on) }

// Tracker returns what watches for persistence bugs.
func (rt *Runtime) Tracker() *diagnosis.Tracker { return rt.tracker }

// Watch implements lineage.Engine.
func (rt *Runtime) Watch(handle *lineage.Node) { rt.tracker.Watch(handle) }
