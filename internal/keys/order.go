package keys

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/udf"
)

// Order sorts keys that are one number or one string.
type Order struct {
	part part
	flip uint64 // All ones when descending.
}

// Order returns the ascending or descending order of an ordered type.
func (k *Type) Order(descending bool) Order {
	if descending {
		return Order{k.parts[0], math.MaxUint64}
	}
	return Order{part: k.parts[0]}
}

// Rank maps a key to an integer in the same order. Only strings can differ and yet have the same rank.
func (o Order) Rank(key unsafe.Pointer) uint64 {
	const sign = 1 << 63
	switch p := o.part; {
	case p.kind == reflect.String:
		var prefix [8]byte
		copy(prefix[:], p.text(key))
		return binary.BigEndian.Uint64(prefix[:]) ^ o.flip
	case p.floating():
		f := p.float(key)
		if math.IsNaN(f) {
			return math.MaxUint64 ^ o.flip
		}
		if math.Signbit(f) {
			return ^math.Float64bits(f) ^ o.flip
		}
		return math.Float64bits(f) ^ sign ^ o.flip
	case p.signed():
		return p.bits(key) ^ sign ^ o.flip
	default:
		return p.bits(key) ^ o.flip
	}
}

// Compare is negative when a comes before b, and positive when it comes after.
func (o Order) Compare(a, b unsafe.Pointer) int {
	if o.part.kind != reflect.String {
		return cmp.Compare(o.Rank(a), o.Rank(b))
	}
	if o.flip != 0 {
		a, b = b, a
	}
	return strings.Compare(o.part.text(a), o.part.text(b))
}

type ranked struct {
	rank uint64
	row  int32
}

// Sort returns the positions of n keys in order, with equal keys in their original order.
func (o Order) Sort(keys udf.Column, n int) []int32 {
	items := make([]ranked, n)
	for i := range items {
		items[i] = ranked{o.Rank(udf.At(&keys, i)), int32(i)}
	}
	items = radixSort(items)
	index := make([]int32, n)
	for i, item := range items {
		index[i] = item.row
	}
	for from, to := 0, 0; from < n && o.part.kind == reflect.String; from = to {
		for to < n && items[to].rank == items[from].rank {
			to++
		}
		slices.SortFunc(index[from:to], func(a, b int32) int {
			return cmp.Or(o.Compare(udf.At(&keys, int(a)), udf.At(&keys, int(b))), cmp.Compare(a, b))
		})
	}
	return index
}

// radixSort is stable, and skips the bytes in which all ranks agree.
func radixSort(items []ranked) []ranked {
	var varying uint64
	for _, item := range items {
		varying |= item.rank ^ items[0].rank
	}
	spare := make([]ranked, len(items))
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) == 0 {
			continue
		}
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
		items, spare = spare, items
	}
	return items
}
