package parquet_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/value/batch"
)

// write encodes each run of size rows in a goroutine of its own.
func write[T any](to io.Writer, layout parquet.Layout, rows []T, size int) error {
	layout.Row = reflect.TypeFor[T]()
	w, err := layout.NewWriter(to)
	if err != nil {
		return err
	}
	parts := slices.Collect(slices.Chunk(rows, size))
	groups, pieces, faults := make([][]parquet.RowGroup, len(parts)), make([]bytes.Buffer, len(parts)), make([]error, len(parts))
	var tasks sync.WaitGroup
	for i, part := range parts {
		tasks.Go(func() {
			e, err := layout.NewPiece(&pieces[i])
			if err == nil {
				err = e.Write(batch.Of(part))
			}
			if faults[i] = err; err == nil {
				faults[i] = e.Close()
				groups[i] = e.Groups
			}
		})
	}
	tasks.Wait()
	for i := range pieces {
		faults = append(faults, w.Append(&pieces[i], groups[i]))
	}
	return errors.Join(append(faults, w.Close())...)
}

func inGroups[T any](tb testing.TB, layout parquet.Layout, rows []T, size int) []byte {
	tb.Helper()
	var file bytes.Buffer
	succeed(tb, write(&file, layout, rows, size))
	return file.Bytes()
}

func texts(n, length int) (rows []one[string]) {
	for i := range n {
		rows = append(rows, one[string]{strconv.Itoa(i) + strings.Repeat("x", length)})
	}
	return rows
}

type base struct{ Small uint8 }

type nested struct {
	base
	flag   bool //nolint:unused // Reflection fills it.
	Number int64
	Text   engine.Optional[string]
	Pair   [2]float32
	Deep   [][]*struct {
		A engine.Optional[struct{ B *int16 }]
		C []string
	}
	Keyed map[int16]map[string][]bool
}

// randomize gives values from a range of some size, with nulls and empty lists.
func randomize(random *rand.Rand, v reflect.Value, distinct int) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	n, absent := random.IntN(distinct), random.IntN(5) == 0
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(int64(n - distinct/2))
	case v.CanUint():
		v.SetUint(uint64(n))
	case v.CanFloat():
		v.SetFloat(float64(n) / 3)
	case kind == reflect.Bool:
		v.SetBool(n%2 == 1)
	case kind == reflect.String:
		v.SetString(strings.Repeat(strconv.Itoa(n), n%40))
	case kind == reflect.Array:
		for _, item := range v.Seq2() {
			randomize(random, item, distinct)
		}
	case kind == reflect.Struct && v.FieldByName("Present").IsValid():
		if v.Field(1).SetBool(!absent); !absent {
			randomize(random, v.Field(0), distinct)
		}
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			randomize(random, field, distinct)
		}
	case absent:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		randomize(random, v.Elem(), distinct)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		for i := range random.IntN(4) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			randomize(random, v.Index(i), distinct)
		}
	default:
		v.Set(reflect.MakeMap(v.Type()))
		for range random.IntN(3) {
			key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			randomize(random, key, distinct)
			randomize(random, item, distinct)
			v.SetMapIndex(key, item)
		}
	}
}

func TestRandomRowsComeBack(t *testing.T) {
	for seed, c := range []struct{ rows, distinct, group int }{{0, 1, 1}, {40, 1, 7}, {3000, 5, 1100}, {8000, 1 << 30, 8000}} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var rows []nested
		for i := range c.rows {
			rows = append(rows, nested{})
			randomize(random, reflect.ValueOf(&rows[i]).Elem(), c.distinct)
		}
		equal(t, rowsOf[nested](t, inGroups(t, parquet.Layout{}, rows, c.group)), rows)
	}
}

func TestADictionaryIsLeftMidway(t *testing.T) {
	rows := make([]one[[]int], 300)
	for i := range rows {
		for j := range 700 {
			rows[i].V = append(rows[i].V, j*max(1, i-200))
		}
	}
	equal(t, rowsOf[one[[]int]](t, inGroups(t, parquet.Layout{}, rows, len(rows))), rows)
	words := append(slices.Repeat(texts(3, 9), 30_000), texts(2000, 900)...)
	equal(t, rowsOf[one[string]](t, inGroups(t, parquet.Layout{}, words, len(words))), words)
}

