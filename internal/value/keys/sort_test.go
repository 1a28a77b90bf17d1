package keys

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

func typeFor[K any](t *testing.T) *Type {
	key, err := TypeOf(reflect.TypeFor[K]())
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func sortsLikeComparing[K any](t *testing.T, draw func(*rand.Rand) K) {
	random, sorter := rand.New(rand.NewPCG(5, 6)), new(Sorter)
	for _, n := range []int{0, 1, 24, 25, 100, 1500, 9000} {
		keys, want := make([]K, n), make([]int32, n)
		for i := range keys {
			keys[i], want[i] = draw(random), int32(i)
		}
		order := typeFor[K](t).Order(n%3 == 0)
		slices.SortStableFunc(want, func(a, b int32) int { return order.Compare(unsafe.Pointer(&keys[a]), unsafe.Pointer(&keys[b])) })
		if got := sorter.Sort(order, batch.Of(keys).Column(), n); !slices.Equal(got, want) {
			t.Errorf("%d keys of type %T are in the wrong order", n, keys)
		}
	}
}

func TestSortIsStableForAnySpreadOfKeys(t *testing.T) {
	sortsLikeComparing(t, func(r *rand.Rand) int { return r.Int() >> r.IntN(64) * (r.IntN(3) - 1) })
	sortsLikeComparing(t, func(r *rand.Rand) uint64 { return r.Uint64N(3)<<62 | r.Uint64N(3)<<31 | r.Uint64N(50) })
	sortsLikeComparing(t, func(r *rand.Rand) int8 { return int8(r.Int()) })
	sortsLikeComparing(t, func(r *rand.Rand) float64 {
		return []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), r.NormFloat64(), r.Float64()}[min(r.IntN(20), 6+r.IntN(2))]
	})
	sortsLikeComparing(t, func(r *rand.Rand) string {
		return strings.Repeat("a", []int{0, 6, 13, 300}[r.IntN(4)]) + "\x00\x00a\xff\x00"[r.IntN(3):2+r.IntN(4)]
	})
	sortsLikeComparing(t, func(r *rand.Rand) [2]int { return [2]int{r.IntN(9), r.IntN(9)} })
}

func TestWordsArePartitionedLikeOtherKeys(t *testing.T) {
	keys := []int{0, 5, -5, math.MinInt32, math.MaxInt32 + 1, math.MinInt64, math.MaxInt64}
	for _, key := range []*Type{typeFor[int](t), typeFor[int64](t), typeFor[uint64](t)} {
		got, want := make([]int32, len(keys)), make([]int32, len(keys))
		key.Partition(batch.Of(keys).Column(), 7, got)
		key.Partition(batch.Pick(batch.Of(keys).Column(), []int32{0, 1, 2, 3, 4, 5, 6}), 7, want)
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", key.Go, got, want)
		}
	}
}
