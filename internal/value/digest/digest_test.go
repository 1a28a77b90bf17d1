package digest

import (
	"testing"

	"github.com/sluice/sluice/internal/value/batch"
)

func sum[T any](ordered bool, batches ...[]T) uint64 {
	d := Digest{Ordered: ordered}
	for _, rows := range batches {
		d.Add(batch.Of(rows))
	}
	return d.Sum
}

// check takes what makes equal rows at new addresses, and a different row for each number.
func check[T any](t *testing.T, row func(int) T) {
	t.Helper()
	for _, ordered := range []bool{false, true} {
		want := sum(ordered, []T{row(0), row(1), row(2)})
		if sum(ordered, []T{row(0)}, nil, []T{row(1), row(2)}) != want {
			t.Errorf("%T: equal rows differ", row(0))
		}
		if swapped := sum(ordered, []T{row(1), row(0), row(2)}); (swapped != want) != ordered {
			t.Errorf("%T: ordered is %v, but another order gives %x for %x", row(0), ordered, swapped, want)
		}
		if sum(ordered, []T{row(1), row(1), row(1)}) == want || sum(ordered, []T{row(1), row(2)}) == want {
			t.Errorf("%T: other rows give the same digest", row(0))
		}
	}
}

func TestOnlyContentCounts(t *testing.T) {
	type ring struct {
		n           int
		left, right *ring
	}
	check(t, func(n int) int { return n })
	check(t, func(n int) []float32 { return append(make([]float32, 1000), float32(n)) })
	check(t, func(n int) any { return []string{"a", string(rune('a' + n))} })
	check(t, func(n int) map[int]bool { return map[int]bool{10: true, 11: false, 12: true, n: true} })
	check(t, func(n int) *ring {
		last := &ring{n: n}
		first := last
		for range 100 {
			first = &ring{left: first, right: first}
		}
		last.left = first
		return first
	})
}
