package graph

import (
	"slices"
	"testing"
)

func TestIDsInRegularStepsAreSpread(t *testing.T) {
	const ids = 2000
	for shift := range 53 {
		for _, n := range []int{2, 8, 10} {
			load := make([]int, n)
			for i := range ids {
				load[homeOf(i<<shift, n)]++
			}
			if busiest := slices.Max(load); busiest > 3*ids/(2*n) {
				t.Errorf("steps of 2^%d in %d blocks: the loads are %v", shift, n, load)
			}
		}
	}
}
