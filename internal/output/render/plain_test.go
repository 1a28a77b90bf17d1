package render

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/quick"
	"time"
	"unicode/utf8"
)

type point struct{ x, y int }

type level int

func (l level) String() string { return [...]string{"off", "memory"}[l] }

type selfPanic struct{}

func (s selfPanic) Error() string { panic(s) }

type link struct {
	n    int
	next *link
}

func TestSmallValuesPrintAsFmtDoes(t *testing.T) {
	var nilError *selfPanic
	for _, v := range []any{
		nil, 3, -2.5, float32(0.1), math.NaN(), 2i, true, 'x', "two\nlines", []byte("ab"), [][]string{{"a", "b"}}, []int(nil),
		[2][]int{{1}, {}}, point{1, 2}, &point{1, 2}, (*point)(nil), errors.New("no"), nilError, time.Second, level(1),
		[]level{0, 1}, []any{time.Time{}}, reflect.ValueOf(4), make(chan int),
		[]any{nil, map[point]bool{{2, 1}: true, {1, 3}: false}, map[bool]uint{true: 1, false: 0}}, []struct{}{{}},
	} {
		b := Value(v)
		record := v == any(point{1, 2}) || reflect.DeepEqual(v, &point{1, 2})
		if got, want := text(b), fmt.Sprintf("%+v", v); got != want || isRich(b) != record {
			t.Errorf("%T: got %q in %d forms, want %q", v, got, len(b.Data), want)
		}
	}
}

func TestNestedValuesPrintAsFmtDoes(t *testing.T) {
	type nested struct {
		A []int8
		B map[int16][2]float32
		C struct{ D map[string]bool }
		E map[[2]uint8]complex64
	}
	same := func(v nested) bool { return Text(v) == fmt.Sprintf("%+v", v) }
	if err := quick.Check(same, &quick.Config{MaxCount: 30, Rand: seeded()}); err != nil {
		t.Error(err)
	}
}

func TestWhereTextDiffersFromFmt(t *testing.T) {
	shared := &point{1, 2}
	for _, c := range []struct {
		v    any
		want string
	}{
		{"", `""`},
		{[]any{big.NewInt(7), big.NewFloat(1.5)}, "[7 1.5]"},
		{link{1, &link{n: 2}}, "{n:1 next:&{n:2 next:<nil>}}"},
		{[]any{shared, shared}, "[&{x:1 y:2} &{x:1 y:2}]"},
		{struct{ wait time.Duration }{time.Second}, "{wait:1s}"},
		{struct {
			Key  string `display:"-"`
			Size int    `display:"bytes"`
		}{"secret", 1500}, "{Size:1.5 kB}"},
	} {
		if got := Text(c.v); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestNestedLockedValuesAreNotRead(t *testing.T) {
	type guarded struct {
		mu sync.Mutex
		m  map[string]int
	}
	g := &guarded{m: map[string]int{"busy": 1}}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, v := range []any{struct{ g *guarded }{g}, []struct{ g *guarded }{{g}}} {
		if got := Text(v); !strings.Contains(got, fmt.Sprintf("%p", g)) {
			t.Errorf("got %q, want an address", got)
		}
	}
}

func TestPanickingMethodsAreReported(t *testing.T) {
	for _, v := range []any{level(9), []level{1, 9}, []struct{ l level }{{9}}, map[level]int{9: 1}, selfPanic{}} {
		if got := Text(v); !strings.Contains(got, "panicked") {
			t.Errorf("%T: got %q", v, got)
		}
	}
}

func TestHugeAndCyclicValuesAreCutShort(t *testing.T) {
	ring := &link{n: 1}
	ring.next = &link{2, ring}
	var chain *link
	for i := range 100_000 {
		chain = &link{i, chain}
	}
	selfMap := map[string]any{}
	selfMap["self"] = selfMap
	selfSlice := []any{nil}
	selfSlice[0] = selfSlice
	var selfPointer any
	selfPointer = &selfPointer
	var doubling any
	for range 50 {
		doubling = []any{doubling, doubling}
	}
	wide := map[int]int{}
	for i := range maxSorted + 1 {
		wide[i] = i
	}
	for name, v := range map[string]any{
		"long slice": make([]byte, 50_000_000), "long table": make([]struct{ b byte }, 50_000_000),
		"long string": strings.Repeat("世", 1<<20), "long cell": []struct{ s []int }{{make([]int, 1e6)}},
		"ring": ring, "ring in a table": []*link{ring}, "chain": chain, "map": selfMap, "slice": selfSlice,
		"pointer": selfPointer, "doubling": doubling, "wide map": wide, "wide maps": []any{wide, wide},
	} {
		got := Text(v)
		if !strings.Contains(got, "cut short") || len(got) > maxTextBytes+100 || !utf8.ValidString(got) {
			t.Errorf("%s: got %d bytes: %.200q", name, len(got), got)
		}
	}
}

func TestByteSize(t *testing.T) {
	for n, want := range map[float64]string{
		0: "0 B", 999: "999 B", 1000: "1.0 kB", 999_949: "999.9 kB", 999_950: "1.0 MB", 1_234_567: "1.2 MB",
		-2500: "-2.5 kB", math.MaxUint64: "18.4 EB",
	} {
		if got := ByteSize(n); got != want {
			t.Errorf("ByteSize(%v) = %q, want %q", n, got, want)
		}
	}
}

func BenchmarkHugeSlice(b *testing.B) {
	v := make([]int, 50_000_000)
	for b.Loop() {
		Value(v)
	}
}

func BenchmarkLargestSortedMap(b *testing.B) {
	v := map[string]int{}
	for i := range maxSorted {
		v[fmt.Sprint(i)] = i
	}
	for b.Loop() {
		Value(v)
	}
}
