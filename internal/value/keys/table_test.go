package keys

import (
	"fmt"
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

func numbersLikeAMap[K comparable](t *testing.T, key func(n int) K) {
	random, table := rand.New(rand.NewPCG(3, 4)), typeFor[K](t).NewTable()
	for _, distinct := range []int{3, 20_000, 300} {
		keys, slots, numbers := make([]K, 2*distinct), make([]int32, 2*distinct), map[K]int32{}
		for i := range keys {
			keys[i] = key(random.IntN(2*distinct) - distinct)
		}
		table.Reset(0)
		table.Add(batch.Of(keys).Column(), slots[:distinct])
		table.Seal()
		table.Find(batch.Of(keys[distinct:]).Column(), slots[distinct:])
		for i, k := range keys {
			want, ok := numbers[k]
			if !ok && i < distinct {
				want = int32(len(numbers))
				numbers[k] = want
			} else if !ok {
				want = Absent
			}
			if slots[i] != want {
				t.Fatalf("%v has number %d, want %d", k, slots[i], want)
			}
		}
	}
}

func TestOtherKeysAreNumberedLikeAMap(t *testing.T) {
	numbersLikeAMap(t, func(n int) int { return n << 20 })
	numbersLikeAMap(t, func(n int) int { return 30*n + 7 })
	numbersLikeAMap(t, func(n int) int { return n * n * n })
	numbersLikeAMap(t, func(n int) uint64 { return uint64(n) << 49 })
	numbersLikeAMap(t, func(n int) uint32 { return uint32(6*n + 1<<31) })
	numbersLikeAMap(t, func(n int) int32 { return int32(n) })
	numbersLikeAMap(t, func(n int) float64 { return float64(n) / 3 })
	numbersLikeAMap(t, func(n int) string { return fmt.Sprint("a long name ", n) })
	numbersLikeAMap(t, func(n int) [2]string { return [2]string{fmt.Sprint(n % 7), fmt.Sprint(n / 7)} })
}

func TestALadderHasNoKeysBetweenItsRungs(t *testing.T) {
	table, slots := typeFor[int](t).NewTable(), make([]int32, 200)
	table.Add(batch.Of([]int{29, -7, 5, 65}).Column(), slots[:4])
	if table.Seal(); len(table.ladder.rungs) == 0 {
		t.Fatal("keys in steps of 12 got no ladder")
	}
	keys, want := make([]int, len(slots)), map[int]int32{29: 1, -7: 2, 5: 3, 65: 4}
	for i := range keys {
		keys[i] = i - 100
	}
	table.Find(batch.Of(keys).Column(), slots)
	for i, key := range keys {
		if slots[i] != want[key]-1 {
			t.Errorf("%d has number %d, want %d", key, slots[i], want[key]-1)
		}
	}
}
