package keys

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

type optional[T any] = struct {
	Value   T
	Present bool
}

type visit struct {
	When optional[time.Time]
	Who  optional[string]
}

func compareOptionals[T any](a, b optional[T], sign int, compare func(a, b T) int) int {
	switch {
	case a.Present && b.Present:
		return sign * compare(a.Value, b.Value)
	case a.Present:
		return -1
	case b.Present:
		return 1
	}
	return 0
}

func TestTimesAndOptionalsGoByTheirMeaning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	visits := make([]visit, 300)
	for i := range visits {
		when := time.Unix(random.Int64N(3)*1e10-1e10, random.Int64N(2)).In(time.FixedZone("", 3600*random.IntN(3)))
		visits[i] = visit{optional[time.Time]{when, random.IntN(4) > 0}, optional[string]{"visitor-" + "ab"[:random.IntN(3)], random.IntN(4) > 0}}
	}
	model := func(a, b visit, sign int) int {
		return cmp.Or(compareOptionals(a.When, b.When, sign, time.Time.Compare), compareOptionals(a.Who, b.Who, sign, cmp.Compare[string]))
	}
	key, err := TypeOf(reflect.TypeFor[visit]())
	if err != nil {
		t.Fatal(err)
	}
	column, slots, homes := batch.Of(visits).Column(), make([]int32, len(visits)), make([]int32, len(visits))
	key.NewTable().Add(column, slots)
	key.Partition(column, 7, homes)
	for i := range visits {
		for j := range i {
			same, prints := model(visits[i], visits[j], 1) == 0, key.Fingerprint(unsafe.Pointer(&visits[i])) == key.Fingerprint(unsafe.Pointer(&visits[j]))
			if same != (slots[i] == slots[j]) || same != prints || same && homes[i] != homes[j] {
				t.Fatalf("%v and %v are the same key: %v; but the table or a hash says otherwise", visits[i], visits[j], same)
			}
		}
	}
	for _, sign := range []int{1, -1} {
		want := slices.Clone(visits)
		slices.SortStableFunc(want, func(a, b visit) int { return model(a, b, sign) })
		if got := batch.View[visit](batch.Of(visits).Gather(new(Sorter).Sort(key.Order(sign < 0), column, len(visits)))); !slices.Equal(got, want) {
			t.Errorf("direction %d: got %v, want %v", sign, got, want)
		}
	}
}
