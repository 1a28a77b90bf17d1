package engine_test

import (
	"bytes"
	"container/list"
	"container/ring"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unique"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
)

// sample makes values of one type from numbers. A value is intact if holds accepts it with its number.
type sample struct {
	name string
	run  func(t *testing.T, sc *engine.Context, random *rand.Rand)
}

// sampleOf takes a nil spoil for a type whose values cannot be changed, or are shared.
func sampleOf[T any](build func(n int) T, holds func(v T, n int) bool, spoil func(T)) sample {
	type row = engine.Pair[int, T]
	if spoil == nil {
		spoil = func(T) {}
	}
	return sample{reflect.TypeFor[T]().String(), func(t *testing.T, sc *engine.Context, random *rand.Rand) {
		check := func(where string, rows ...row) {
			for _, r := range rows {
				if !holds(r.Value, r.Key) {
					t.Errorf("%s: value %d became %v", where, r.Key, r.Value)
				}
				spoil(r.Value)
			}
		}
		given := make([]row, 12)
		for i := range given {
			n := 1 + random.IntN(200)
			given[i] = row{Key: n, Value: build(n)}
		}
		source, shared := engine.Parallelize(sc, given, engine.Partitions(2)), engine.Broadcast(given)
		check("given", given...)
		check("broadcast", shared.Value()...)
		for level := range engine.Level(6) {
			boxed := engine.MapValues(source, func(v T) any { return v }).Persist(level)
			moved := engine.MapValues(engine.SortByKey(boxed.Repartition(3)), func(v any) T { return v.(T) }).Persist(level)
			for range 2 {
				equal(t, moved.Foreach(func(r row) { check("in a task", r) }), nil)
				rows := collect(t, moved)
				equal(t, len(rows), len(given))
				check(level.String(), rows...)
			}
		}
		zero, err := engine.Aggregate(source, row{Key: 7, Value: build(7)}, func(a, _ row) row { return a }, func(a, _ row) row { return a })
		equal(t, err, nil)
		check("zero", zero)
	}}
}

// comparableSample is for a type whose values must still be ==.
func comparableSample[T comparable](build func(n int) T) sample {
	return sampleOf(build, func(v T, n int) bool { return v == build(n) }, nil)
}

// printedSample is for a type that prints its content.
func printedSample[T any](build func(n int) T, spoil func(T)) sample {
	return sampleOf(build, func(v T, n int) bool { return fmt.Sprint(v) == fmt.Sprint(build(n)) }, spoil)
}

type limitError struct{ limit int }

func (e *limitError) Error() string { return "over " + strconv.Itoa(e.limit) }

type lockedCount struct {
	sync.Mutex
	n int
}

