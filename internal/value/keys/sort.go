package keys

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/sluice/sluice/internal/value/udf"
)

// Sorter sorts keys, and keeps its memory for the next time.
type Sorter struct {
	items, spare []ranked
	index        []int32
}

type ranked struct {
	rank uint64
	row  int32
}

// Sort returns the positions of n keys in order, with equal keys in their original order.
// They are valid until the next call.
func (s *Sorter) Sort(o Order, keys udf.Column, n int) []int32 {
	s.items, s.spare, s.index = slices.Grow(s.items[:0], n)[:n], slices.Grow(s.spare[:0], n)[:n], slices.Grow(s.index[:0], n)[:n]
	items, index := s.items, s.index
	for i := range items {
		items[i] = ranked{o.Rank(udf.At(&keys, i)), int32(i)}
	}
	radixSort(items, s.spare)
	for i, item := range items {
		index[i] = item.row
	}
	for from, to := 0, 0; from < n && o.ranksTie(); from = to {
		for to < n && items[to].rank == items[from].rank {
			to++
		}
		slices.SortFunc(index[from:to], func(a, b int32) int {
			return cmp.Or(o.Compare(udf.At(&keys, int(a)), udf.At(&keys, int(b))), cmp.Compare(a, b))
		})
	}
	return index
}

// radixSort is stable. It divides the items by the highest byte's worth of bits in which ranks differ, and then sorts
// each part, so random ranks take two or three passes and not eight.
func radixSort(items, spare []ranked) {
	if len(items) <= 32 {
		insertionSort(items)
		return
	}
	var varying uint64
	for _, item := range items {
		varying |= item.rank ^ items[0].rank
	}
	if varying == 0 {
		return
	}
	shift := max(0, bits.Len64(varying)-8)
	var next [256]int
	for _, item := range items {
		next[byte(item.rank>>shift)]++
	}
	total := 0
	for digit, count := range next {
		next[digit], total = total, total+count
	}
	for _, item := range items {
		digit := byte(item.rank >> shift)
		spare[next[digit]] = item
		next[digit]++
	}
	copy(items, spare)
	from := 0
	for _, to := range next {
		if to-from > 1 {
			radixSort(items[from:to], spare[from:to])
		}
		from = to
	}
}

func insertionSort(items []ranked) {
	for i, item := range items {
		for ; i > 0 && items[i-1].rank > item.rank; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
}
