package parquet_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/value/batch"
)

func succeed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func fail(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func show(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(text[:min(len(text), 1500)])
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %s\nwant %s", show(got), show(want))
	}
}

func load(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	succeed(tb, err)
	return data
}

func read[T any](data []byte) (rows []T, _ error) {
	err := parquet.Read(bytes.NewReader(data), int64(len(data)), func(row T) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func rowsOf[T any](t *testing.T, data []byte) []T {
	t.Helper()
	rows, err := read[T](data)
	succeed(t, err)
	return rows
}

func refused[T any](t *testing.T, data []byte, want string) {
	t.Helper()
	_, err := read[T](data)
	fail(t, err, want)
}

type one[T any] struct{ V T }

func stored[T any](t *testing.T, value T) []byte {
	return inGroups(t, parquet.Layout{}, []one[T]{{value}}, 1)
}

func becomes[From, To any](t *testing.T, value From, want To) {
	t.Helper()
	equal(t, rowsOf[one[To]](t, stored(t, value)), []one[To]{{want}})
}

func TestAValueFitsItsFieldOrIsRefused(t *testing.T) {
	becomes(t, -128, int8(-128))
	becomes(t, 255, uint8(255))
	becomes(t, uint64(math.MaxInt64), math.MaxInt64)
	becomes(t, uint32(math.MaxUint32), math.MaxUint32)
	becomes(t, -7.0, -7)
	becomes(t, float64(1<<63), uint64(1<<63))
	becomes(t, -1<<60, -float32(1<<60))
	becomes(t, 0.1, float32(0.1))
	becomes(t, "2024-03-31", time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC))
	becomes(t, "ab", [2]byte{'a', 'b'})
	becomes(t, []int{1, 2}, [2]float64{1, 2})
	becomes(t, map[int]bool{-1: true}, map[string]bool{"-1": true})
	becomes(t, map[int]bool{2: true, 1: false}, []struct{ Key int }{{1}, {2}})
	becomes(t, struct{ A, B int }{1, 2}, map[string]int{"A": 1, "B": 2})
	becomes(t, []one[*int8]{{new(int8(1))}, {}}, any([]any{map[string]any{"V": int8(1)}, map[string]any{"V": nil}}))
	becomes(t, (*float64)(nil), engine.Optional[string]{})

	refused[one[int8]](t, stored(t, 128), `row 1: column "V": 128 does not fit in int8`)
	refused[one[int8]](t, stored(t, -129), "does not fit")
	refused[one[uint64]](t, stored(t, -1), "-1 does not fit")
	refused[one[uint32]](t, stored(t, int32(-1)), "-1 does not fit")
	refused[one[int64]](t, stored(t, uint64(1<<63)), "9223372036854775808 does not fit")
	refused[one[int64]](t, stored(t, float64(1<<63)), "does not fit")
	refused[one[int]](t, stored(t, 7.5), "7.5 is not an integer")
	refused[one[int]](t, stored(t, math.NaN()), "NaN is not an integer")
	refused[one[float64]](t, stored(t, 1<<53+1), "would be rounded")
	refused[one[float32]](t, stored(t, 1<<24+1), "would be rounded")
	refused[one[float32]](t, stored(t, 1e39), "does not fit")
	refused[one[float32]](t, stored(t, 1e-60), "does not fit")
	refused[one[int]](t, stored(t, "7"), `"V" holds text, which cannot be read as int: make the field string`)
	refused[one[time.Duration]](t, stored(t, 7), "integers of no stated unit")
	refused[one[int64]](t, stored(t, time.Second), "make the field time.Duration")
	refused[one[int]](t, stored(t, []int{1}), "holds lists")
	refused[one[string]](t, stored(t, []byte{255}), "not UTF-8")
	refused[one[[3]int]](t, stored(t, []int{1}), "a list of 1")
	refused[one[[]int]](t, stored(t, []*int{new(1), nil}), "item 2: the value is missing")
	refused[one[map[string]int8]](t, stored(t, map[string]int{"bags": 300}), `key "bags": 300 does not fit`)
	refused[one[struct{ Typo *int }]](t, stored(t, one[int]{1}), `there is no column "V.Typo"`)
}

func TestDecimalsAsNumbers(t *testing.T) {
	for _, name := range []string{"pyarrow", "duckdb"} {
		data := load(t, "testdata/"+name+".parquet")
		texts := rowsOf[struct{ Price, Exact *string }](t, data)
		for i, row := range rowsOf[struct{ Price, Exact *float64 }](t, data)[:11] {
			for text, got := range map[string]float64{*texts[i].Price: *row.Price, *texts[i].Exact: *row.Exact} {
				if want, _ := strconv.ParseFloat(text, 64); got != want {
					t.Errorf("%s is read as %v", text, got)
				}
			}
		}
		refused[struct{ Price *int }](t, data, `row 1: column "price": -0.99 is not an integer`)
		refused[struct{ Exact *int }](t, data, `row 2: column "exact": -7.0000000001 is not an integer`)
	}
}

func TestOddFiles(t *testing.T) {
	type twoLevels struct {
		Structs []struct{ A int }
		Lists   [][]int
	}
	equal(t, rowsOf[twoLevels](t, load(t, "testdata/two-levels.pq")), []twoLevels{{[]struct{ A int }{{1}, {2}}, [][]int{{3}, {4, 5}}}})
	refused[struct{ Moment time.Time }](t, load(t, "testdata/legacy-zone.pq"), `row 2: column "moment": a time of about 1800 is in the legacy calendar`)
	refused[struct{ Day time.Time }](t, load(t, "testdata/unbounded.pq"), "infinite")
	refused[struct{ Span time.Duration }](t, load(t, "testdata/unbounded.pq"), "no fixed duration")
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func largestBatch[T any](t *testing.T, data []byte) (largest, total int) {
	from := bytes.NewReader(data)
	file, err := parquet.Open(from, from.Size())
	succeed(t, err)
	fields, err := record.ParquetFields(reflect.TypeFor[T](), nil)
	succeed(t, err)
	r, err := file.NewReader(from, 0, parquet.Target{Row: batch.TypeOf(reflect.TypeFor[T]()), Fields: fields})
	for more := true; more; {
		var rows batch.Batch
		succeed(t, err)
		rows, more, err = r.Next(nil)
		largest, total = max(largest, rows.Len), total+rows.Len
	}
	succeed(t, err)
	return largest, total
}

func TestBatchesAreBoundedByBytes(t *testing.T) {
	size := allocated(func() {
		largest, total := largestBatch[struct{ Text string }](t, load(t, "testdata/long-text.pq"))
		equal(t, [2]int{largest, total}, [2]int{1, 3000})
	})
	if size > 30<<20 {
		t.Errorf("reading one text of 3 MB took %d bytes", size)
	}
	long := slices.Repeat([]one[[]int]{{make([]int, 100_000)}}, 20)
	largest, total := largestBatch[one[[]int]](t, inGroups(t, parquet.Layout{}, long, len(long)))
	if largest > 3 || total != len(long) {
		t.Errorf("%d rows of 800 kB, in batches of up to %d", total, largest)
	}
}

func TestDamageIsAnErrorAndCostsLittle(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.parquet")
	succeed(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		whole := load(t, path)
		row, err := rowType(whole)
		succeed(t, err)
		for range 20 {
			data := slices.Clone(whole)
			at := random.IntN(len(data))
			copy(data[at:], [][]byte{{^data[at]}, {data[at] ^ 2}, {0xfe, 0xff, 0xff, 0xff, 7}}[random.IntN(3)])
			// Without checksums a change may give other values, so all that can be asked is that reading ends.
			if size := allocated(func() { _, _ = readAs(data, row, everyField) }); size > 64<<20 {
				t.Errorf("%s, changed at %d, took %d bytes", path, at, size)
			}
			refused[one[int]](t, whole[:at], "not a whole Parquet file")
		}
	}
}

func TestChecksumsCoverDictionariesAndPages(t *testing.T) {
	for _, rows := range [][]one[string]{{{"needle"}}, append(texts(20, 60_000), one[string]{"needle"})} {
		data := inGroups(t, parquet.Layout{}, rows, len(rows))
		refused[one[string]](t, bytes.Replace(data, []byte("needle"), []byte("noodle"), 1), `column "V": malformed Parquet: the checksum`)
	}
}

func TestReadParquet(t *testing.T) {
	sc, err := engine.NewContext()
	succeed(t, err)
	defer func() { succeed(t, sc.Close()) }()
	type wide struct {
		TripID int `parquet:"trip_id"`
		Unused string
		Extras map[string]int
	}
	type trip struct {
		Extras map[string]int8
		tripID uint8
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	succeed(t, os.WriteFile(path, inGroups(t, parquet.Layout{}, []wide{{1, "x", nil}, {2, "", nil}, {3, "", map[string]int{"bags": 300}}, {4, "", nil}}, 2), 0o600))
	succeed(t, os.WriteFile(filepath.Join(dir, "_SUCCESS"), nil, 0o600))

	var bad engine.BadRows
	trips := engine.ReadParquet[trip](sc, dir, engine.SkipBadRows(&bad))
	rows, err := trips.Collect()
	succeed(t, err)
	equal(t, rows, []trip{{nil, 1}, {nil, 2}, {nil, 4}})
	if trips.NumPartitions() != 2 || bad.Count() != 1 {
		t.Errorf("%v, %v", trips, &bad)
	}
	_, err = engine.ReadParquet[trip](sc, path).Count()
	fail(t, err, `f: row 3: column "Extras": key "bags": 300 does not fit in int8`)
	_, err = engine.ReadParquet[struct{ Unused int }](sc, path, engine.SkipBadRows(&bad)).Count()
	fail(t, err, `f: the column "Unused" holds text`)
	_, err = engine.ReadParquet[struct{ Fare *int }](sc, path).Count()
	fail(t, err, `f: there is no column "Fare"`)
	succeed(t, os.WriteFile(path, stored(t, 1), 0o600))
	_, err = trips.Count()
	fail(t, err, "has changed")
	succeed(t, os.WriteFile(path, []byte("trip_id\n1\n"), 0o600))
	_, err = engine.ReadParquet[trip](sc, path).Count()
	fail(t, err, "f: it is not a whole Parquet file")
}

func TestFoldersAreColumns(t *testing.T) {
	sc, err := engine.NewContext()
	succeed(t, err)
	defer func() { succeed(t, sc.Close()) }()
	dir := t.TempDir()
	for i, folder := range []string{"year=2024/v=9", "year=__HIVE_DEFAULT_PARTITION__/v=9"} {
		succeed(t, os.MkdirAll(filepath.Join(dir, folder), 0o700))
		succeed(t, os.WriteFile(filepath.Join(dir, folder, "part"), stored(t, i), 0o600))
	}
	type row struct {
		V    int
		Year *int
	}
	rows, err := engine.ReadParquet[row](sc, dir).Collect()
	succeed(t, err)
	equal(t, rows, []row{{0, new(2024)}, {1, nil}})
	years, err := engine.ReadParquet[struct{ Year *int }](sc, dir).Collect()
	succeed(t, err)
	equal(t, years, []struct{ Year *int }{{new(2024)}, {nil}})
}