func TestRepeatedTextsTakeAFewBits(t *testing.T) {
	rows := slices.Repeat(texts(16, 20), 1000)
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(rows), reflect.Swapper(rows))
	if size := len(inGroups(t, parquet.Layout{}, rows, len(rows))); size > len(rows)*5/8 {
		t.Errorf("%d rows of 16 texts take %d bytes", len(rows), size)
	}
}

func TestTimesAreWrittenWholeOrRefused(t *testing.T) {
	type timed struct {
		At   time.Time
		Took time.Duration
	}
	fine := []timed{{time.Unix(1e9, 1).UTC(), 1000}, {time.Unix(-1, 0).UTC(), -1}}
	for _, row := range fine {
		if err := write(io.Discard, parquet.Layout{}, []timed{row}, 1); !errors.Is(err, parquet.ErrNanoseconds) {
			t.Errorf("%v gives %v", row, err)
		}
	}
	equal(t, rowsOf[timed](t, inGroups(t, parquet.Layout{Nanoseconds: true}, fine, 2)), fine)
	fail(t, write(io.Discard, parquet.Layout{Nanoseconds: true}, []timed{{}}, 1), "too far from 1970")
	becomes(t, time.Time{}, time.Time{})

	type dated struct {
		Day time.Time `parquet:",date"`
	}
	tokyo := time.Date(2024, 3, 31, 0, 0, 0, 0, time.FixedZone("", 9*60*60))
	equal(t, rowsOf[dated](t, inGroups(t, parquet.Layout{}, []dated{{tokyo}}, 1)), []dated{{time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC)}})
	fail(t, write(io.Discard, parquet.Layout{}, []dated{{tokyo.UTC()}}, 1), "not a date at midnight")
}

type chain struct{ Next *chain }

func unwritable[T any](t *testing.T, row T, want string) {
	t.Helper()
	fail(t, write(io.Discard, parquet.Layout{}, []T{row}, 1), want)
}

func TestWhatCannotBeWritten(t *testing.T) {
	unwritable(t, struct{}{}, "has no columns")
	unwritable(t, chain{}, "nested without end")
	unwritable(t, one[func()]{}, `the column "V" is a func()`)
	unwritable(t, one[map[float64]int]{}, "keys of a map")
	unwritable(t, one[string]{"\xff"}, "not UTF-8")
	unwritable(t, struct {
		A int
		B int `parquet:"A"`
	}{}, `two columns named "A"`)
}

func TestNaNAndZerosComeBack(t *testing.T) {
	rows := []one[float64]{{math.NaN()}, {math.Copysign(0, -1)}, {0}, {math.Inf(1)}}
	equal(t, fmt.Sprint(rowsOf[one[float64]](t, inGroups(t, parquet.Layout{}, rows, 3))), "[{NaN} {-0} {0} {+Inf}]")
}

type sale struct {
	ID      int64
	Store   string
	Product int64
	Price   float64
	Units   int32
}

func sales() []sale {
	random, rows := rand.New(rand.NewPCG(3, 0)), make([]sale, 1<<20)
	for i := range rows {
		rows[i] = sale{int64(i), "store-" + strconv.Itoa(random.IntN(1000)), random.Int64N(1e6), float64(random.IntN(1e5)) / 100, random.Int32N(8)}
	}
	return rows
}

func BenchmarkWriteMillion(b *testing.B) {
	rows := sales()
	for b.Loop() {
		succeed(b, write(io.Discard, parquet.Layout{}, rows, len(rows)))
	}
}

func BenchmarkReadMillion(b *testing.B) {
	data := inGroups(b, parquet.Layout{}, sales(), 1<<20)
	for b.Loop() {
		succeed(b, parquet.Read(bytes.NewReader(data), int64(len(data)), func(sale) error { return nil }))
	}
}
