package keys

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/sluice/sluice/internal/value/batch"
)

func TestStringsAreNumberedLikeAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 50_000)
	for i := range words {
		word := make([]byte, random.IntN(11))
		for j := range word {
			word[j] = "\x00a\xff"[random.IntN(3)]
		}
		words[i] = string(word)
	}
	key, err := TypeOf(reflect.TypeFor[string]())
	if err != nil {
		t.Fatal(err)
	}
	table, slots, numbers := key.NewTable(), make([]int32, len(words)), map[string]int32{}
	table.Add(batch.Of(words).Column(), slots)
	for i, word := range words {
		if _, ok := numbers[word]; !ok {
			numbers[word] = int32(len(numbers))
		}
		if slots[i] != numbers[word] || batch.View[string](table.Keys())[slots[i]] != word {
			t.Fatalf("%q has number %d, want %d", word, slots[i], numbers[word])
		}
	}
}
