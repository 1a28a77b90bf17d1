package goruntime

import (
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestMapEntriesEqualTheMap(t *testing.T) {
	if !mapsAreKnown() {
		t.Fatal("this Go lays out maps in another way")
	}
	type large [40]int // It is kept outside its slot.
	for _, n := range []int{-1, 0, 1, 8, 9, 900, 5000} {
		var m map[string]large
		if n >= 0 {
			m = map[string]large{}
		}
		for i := range n {
			m[strconv.Itoa(i)] = large{39: i}
		}
		for i := 3; i < n; i += 7 {
			delete(m, strconv.Itoa(i))
		}
		got, count := map[string]large{}, 0
		for key, elem := range MapEntries(reflect.ValueOf(m)) {
			got[key.String()] = elem.Interface().(large)
			count++
		}
		if count != len(m) || !maps.Equal(got, m) {
			t.Errorf("of %d entries, got %d, or other ones", len(m), count)
		}
	}
}

func TestMapEntriesSurviveAWriter(t *testing.T) {
	if testing.Short() {
		t.Skip("races on purpose")
	}
	values := []any{"text", 1234567, []int{1}}
	for round := range 60 {
		m := map[string]any{"kept": 1}
		var done atomic.Bool
		var writer sync.WaitGroup
		writer.Go(func() {
			defer done.Store(true)
			for i := range 20_000 {
				m["k"+strconv.Itoa(i%(1<<(round%15)))] = values[i%3]
			}
		})
		for !done.Load() {
			kept := 0
			for key := range MapEntries(reflect.ValueOf(m)) {
				if key.String() == "kept" {
					kept++
				} else if key.Len() > 0 && !strings.HasPrefix(key.String(), "k") {
					t.Fatalf("found the key %q", key)
				}
			}
			if kept != 1 {
				t.Fatalf("an entry that never changed came %d times", kept)
			}
		}
		writer.Wait()
	}
}
