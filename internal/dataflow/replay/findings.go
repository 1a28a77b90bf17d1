package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// Entry is an RDD that had a partition cached at the end.
type Entry struct {
	*lineage.Dataset
	diagnosis.Standing
}

// conclude lists what is left and what was found.
func (p *player) conclude() {
	var left []*rdd
	var datasets, dead []*lineage.Dataset
	for _, id := range slices.Sorted(maps.Keys(p.caches)) {
		if r := p.caches[id]; r.cache.Usage().Blocks > 0 {
			r.cache.Site = r.dataset.Made
			left, datasets = append(left, r), append(datasets, &r.dataset)
		}
	}
	piled := piles(left)
	for i, standing := range p.tracker.Standings(datasets) {
		if standing.Dead = piled[left[i]]; standing.Dead {
			dead = append(dead, datasets[i])
		}
		p.entries = append(p.entries, Entry{datasets[i], standing})
	}
	// No variable holds a stand-in, so the tracker takes for dead all that it is given.
	p.findings = p.tracker.Diagnose(dead)
	if p.totals.Compacted { // A first use may be a hit, since the job that filled the cache was dropped.
		p.findings = slices.DeleteFunc(p.findings, func(f diagnosis.Finding) bool {
			return f.Kind == diagnosis.UnnecessaryPersist || f.Kind == diagnosis.EvictionThrash
		})
	}
	for i := range p.findings {
		p.reword(&p.findings[i])
	}
}

// piles finds the caches that have leaked. A log cannot show that the program has dropped one, but only that the same
// line went on to make others, and that it was never read again. Two from one line are not yet a pile.
func piles(left []*rdd) map[*rdd]bool {
	const least = 2
	byOrigin, piled := map[origin][]*rdd{}, map[*rdd]bool{}
	for _, r := range left {
		from := r.origin()
		byOrigin[from] = append(byOrigin[from], r)
	}
	for from, caches := range byOrigin {
		if len(caches) <= least {
			continue
		}
		newest := slices.MaxFunc(caches, func(a, b *rdd) int {
			return cmp.Or(cmp.Compare(a.cache.first, b.cache.first), cmp.Compare(a.dataset.ID, b.dataset.ID))
		})
		feeds := map[*lineage.Dataset]bool{}
		for a := range newest.dataset.Ancestors(func(d *lineage.Dataset) bool { return d.ID < caches[0].dataset.ID }) {
			feeds[a] = a != &newest.dataset
		}
		// Where an action's line stands in, the caches that it first needs together may be from any lines.
		rounds := map[int]bool{}
		caches = slices.DeleteFunc(caches, func(r *rdd) bool {
			c, next := r.cache, newest.cache.first
			if c.last > next || c.last == next && !feeds[&r.dataset] || !from.exact && c.first == next {
				return true
			}
			rounds[c.first] = true
			return false
		})
		if len(rounds) >= least || from.exact && len(caches) >= least {
			for _, r := range caches {
				piled[r] = true
			}
		}
	}
	return piled
}

// fixes are those of the live findings, in Spark's terms.
var fixes = map[diagnosis.Kind]string{
	diagnosis.MissingUnpersist:   "Call unpersist() on each round's data once the next round has been computed.",
	diagnosis.PrematureUnpersist: "Move its unpersist() after the last action that needs it.",
	diagnosis.LaggingPersist:     "Move its cache() or persist() before the first action.",
	diagnosis.EvictionThrash:     "Unpersist what is no longer needed, persist at MEMORY_AND_DISK, or give the executors more memory.",
	diagnosis.MissingPersist:     "Call cache() or persist() before the first action, and unpersist() after the last.",
	diagnosis.UnnecessaryPersist: "Remove its cache() or persist(), and its unpersist().",
	diagnosis.LaggingUnpersist:   "Call unpersist() just after the last use.",
}

// reword replaces what only a live session can know or do.
func (p *player) reword(f *diagnosis.Finding) {
	f.Fix = cmp.Or(fixes[f.Kind], f.Fix)
	first := p.rdds[f.IDs[0]]
	switch f.Kind {
	case diagnosis.MissingUnpersist:
		size := ""
		if p.totals.Sized {
			size = " (" + diagnosis.Size(f.Bytes) + ")"
		}
		f.Message = fmt.Sprintf("%s from this line stayed in storage%s after a newer one took over", diagnosis.Plural(f.Count, "cache"), size)
		f.Evidence = fmt.Sprintf("The first is #%d. No later job read or released them.", f.IDs[0])
		if name := first.dataset.Name(); name != "" {
			f.Evidence = fmt.Sprintf("The first is %q (#%d). No later job read or released them.", name, f.IDs[0])
		}
	case diagnosis.UnnecessaryPersist:
		f.Evidence = "One action filled the cache, and it was released with no hit."
	}
	if f.Site.Library != "" {
		f.Fix += " The first line is Spark's own: from yours, you can only cache its input and release what it leaves."
	} else if !first.exact && f.Site.User != unknownLine {
		f.Evidence += " The log does not say where the RDD was made, so the line is that of an action that needed it."
	}
}
