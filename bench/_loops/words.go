import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type entry struct {
	word  string
	count int
}

// %%
var text strings.Builder
seed := 1
for range 3_000_000 {
	seed = seed * 48271 % 2147483647
	text.WriteString("w" + strconv.Itoa(seed%200_000) + " ")
}
counts, digits := map[string]int{}, 0
for _, word := range strings.Fields(text.String()) {
	counts[word]++
	for _, r := range word {
		if r >= '0' && r <= '9' {
			digits++
		}
	}
}
var entries []entry
for word, count := range counts {
	entries = append(entries, entry{word, count})
}
slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.word, b.word)) })
fmt.Println(entries[0].word, digits)
