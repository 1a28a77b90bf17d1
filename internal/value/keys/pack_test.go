package keys

import (
	"strings"
	"testing"
)

func TestPackingSeesEveryByteAndTheLength(t *testing.T) {
	seen := map[entry]string{}
	for n := range 14 {
		zeros := strings.Repeat("\x00", n)
		variants := []string{zeros}
		for i := range n {
			variants = append(variants, zeros[:i]+"\x80"+zeros[i+1:])
		}
		for _, s := range variants {
			if other, ok := seen[pack(s)]; ok {
				t.Errorf("%q and %q pack alike", s, other)
			}
			seen[pack(s)] = s
		}
	}
}
