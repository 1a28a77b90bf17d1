package als

import (
	"math"
	"slices"
	"testing"
)

func TestIDsInRegularStepsAreSpread(t *testing.T) {
	const ids = 2000
	for shift := 22; shift < 53; shift++ { // Some of the ids have more than 32 bits.
		for _, n := range []int{2, 8, 10} {
			for _, sign := range []int{1, -1} {
				load := make([]int, n)
				for i := range ids {
					load[blockOf(sign*(i<<shift+7), n)]++
				}
				if slices.Max(load) > 3*ids/(2*n) {
					t.Errorf("steps of %d·2^%d in %d blocks: the loads are %v", sign, shift, n, load)
				}
			}
		}
	}
}

func TestIDsOf32BitsKeepSparksBlocks(t *testing.T) {
	for _, id := range []int{0, 1, -1, math.MinInt32, math.MaxInt32, math.MaxUint32} {
		if got, want := blockOf(id, 1009), (int(byteswap32(id))%1009+1009)%1009; got != want {
			t.Errorf("id %d is in block %d, want %d", id, got, want)
		}
	}
}
