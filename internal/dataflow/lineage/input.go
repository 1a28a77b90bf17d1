package lineage

import (
	"cmp"
	"fmt"
)

// Input stands for the files that a source reads.
type Input struct {
	Source  int // The ID of the data set.
	Changed func() error
	// Explain, if not nil, may find the place in the files that caused a job's failure.
	Explain func(failure error) error

	// earlier leads to the inputs of older sources. Data sets share the ends of these lists, so a union of thousands
	// of files, built up one at a time, does not copy them each time.
	earlier *Input
}

// Inherit adds the inputs of a parent to those of a data set that is being defined.
func (d *Dataset) Inherit(parent *Dataset) {
	a, b, end := d.Inputs, parent.Inputs, &d.Inputs
	for a != b && a != nil && b != nil {
		if a.Source < b.Source {
			a, b = b, a
		} else if a.Source == b.Source {
			b = b.earlier
		}
		newest := *a
		*end, end, a = &newest, &newest.earlier, a.earlier
	}
	*end = cmp.Or(a, b)
}

// CheckInputs fails if d stands for files that have changed, though caches or shuffles might spare reading them.
// A checkpoint or a model no longer stands for the files that it came from.
func (d *Dataset) CheckInputs() error {
	for input := d.Inputs; input != nil; input = input.earlier {
		if err := input.Changed(); err != nil {
			if source := d.ancestor(input.Source, func(a *Dataset) bool { return a.Checkpointed() || a.Owner() != "" }); source != nil {
				return fmt.Errorf("%s: %w", source.Describe(), err)
			}
		}
	}
	return d.CheckSpoiled()
}

// Explain adds to the failure of a job on d what its files have to do with it.
func (d *Dataset) Explain(failure error) error {
	for input := d.Inputs; input != nil; input = input.earlier {
		if failure == nil || input.Explain == nil {
			continue
		} else if cause := input.Explain(failure); cause != nil {
			return fmt.Errorf("%w\n%w", failure, cause)
		}
	}
	return failure
}

func (d *Dataset) ancestor(id int, cut func(*Dataset) bool) *Dataset {
	for a := range d.Ancestors(cut) {
		if a.ID == id {
			return a
		}
	}
	return nil
}