func librarySamples() []sample {
	address := func(n int) netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 0, byte(n)}) }
	zones := []*time.Location{time.UTC, time.Local, time.FixedZone("east", 3600)}
	sentinels := []error{io.EOF, errors.New("own"), &limitError{3}, &strconv.NumError{Err: strconv.ErrRange}}
	pattern, lock, latest, table := regexp.MustCompile("a+"), new(sync.Mutex), new(atomic.Pointer[int]), new(sync.Map)
	return []sample{
		comparableSample(address),
		comparableSample(func(n int) netip.Prefix { return netip.PrefixFrom(address(n), n%32) }),
		comparableSample(func(n int) netip.AddrPort {
			return netip.AddrPortFrom(netip.MustParseAddr("fe80::1%eth0"), uint16(n))
		}),
		comparableSample(func(n int) unique.Handle[string] { return unique.Make(strconv.Itoa(n)) }),
		comparableSample(func(n int) time.Time { return time.Unix(int64(n), 0).In(zones[n%3]) }),
		comparableSample(func(n int) *time.Location { return zones[n%3] }),
		comparableSample(func(n int) reflect.Type { return reflect.ArrayOf(n%4, reflect.TypeFor[int]()) }),
		comparableSample(func(n int) error { return sentinels[n%4] }),
		comparableSample(func(n int) any { return sentinels[n%4] }),
		comparableSample(func(int) *regexp.Regexp { return pattern }),
		comparableSample(func(int) *sync.Mutex { return lock }),
		comparableSample(func(int) *sync.Map { return table }),
		comparableSample(func(int) *atomic.Pointer[int] { return latest }),
		sampleOf(func(n int) reflect.Value { return reflect.ValueOf(strconv.Itoa(n)) },
			func(v reflect.Value, n int) bool { return v.String() == strconv.Itoa(n) }, nil),
		printedSample(func(n int) slog.Value { return slog.StringValue(strings.Repeat("ab", n)) }, nil),
		printedSample(func(n int) []slog.Attr {
			return []slog.Attr{slog.Group("g", "n", n, "at", time.Unix(int64(n), 0))}
		}, func(v []slog.Attr) { v[0].Key = "" }),
		printedSample(func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(3), uint(n)) }, func(v *big.Int) { v.Rsh(v, 1) }),
		printedSample(func(n int) *big.Rat { return big.NewRat(int64(n), 7) }, func(v *big.Rat) { v.Inv(v) }),
		printedSample(func(n int) *big.Float { return big.NewFloat(float64(n) / 3) }, func(v *big.Float) { v.Neg(v) }),
		printedSample(func(n int) *bytes.Buffer { return bytes.NewBufferString(strconv.Itoa(n)) }, func(v *bytes.Buffer) { v.Bytes()[0] = 0 }),
		printedSample(func(n int) *strings.Builder {
			b := new(strings.Builder)
			b.WriteString(strconv.Itoa(n))
			return b
		}, func(v *strings.Builder) { v.WriteString("!") }),
		printedSample(func(n int) *url.URL {
			return &url.URL{Scheme: "https", User: url.User("u"), Path: strconv.Itoa(n)}
		}, func(v *url.URL) { v.Path = "" }),
		printedSample(func(n int) url.Values { return url.Values{"n": {strconv.Itoa(n)}} }, func(v url.Values) { v["n"][0] = "" }),
		printedSample(func(n int) *mat.Dense { return mat.NewDense(2, 1, []float64{1, float64(n)}) }, func(v *mat.Dense) { v.Scale(2, v) }),
		printedSample(func(n int) mat.Vector { return mat.NewVecDense(1, []float64{float64(n)}) }, func(v mat.Vector) { v.(*mat.VecDense).Zero() }),
		sampleOf(func(n int) *list.List {
			l := list.New()
			l.PushBack(n)
			return l
		}, func(v *list.List, n int) bool { return v.Front().Value == n && v.Front().Next() == nil }, func(v *list.List) { v.PushBack(0) }),
		sampleOf(func(n int) *ring.Ring { return ring.New(n%9 + 2) },
			func(v *ring.Ring, n int) bool { return v.Len() == n%9+2 }, func(v *ring.Ring) { v.Unlink(1) }),
		sampleOf(func(n int) *simple.DirectedGraph {
			g := simple.NewDirectedGraph()
			g.SetEdge(g.NewEdge(simple.Node(0), simple.Node(n)))
			return g
		}, func(v *simple.DirectedGraph, n int) bool { return v.HasEdgeFromTo(0, int64(n)) }, func(v *simple.DirectedGraph) { v.RemoveNode(0) }),
		sampleOf(func(n int) *lockedCount { return &lockedCount{n: n} },
			func(v *lockedCount, n int) bool { return v.n == n }, func(v *lockedCount) { v.n = 0 }),
	}
}

func TestLibraryValuesSurviveEveryJourney(t *testing.T) {
	for i, s := range librarySamples() {
		t.Run(s.name, func(t *testing.T) {
			s.run(t, open(t, engine.Memory([]string{"1k", "1m"}[i%2])), rand.New(rand.NewPCG(uint64(i), 1)))
		})
	}
}

func TestSaveRefusesWhatWouldLoadAsSomethingElse(t *testing.T) {
	names := engine.Parallelize(open(t), []unique.Handle[string]{unique.Make("a")})
	mentions(t, names.Save(t.TempDir()+"/saved"), "only its own package can rebuild")
}
