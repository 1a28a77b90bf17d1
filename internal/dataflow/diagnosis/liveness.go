package diagnosis

import (
	"cmp"
	"runtime"
	"slices"
	"weak"

	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// Root is a data set that a variable holds, directly or inside something. Name is like "counts", "model" or "all[2]".
type Root struct {
	Name    string
	Dataset *lineage.Dataset
}

// SetRoots says how to list what the variables of a session hold.
func (t *Tracker) SetRoots(roots func() ([]Root, bool)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.roots = roots
}

// Roots lists what the variables of a session hold.
func (t *Tracker) Roots() (roots []Root) {
	t.mu.Lock()
	list := t.roots
	t.mu.Unlock()
	if list != nil {
		roots, _ = list()
	}
	return roots
}

// Watch remembers a handle that user code holds, for as long as it does.
func (t *Tracker) Watch(handle *lineage.Node) {
	pointer := weak.Make(handle)
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.handles) >= t.compactAt {
		t.handles = slices.DeleteFunc(t.handles, func(p weak.Pointer[lineage.Node]) bool { return p.Value() == nil })
		t.compactAt = 2*len(t.handles) + 1024
	}
	t.handles = append(t.handles, pointer)
	if h := historyOf(handle.Dataset); h.madeIn == nil {
		h.madeIn = t.run
	}
}

// walk visits each data set that computing the starts would read, once. It goes on past those for which visit is true.
func walk(starts []*lineage.Dataset, visit func(*lineage.Dataset) bool) {
	seen := map[*lineage.Dataset]bool{}
	for todo := slices.Clone(starts); len(todo) > 0; {
		d := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[d] || d.Plan() == nil {
			continue
		}
		if seen[d] = true; visit(d) {
			todo = append(todo, neededInputs(d)...)
		}
	}
}

// neededInputs are those that computing d would read now. A checkpoint has none.
func neededInputs(d *lineage.Dataset) []*lineage.Dataset {
	if cache := d.Cache(); cache != nil && len(cache.Missing()) == 0 {
		return nil
	}
	plan := d.Plan()
	inputs := slices.Clone(plan.Parents)
	for _, s := range plan.Shuffles {
		if len(s.Output.Missing()) > 0 {
			inputs = append(inputs, s.Parent)
		}
	}
	return inputs
}

// census says who holds what.
type census struct {
	variables map[int]string // The variable that holds each data set.
	needs     map[int]string // The variable whose data set would read each one.
	unheld    []*lineage.Dataset
}

// countVariables finds which of the persisted data sets no variable needs. Its caller must not hold the lock.
func (t *Tracker) countVariables(persisted []*lineage.Dataset) census {
	t.mu.Lock()
	list := t.roots
	t.mu.Unlock()
	c := census{variables: map[int]string{}, needs: map[int]string{}}
	roots, complete := []Root(nil), true
	if list != nil {
		roots, complete = list()
	}
	// The shortest name is the most direct.
	roots = slices.SortedFunc(slices.Values(roots), func(a, b Root) int {
		return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	for _, root := range roots {
		if root.Dataset == nil || root.Dataset.Engine == nil || root.Dataset.Engine.Store() != t.store {
			continue
		}
		c.variables[root.Dataset.ID] = cmp.Or(c.variables[root.Dataset.ID], root.Name)
		walk([]*lineage.Dataset{root.Dataset}, func(d *lineage.Dataset) bool {
			if _, seen := c.needs[d.ID]; seen || len(persisted) == 0 || d.ID < persisted[0].ID {
				return false
			}
			c.needs[d.ID] = root.Name
			return true
		})
	}
	for _, d := range persisted {
		if _, needed := c.needs[d.ID]; complete && !needed {
			c.unheld = append(c.unheld, d)
		}
	}
	return c
}

// confirmDead returns the suspects, which are in ID order, that no handle and no running job needs. Only the garbage
// collector knows of the handles in local variables, in goroutines and in compiled programs.
func (t *Tracker) confirmDead(suspects []*lineage.Dataset) []*lineage.Dataset {
	if len(suspects) == 0 {
		return nil
	}
	runtime.GC()
	var held []*lineage.Dataset
	t.mu.Lock()
	for _, pointer := range t.handles {
		if handle := pointer.Value(); handle != nil {
			held = append(held, handle.Dataset)
		}
	}
	for job := range t.running {
		held = append(held, job.input)
	}
	t.mu.Unlock()
	needed := map[*lineage.Dataset]bool{}
	walk(held, func(d *lineage.Dataset) bool {
		needed[d] = true
		return d.ID > suspects[0].ID
	})
	return slices.DeleteFunc(slices.Clone(suspects), func(d *lineage.Dataset) bool { return needed[d] })
}

// Dead returns those of the persisted data sets, which are in ID order, that can never be read again.
func (t *Tracker) Dead(persisted []*lineage.Dataset) []*lineage.Dataset {
	if len(persisted) == 0 {
		return nil
	}
	return t.confirmDead(t.countVariables(persisted).unheld)
}
