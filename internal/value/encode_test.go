package value

import (
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/value/batch"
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

func TestEncodingKeepsLargeSharedValuesShared(t *testing.T) {
	type row struct {
		text    string
		numbers []float64
	}
	text, numbers := strings.Repeat("abcdefg", 1000), make([]float64, 1000)
	numbers[700] = 1
	var rows []row
	for range 100 {
		rows = append(rows, row{text, numbers}, row{"short", numbers[:2]}, row{text[:600], numbers[:800]})
	}
	data, kept := Encode(batch.Of(rows))
	got := batch.View[row](Decode(batch.Of(rows).Type, len(rows), data, kept))
	if !reflect.DeepEqual(got, rows) || len(data) > 30_000 {
		t.Errorf("the rows changed, or their %d bytes repeat what they share", len(data))
	}
}

func TestDetachWritesOnlyToTheRows(t *testing.T) {
	names, next := []string{"a", "b"}, &sample{}
	original := sample{names: names, counts: map[[2]string][]float64{{"x"}: {1}}, boxed: names, next: next}
	rows := []sample{original}
	Detach(batch.Of(rows))
	if !reflect.DeepEqual(rows[0], original) || rows[0].next != next {
		t.Fatalf("got %+v, want %+v with the same pointer", rows[0], original)
	}
	rows[0].names[0], rows[0].boxed.([]string)[1], rows[0].counts[[2]string{"x"}][0] = "", "", 0
	if names[0]+names[1] != "ab" || original.counts[[2]string{"x"}][0] != 1 {
		t.Error("the detached row shares memory with the original")
	}
}
