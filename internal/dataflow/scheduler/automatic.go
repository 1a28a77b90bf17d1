package scheduler

import (
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/reuse"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// SetAutoPersist says whether anything more is persisted unasked.
func (rt *Runtime) SetAutoPersist(on bool) { rt.manual.Store(!on) }

// AutoPersists reports what SetAutoPersist last said.
func (rt *Runtime) AutoPersists() bool { return !rt.manual.Load() }

// Enrol makes a new data set the value of a node in the plan that package reuse judges.
func (rt *Runtime) Enrol(d *lineage.Dataset, n *reuse.Node) {
	d.Logical, n.Value = n, d
	rt.planned.Store(true)
}

// Decide applies the rule to the plans of some roots and of the session's variables. It persists nothing.
func (rt *Runtime) Decide(roots ...*reuse.Node) []reuse.Decision {
	if !rt.planned.Load() {
		return nil
	}
	for _, variable := range rt.tracker.Roots() {
		if d := variable.Dataset; d != nil && d.Logical != nil && d.Engine == lineage.Engine(rt) {
			if roots = append(roots, d.Logical); !d.Logical.Assigned() {
				(&reuse.Node{Op: reuse.TransientWrite}).Link(d.Logical)
			}
		}
	}
	return reuse.Decide(roots, rt.AutoPersists())
}

// PersistReused persists what Decide marks.
func (rt *Runtime) PersistReused(roots ...*reuse.Node) {
	for _, decision := range rt.Decide(roots...) {
		if decision.Marked {
			rt.hold(decision.Node.Value.(*lineage.Dataset), decision.Reason)
		}
	}
}

// BeforeLoop persists the matrices that the rule has chosen for a loop of a cell.
func BeforeLoop(matrices ...any) {
	for _, m := range matrices {
		if n := lineage.Within(m); n != nil && Of(n) != nil && Of(n).AutoPersists() {
			Of(n).hold(n.Dataset, reuse.LoopReason)
		}
	}
}

// hold persists a data set at most once, so that a release by the user stands.
func (rt *Runtime) hold(d *lineage.Dataset, reason string) {
	if d.Err != nil || d.Cache() != nil || rt.life.Err() != nil || d.Settled.Swap(true) {
		return
	}
	rt.releaseUnusable()
	cache := rt.newCache(d, storage.MemoryAndDisk)
	if cache.Reason = reason; reason != reuse.LoopReason {
		cache.Site = d.Made
	}
	rt.persist(cellContext(), d, cache)
}

// Settle releases what cells' earlier runs have left, and brings automatic persistence up to date with the variables.
func (rt *Runtime) Settle() {
	rt.SweepAll(rt.tracker.Abandoned)
	if rt.planned.Load() {
		rt.PersistReused()
		rt.releaseUnusable()
	}
}

func (rt *Runtime) releaseUnusable() {
	automatic := slices.DeleteFunc(rt.Persisted(), func(d *lineage.Dataset) bool { return !d.Automatic() })
	for _, d := range rt.tracker.Dead(automatic) {
		rt.Sweep(d)
	}
}
