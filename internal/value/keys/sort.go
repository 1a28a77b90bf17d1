package keys

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/value/udf"
)

// Sorter sorts keys, and keeps its memory for the next time.
type Sorter struct {
	ranks        []uint64 // By row.
	items, spare []uint64 // Each has some bits of a rank above the number of its row.
	index        []int32
	counts       [1 << maxDigit]int32
}

// maxDigit is the most bits that one pass sorts by. More would write to more places than the cache holds.
const maxDigit, maxPasses = 10, 3

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Sort returns the positions of n keys, which are not picked, in order, with equal keys in their original order.
// They are valid until the next call.
func (s *Sorter) Sort(o Order, column udf.Column, n int) []int32 {
	s.ranks, s.items, s.spare, s.index = sized(s.ranks, n), sized(s.items, n), sized(s.spare, n), sized(s.index, n)
	keys, index := udf.Strided(&column), s.index
	for i := range index {
		index[i] = int32(i)
	}
	if o.compare == nil && o.part.kind == reflect.String {
		s.sortTexts(o, keys, index, 0)
		return index
	}
	o.rankAll(keys, s.ranks)
	s.sortRanks(index, s.items, s.spare)
	if o.compare != nil {
		s.eachTie(index, func(tied []int32) { o.sortByComparing(keys, tied) })
	}
	return index
}

// eachTie visits the runs of several rows with one rank. It may be given new ranks for those.
func (s *Sorter) eachTie(index []int32, visit func(tied []int32)) {
	for from, to := 0, 0; from < len(index); from = to {
		for to < len(index) && s.ranks[index[to]] == s.ranks[index[from]] {
			to++
		}
		if to-from > 1 {
			visit(index[from:to])
		}
	}
}

func (o Order) sortByComparing(keys udf.Strides, index []int32) {
	slices.SortFunc(index, func(a, b int32) int {
		return cmp.Or(o.Compare(keys.At(int(a)), keys.At(int(b))), cmp.Compare(a, b))
	})
}

// rankAll is Rank for each key, with the commonest types spelled out.
func (o Order) rankAll(keys udf.Strides, ranks []uint64) {
	const sign, infinity = 1 << 63, 0x7ff << 52
	switch p, plain := o.part, o.part.offset == 0 && o.part.meaning == nil; {
	case plain && p.kind == reflect.Float64 && !o.oneZero:
		for i := range ranks {
			v := *(*uint64)(keys.At(i))
			rank := v ^ (uint64(int64(v)>>63) | sign)
			if v&^sign > infinity {
				rank = math.MaxUint64
			}
			ranks[i] = rank ^ o.flip
		}
	case plain && p.size == 8 && p.signed():
		for i := range ranks {
			ranks[i] = *(*uint64)(keys.At(i)) ^ sign ^ o.flip
		}
	default:
		for i := range ranks {
			ranks[i] = o.Rank(keys.At(i))
		}
	}
}

// sortTexts orders some rows whose strings agree before an offset. It ranks them by the next seven bytes and how many
// are left, and then does the same for each tie.
func (s *Sorter) sortTexts(o Order, keys udf.Strides, index []int32, offset int) {
	const step, fewRows, longestShared = 7, 8, 256
	if len(index) <= fewRows || offset > longestShared {
		o.sortByComparing(keys, index)
		return
	}
	for _, row := range index {
		var next [step + 1]byte
		next[step] = byte(copy(next[:], o.part.text(keys.At(int(row)))[offset:]))
		s.ranks[row] = binary.BigEndian.Uint64(next[:]) ^ o.flip
	}
	s.sortRanks(index, s.items[:len(index)], s.spare[:len(index)])
	s.eachTie(index, func(tied []int32) {
		if goesOn := byte(s.ranks[tied[0]]^o.flip) > step; goesOn {
			s.sortTexts(o, keys, tied, offset+step)
		}
	})
}

// sortRanks is stable. It sorts by enough of the highest bits in which the ranks differ to part nearly all of them,
// and then by the other bits wherever that has left some out of order.
func (s *Sorter) sortRanks(index []int32, items, spare []uint64) {
	ranks := s.ranks
	if len(index) <= 24 {
		insertionSort(index, ranks)
		return
	}
	least, most, descents := span(index, ranks)
	if descents == 0 {
		return
	}
	differing := bits.Len64(most - least)
	width := min(differing, bits.Len(uint(len(index)))+7, maxPasses*maxDigit)
	shift := (differing - width) & 63
	for i, row := range index {
		items[i] = (ranks[row]-least)>>shift<<32 | uint64(row)
	}
	items, spare = s.radixSort(items, spare, width)
	for i, item := range items {
		index[i] = int32(item)
	}
	for i, done, last := 0, 0, least; shift > 0 && i < len(index); i++ {
		rank := ranks[index[i]]
		if rank < last {
			from, to := i, i
			for from > done && items[from-1]>>32 == items[i]>>32 {
				from--
			}
			for to < len(items) && items[to]>>32 == items[i]>>32 {
				to++
			}
			s.sortRanks(index[from:to], items[from:to], spare[from:to])
			i, done, rank = to-1, to, least
		}
		last = rank
	}
}

// span also counts the ranks that are below the one before.
func span(index []int32, ranks []uint64) (least, most, descents uint64) {
	least = math.MaxUint64
	var last uint64
	for _, row := range index {
		rank := ranks[row]
		_, below := bits.Sub64(rank, last, 0)
		least, most, descents, last = min(least, rank), max(most, rank), descents+below, rank
	}
	return least, most, descents
}

// radixSort orders items by so many bits from bit 32 up. The result is in one of the two slices, and it returns both.
func (s *Sorter) radixSort(items, spare []uint64, width int) (sorted, other []uint64) {
	most := min(maxDigit, bits.Len(uint(len(items)))+2)
	passes := min((width+most-1)/most, maxPasses)
	digit := (width + passes - 1) / passes & 15
	mask := (uint64(1)<<digit - 1) % (1 << maxDigit)
	for pass := range passes {
		next, shift := &s.counts, (32+pass*digit)&63
		clear(next[:mask+1])
		for _, item := range items {
			next[item>>shift&mask]++
		}
		var total int32
		for d, count := range next[:mask+1] {
			next[d], total = total, total+count
		}
		for _, item := range items {
			at := &next[item>>shift&mask]
			spare[*at] = item
			*at++
		}
		items, spare = spare, items
	}
	return items, spare
}

func insertionSort(index []int32, ranks []uint64) {
	for i, row := range index {
		for ; i > 0 && ranks[index[i-1]] > ranks[row]; i-- {
			index[i] = index[i-1]
		}
		index[i] = row
	}
}
