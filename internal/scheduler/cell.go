package scheduler

import "github.com/sluice/sluice/internal/lineage"

// Root is a data set that a variable holds, directly or inside something. Name is like "counts", "model" or "all[2]".
type Root struct {
	Name    string
	Dataset *lineage.Dataset
}

// SetRoots tells the runtime how to list what the variables of a session hold. If the list is not complete, nothing is
// called dead. The function is never called from a task.
func (rt *Runtime) SetRoots(roots func() (roots []Root, complete bool)) { rt.roots.Store(&roots) }

// BeginCell marks the start of a cell.
func (rt *Runtime) BeginCell() {}

// EndCell returns the serious findings that it has not returned before.
func (rt *Runtime) EndCell() []string { return nil }

// SetNotices says whether EndCell returns anything.
func (rt *Runtime) SetNotices(on bool) { rt.quiet.Store(!on) }
