package codec

import (
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/batch"
)

type sample struct {
	names  []string
	counts map[[2]string][]float64
	boxed  any
	when   time.Time
	err    error
	next   *sample
}

func TestCloneKeepsValuesAndSharesNothing(t *testing.T) {
	rows := []sample{
		{names: []string{"", "a", strings.Repeat("b", 600), "c"}, when: time.Now(), err: io.EOF},
		{names: []string{}, counts: map[[2]string][]float64{{"x", "y"}: {1, 2}, {}: nil}, boxed: sample{boxed: int8(3)}},
	}
	ring := &sample{}
	ring.next, rows[0].next = ring, ring
	clone := batch.View[sample](Clone(batch.Of(rows)))
	if !reflect.DeepEqual(clone, rows) || clone[0].when.Location() != time.Local {
		t.Fatalf("got %+v, want %+v", clone, rows)
	}
	if next := clone[0].next; next == ring || next.next != next || &clone[0].names[0] == &rows[0].names[0] {
		t.Error("the clone shares memory with the original, or lost its cycle")
	}
}

func TestSizeCountsSharedDataOnce(t *testing.T) {
	shared := make([]float64, 1000)
	want := 8000 + 2*int64(reflect.TypeOf(shared).Size())
	if got := Size(batch.Of([][]float64{shared, shared})); got != want {
		t.Errorf("got %d bytes, want %d", got, want)
	}
}
