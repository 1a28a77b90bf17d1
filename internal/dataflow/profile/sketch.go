package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// distinct keeps the smallest hashes, whose density tells how many there are in all (Bar-Yossef and others, 2002).
type distinct struct {
	seen    map[uint64]struct{}
	ceiling uint64 // If not zero, no larger hash matters.
}

func (d *distinct) add(hash uint64) {
	if d.ceiling != 0 && hash >= d.ceiling {
		return
	} else if d.seen == nil {
		d.seen = map[uint64]struct{}{}
	}
	if d.seen[hash] = struct{}{}; len(d.seen) == 2*exactValues {
		d.ceiling = d.smallest()[exactValues]
		maps.DeleteFunc(d.seen, func(hash uint64, _ struct{}) bool { return hash > d.ceiling })
	}
}

// smallest returns one more than exactValues if there are that many.
func (d *distinct) smallest() []uint64 {
	return slices.Sorted(maps.Keys(d.seen))[:min(len(d.seen), exactValues+1)]
}

func countDistinct(smallest []uint64) int64 {
	if len(smallest) <= exactValues {
		return int64(len(smallest))
	}
	return max(exactValues+1, int64(exactValues*math.MaxUint64/float64(smallest[exactValues])))
}

// common counts the commonest texts. When there are too many, each count loses the median (Misra and Gries, 1982).
type common struct {
	counts     map[uint64]*counted
	undercount int64 // The most that any has lost.
}

type counted struct {
	hash  uint64
	text  string
	count int64
}

const longestText = 200

func (c *common) add(text counted) {
	if known := c.counts[text.hash]; known != nil {
		known.count += text.count
		return
	} else if c.counts == nil {
		c.counts = map[uint64]*counted{}
	}
	kept := text.text
	if len(kept) > longestText {
		kept = strings.ToValidUTF8(kept[:longestText-len("…")], "") + "…"
	}
	if c.counts[text.hash] = (&counted{text.hash, strings.Clone(kept), text.count}); len(c.counts) < 2*exactValues {
		return
	}
	counts := make([]int64, 0, len(c.counts))
	for _, text := range c.counts {
		counts = append(counts, text.count)
	}
	slices.Sort(counts)
	c.undercount += counts[exactValues]
	maps.DeleteFunc(c.counts, func(_ uint64, text *counted) bool {
		text.count -= counts[exactValues]
		return text.count <= 0
	})
}

func (c *common) ranked() (all []counted) {
	for _, text := range c.counts {
		all = append(all, *text)
	}
	slices.SortFunc(all, func(a, b counted) int {
		return cmp.Or(cmp.Compare(b.count, a.count), strings.Compare(a.text, b.text), cmp.Compare(a.hash, b.hash))
	})
	return all
}

// spread has rising numbers with their counts. Once it is thinned, a point also stands for some of its neighbours.
type spread struct {
	points  []point
	thinned bool
}

type point struct {
	x     float64
	count int64
}

// add takes a point that is below none of the others.
func (s *spread) add(p point) {
	if last := len(s.points) - 1; last >= 0 && s.points[last].x == p.x {
		s.points[last].count += p.count
	} else {
		s.points = append(s.points, p)
	}
}

func (s spread) merged(other spread) spread {
	all := spread{make([]point, 0, len(s.points)+len(other.points)), s.thinned || other.thinned}
	var total int64
	for a, b := s.points, other.points; len(a)+len(b) > 0; a = a[1:] {
		if len(a) == 0 || len(b) > 0 && b[0].x < a[0].x {
			a, b = b, a
		}
		all.add(a[0])
		total += a[0].count
	}
	if len(all.points) > exactValues {
		return all.thin(2 * (total/exactValues + 1))
	}
	return all
}

// thin joins neighbours whose counts add up to at most step, at their median. The ends stay, and so do their finite neighbours.
func (s spread) thin(step int64) spread {
	const kept = 2
	inner, out := s.points[kept:len(s.points)-kept], spread{slices.Clone(s.points[:kept]), true}
	for len(inner) > 0 {
		n, count := 1, inner[0].count
		for ; n < len(inner) && count+inner[n].count <= step; n++ {
			count += inner[n].count
		}
		// Ties go up and down in turn, or they would add up to a drift.
		out.add(point{spread{points: inner[:n]}.at((count - int64(len(out.points)%2)) / 2), count})
		inner = inner[n:]
	}
	out.points = append(out.points, s.points[len(s.points)-kept:]...)
	return out
}

// at returns the number of a rank, from 0.
func (s spread) at(rank int64) float64 {
	i := 0
	for ; rank >= s.points[i].count; i++ {
		rank -= s.points[i].count
	}
	return s.points[i].x
}

// histogram gives evenly spaced values, such as stars or weekdays, a bin each if they are few. Otherwise bins would hold
// unequal numbers of them, and show a pattern that is not there.
func (s spread) histogram() []int64 {
	points := slices.DeleteFunc(slices.Clone(s.points), func(p point) bool { return math.IsInf(p.x, 0) })
	if len(points) == 0 {
		return nil
	}
	low, span, gap := points[0].x/2, points[len(points)-1].x/2-points[0].x/2, math.MaxFloat64 // Halves cannot overflow.
	for i := 1; i < len(points); i++ {
		gap = min(gap, points[i].x/2-points[i-1].x/2)
	}
	n, width := bins, span/bins
	if steps := math.Round(span / gap); steps < 16*bins {
		each := math.Ceil((steps + 1) / bins)
		n, width, low = int(math.Ceil((steps+1)/each)), each*gap, low-gap/2*min(steps, 1)
	}
	counts := make([]int64, n)
	for _, p := range points {
		counts[max(0, min(n-1, int((p.x/2-low)/width)))] += p.count
	}
	return counts
}

// levels merges spreads in pairs of like size, so that a number is thinned only as often as their count doubles.
type levels []spread

func (l *levels) add(s spread) {
	for i := 0; len(s.points) > 0; i++ {
		if i == len(*l) {
			*l = append(*l, spread{})
		}
		if held := &(*l)[i]; len(held.points) == 0 {
			*held, s = s, spread{}
		} else {
			*held, s = spread{}, held.merged(s)
		}
	}
}

func (l levels) all() (all spread) {
	for _, s := range l {
		all = all.merged(s)
	}
	return all
}
