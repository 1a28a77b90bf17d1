package als

import (
	"cmp"
	"slices"

	"github.com/sluice/sluice/mllib/internal/vec"
)

type candidate struct {
	id    int
	score float64
}

// compare puts the higher score first, and of equal scores the lower id.
func (a candidate) compare(b candidate) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
}

// A shortlist keeps the best k of the candidates that it is offered.
type shortlist struct {
	k       int
	leftOut []int // They ascend.
	kept    []candidate
	// Once the list has been cut to k, nothing behind the last of them needs a look.
	cut  bool
	last candidate
}

func newShortlist(k int, leftOut []int) *shortlist {
	slices.Sort(leftOut)
	return &shortlist{k: k, leftOut: leftOut}
}

func (s *shortlist) offer(c candidate) {
	if s.cut && c.compare(s.last) > 0 {
		return
	}
	if _, out := slices.BinarySearch(s.leftOut, c.id); out {
		return
	}
	if s.kept = append(s.kept, c); len(s.kept)/2 >= s.k {
		s.cut, s.last = true, s.best()[s.k-1]
	}
}

func (s *shortlist) best() []candidate {
	slices.SortFunc(s.kept, candidate.compare)
	s.kept = s.kept[:min(s.k, len(s.kept))]
	return s.kept
}

// top returns the k ids whose features have the highest dot product with x, or if that is nil the most ratings, best
// first. It sorts leftOut.
func top(x []float32, blocks []factorBlock, k int, leftOut []int) []candidate {
	list := newShortlist(k, leftOut)
	if x == nil {
		for _, b := range blocks {
			for i, id := range b.IDs {
				list.offer(candidate{id, float64(b.Counts[i])})
			}
		}
		return list.best()
	}
	var scores [256]float32
	for _, b := range blocks {
		for start := 0; start < len(b.IDs); start += len(scores) {
			ids := b.IDs[start:min(start+len(scores), len(b.IDs))]
			vec.Dots32(scores[:len(ids)], x, b.Values[start*len(x):])
			for i, score := range scores[:len(ids)] {
				if !list.cut || !(float64(score) < list.last.score) {
					list.offer(candidate{ids[i], float64(score)})
				}
			}
		}
	}
	return list.best()
}
