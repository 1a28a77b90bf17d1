package numbering

import (
	"math/rand/v2"
	"testing"
)

func TestNumberingMatchesAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var n Numbering
	for range 3 {
		want := map[int]int32{}
		for range 5000 {
			id := (random.IntN(400) - 50) << (12 * random.IntN(4))
			if _, ok := want[id]; !ok {
				want[id] = int32(len(want))
			}
			if got := n.Position(id); got != want[id] {
				t.Fatalf("id %d is at %d, want %d", id, got, want[id])
			}
		}
		n.Reset()
	}
}
