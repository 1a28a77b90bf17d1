package als

import (
	"cmp"
	"errors"
	"slices"

	"github.com/sluice/sluice/mllib/internal/vec"
)

// Filter narrows what a list is drawn from: the products or, in a list of users, the users. It applies before the best
// are chosen, so the list is still as long as it can be. Several filters must all be met.
type Filter interface {
	RecommendOption
	filter()
}

type filterOption struct{ recommendOption }

func (filterOption) filter() {}

// MinRatings keeps those with at least n training ratings. The best predictions of an explicit model are otherwise
// mostly for products that a user or two have loved.
func MinRatings(n int) Filter {
	return filterOption{func(r *request) {
		if n < 0 || r.sieve.least >= 0 && n > r.sieve.least {
			r.sieve.least = n
		}
	}}
}

// Candidates keeps only these ids, such as the products in stock. Those that were not in training are passed over.
func Candidates(ids ...int) Filter {
	listed := slices.Compact(slices.Sorted(slices.Values(ids)))
	return filterOption{func(r *request) {
		both := slices.DeleteFunc(slices.Clone(listed), func(id int) bool { return !r.sieve.lists(id) })
		r.sieve.listed, r.sieve.ids = true, both
	}}
}

// Where keeps the ids for which keep is true. Each call that is given the filter runs it at once on the driver, for
// every id that the other filters leave. So it may use any variable, and need not be able to travel to a cluster.
func Where(keep func(id int) bool) Filter {
	return filterOption{func(r *request) { r.predicates = append(r.predicates, keep) }}
}

// A sieve is the filters of a call, in a form that travels.
type sieve struct {
	least int
	// If listed, only the ids pass. They ascend.
	listed bool
	ids    []int
}

func (s sieve) lists(id int) bool {
	_, found := slices.BinarySearch(s.ids, id)
	return found || !s.listed
}

func (s sieve) passes(b *factorBlock, row int) bool {
	return (s.least == 0 || b.Counts[row] >= s.least) && s.lists(b.IDs[row])
}

// where returns the sieve that lists those of the side's ids which pass both this one and the predicate.
func (s sieve) where(side *factors, keep func(id int) bool) (sieve, error) {
	blocks, err := side.fetchAll()
	if keep == nil || err != nil {
		return s, cmp.Or(err, errors.New("als: the function of Where is nil"))
	}
	narrowed := sieve{listed: true}
	for _, b := range blocks {
		for row, id := range b.IDs {
			if s.passes(&b, row) && keep(id) {
				narrowed.ids = append(narrowed.ids, id)
			}
		}
	}
	slices.Sort(narrowed.ids)
	return narrowed, nil
}

// apply returns blocks with only the rows that pass.
func (s sieve) apply(blocks []factorBlock) []factorBlock {
	if s.least == 0 && !s.listed {
		return blocks
	}
	var kept factorBlock
	for _, b := range blocks {
		for row, id := range b.IDs {
			if s.passes(&b, row) {
				kept.IDs, kept.Counts = append(kept.IDs, id), append(kept.Counts, b.Counts[row])
				kept.Values = append(kept.Values, vec.Row(b.Values, row, len(b.Values)/len(b.IDs))...)
			}
		}
	}
	return []factorBlock{kept}
}
