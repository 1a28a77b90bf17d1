package value_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// batchLengths adds the rows so many at a time.
func batchLengths(rows batch.Batch, each int) (lengths []int) {
	var g value.Gauge
	for at, start := 0, 0; at < rows.Len; {
		if at += g.Add(rows.Slice(at, min(at+each, rows.Len))); g.Full() {
			lengths, start = append(lengths, at-start), at
			g.Reset()
		}
	}
	return lengths
}

func TestLargeRowsOfAnyShapeEndABatch(t *testing.T) {
	type holder struct {
		ID   int
		Data *[]byte
	}
	data := make([]byte, batch.Bytes/2+1)
	for _, rows := range []any{
		slices.Repeat([]string{string(data)}, 4), slices.Repeat([][]byte{data}, 4), slices.Repeat([]holder{{1, &data}}, 4),
		slices.Repeat([][][]byte{{data}}, 4), slices.Repeat([]map[int]any{{1: data}}, 4), make([][batch.Bytes / 2]byte, 4),
	} {
		if got := batchLengths(batch.Of(rows), 100); !slices.Equal(got, []int{2, 2}) {
			t.Errorf("%T: got batches of %v rows", rows, got)
		}
	}
}

func TestBatchesEndAlikeHoweverRowsArrive(t *testing.T) {
	large := strings.Repeat("x", 300_000)
	rows := slices.Concat(make([]string, 1500), slices.Repeat([]string{large}, 100), make([]string, 3000))
	want := batchLengths(batch.Of(rows), len(rows))
	if want[0] != batch.Rows || want[1] > 1500-batch.Rows+30 || want[2] > 30 {
		t.Errorf("got batches of %v rows", want)
	}
	for _, each := range []int{1, 7, 1000} {
		if got := batchLengths(batch.Of(rows), each); !slices.Equal(got, want) {
			t.Errorf("%d at a time: got %v, want %v", each, got, want)
		}
	}
}
