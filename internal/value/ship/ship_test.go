package ship

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"log/slog"
	"math/big"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unique"

	"golang.org/x/text/language"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

func sent[T any](t *testing.T, v T) T {
	t.Helper()
	got, err := Copy([]T{v})
	if err != nil {
		t.Fatal(err)
	}
	return got.([]T)[0]
}

type tree struct {
	label    any
	children map[string]*tree
	parent   *tree
	scratch  []int `ship:"-"`
}

func TestValuesArriveEqual(t *testing.T) {
	type local struct{ a, b int8 }
	zone := time.FixedZone("east", 3600)
	for _, v := range []any{
		1, "é", []byte(nil), []byte{}, map[local][]string{{1, 2}: {"x"}}, [2]*float32{nil, new(float32(2))},
		struct {
			Key   string
			Value any `csv:"v"`
		}{"k", []any{local{3, 4}, nil}},
		time.Date(2020, 1, 2, 3, 4, 5, 6, zone), big.NewInt(-7), reflect.TypeFor[map[string]fmt.Stringer](),
		reflect.TypeFor[func(any, ...int) <-chan error](), batch.TypeOf(reflect.TypeFor[local]()),
	} {
		if got := sent(t, v); !reflect.DeepEqual(got, v) {
			t.Errorf("%#v arrived as %#v", v, got)
		}
	}
	if got := sent(t, regexp.MustCompile("a(b+)")).FindStringSubmatch("cabb"); got[1] != "bb" {
		t.Errorf("the pattern found %q", got)
	}
	if got := batch.View[string](sent(t, batch.Of([]string{"a", "b"}))); !reflect.DeepEqual(got, []string{"a", "b"}) {
		t.Errorf("the batch holds %q", got)
	}
	if now := time.Now(); sent(t, now) != now.Round(0) {
		t.Error("a local time has kept its monotonic reading, or lost its zone")
	}
}

func TestLibraryValuesKeepTheirMeaning(t *testing.T) {
	home := netip.MustParseAddr("10.0.0.1")
	for _, v := range []any{home, netip.Addr{}, netip.PrefixFrom(home, 8), netip.AddrPortFrom(home, 80), language.BritishEnglish} {
		if got := sent(t, v); got != v {
			t.Errorf("%#v arrived as %#v", v, got)
		}
	}
	queue := list.New()
	queue.PushBack(home)
	if got := sent(t, queue).Front(); got.Value != home || got.Next() != nil {
		t.Errorf("the list starts with %+v", got)
	}
	if got := sent(t, strings.NewReplacer("a", "b")).Replace("a"); got != "b" {
		t.Errorf("the replacer gave %q", got)
	}
	limit := &strconv.NumError{Num: "9", Err: strconv.ErrRange}
	if got := sent(t, fmt.Errorf("row: %w", limit)); !errors.Is(got, limit) || errors.Is(got, &strconv.NumError{Num: "8"}) {
		t.Errorf("%v matches the wrong sentinels", got)
	}
}

func TestAWriteToWhatAFunctionCameWithIsSeen(t *testing.T) {
	build := func(counts []int) func(int) int { return func(i int) int { counts[0] += i; return 0 } }
	counts := []int{0}
	count := build(counts)
	udf.Register(t.Name()+fmt.Sprint(time.Now()), build)(count, [][]int{counts})
	fn := sent(t, udf.Of1x1(count))
	for n := range 2 {
		fn.Loop(1, []udf.Column{batch.Of([]int{n}).Column(), batch.Of([]int{0}).Column()}, new(int))
		if err := fn.Check(); (err != nil) != (n > 0) {
			t.Errorf("after adding %d: %v", n, err)
		}
	}
}

func TestTypesOfOneNameStayApart(t *testing.T) {
	first := func() any { type row struct{ a int }; return row{1} }()
	second := func() any { type row struct{ a string }; return row{"x"} }()
	if a, b := sent(t, first), sent(t, second); a != first || b != second {
		t.Errorf("got %#v and %#v", a, b)
	}
}

func TestCyclesSurviveAndTaggedFieldsStay(t *testing.T) {
	root := &tree{label: 1, scratch: []int{1}}
	root.children = map[string]*tree{"a": {parent: root}}
	if got := sent(t, root); got == root || got.children["a"].parent != got || got.label != 1 || got.scratch != nil {
		t.Errorf("got %+v", got)
	}
}

type scaler struct {
	small bool
	names []string
}

func (s scaler) name(i int) string { return s.names[i] }
func (s *scaler) last(int) string  { return s.names[len(s.names)-1] }

type nothing struct{}

func (nothing) name(int) string { return "none" }

type repeater[T any] struct{ value T }

func (r repeater[T]) Make() func(int) string {
	return func(n int) string { return strings.Repeat(fmt.Sprint(r.value), n) }
}

func prefixed(prefix string) func(int) string {
	return func(i int) string { return prefix + strconv.Itoa(i) }
}

func show[T any](v T) string { return fmt.Sprintf("%T", v) }

func TestFunctionsTravel(t *testing.T) {
	s := scaler{true, []string{"a", "b", "c"}}
	registered := prefixed("r")
	udf.Register(t.Name()+fmt.Sprint(time.Now()), prefixed)(registered, []string{"r"})
	for _, f := range []func(int) string{
		strconv.Itoa, func(i int) string { return "<" + strconv.Itoa(i) }, s.name, s.last, nothing{}.name, show[int],
		udf.Closure(repeater[float64]{1.5}), udf.Bind("p", prefixed), registered,
	} {
		if got, want := sent(t, sent(t, f))(1), f(1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := sent(t, udf.Of1x1(s.name)); got.Type != reflect.TypeOf(s.name) || got.Loop == nil {
		t.Errorf("the wrapped function arrived as %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	twice := prefixed("t")
	udf.Register("twice", prefixed)
	udf.Register("twice", prefixed)(twice, []string{"t"})
	deep := new(tree)
	for range 20_000 {
		deep = &tree{parent: deep}
	}
	for want, v := range map[string]any{
		"chan int": make(chan int), "*os.File": tree{label: os.Stdin}, "*sync.Mutex": new(sync.Mutex), "nested": deep,
		"engine.Register": prefixed(os.Args[0]), "two functions": twice, "context": t.Context(),
		"hashes differently": [1]struct{ seed maphash.Seed }{{maphash.MakeSeed()}}, "slog.Value": slog.StringValue("a"),
		"unique.Handle": unique.Make("a"),
	} {
		if err := Check(v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error about %s, got %v", want, err)
		}
	}
}

type lazyError struct {
	text  func() string
	cause error
}

func (e lazyError) Error() string { return e.text() }
func (e lazyError) Unwrap() error { return e.cause }

func TestErrorsKeepTheirTextAndChain(t *testing.T) {
	own := errors.New("own")
	_, missing := os.Open("no such file")
	err := errors.Join(fmt.Errorf("a: %w", own), lazyError{func() string { return own.Error() }, missing}, context.DeadlineExceeded)
	got := sent(t, err)
	path, _ := errors.AsType[*fs.PathError](got)
	if got.Error() != err.Error() || path == nil || errors.Is(got, errors.New("other")) {
		t.Errorf("got %v", got)
	}
	for _, cause := range []error{own, fs.ErrNotExist, context.DeadlineExceeded} {
		if !errors.Is(got, cause) {
			t.Errorf("%v is lost", cause)
		}
	}
}

type table struct {
	_     udf.Shared
	words []string
}

func TestSharedObjectsGoOnceAndComeBackAsThemselves(t *testing.T) {
	var out Outbox
	original, blobs, fetches := &table{words: []string{"a"}}, map[int64][]byte{}, 0
	in := NewInbox(func(id int64) ([]byte, error) { fetches++; return blobs[id], nil })
	var copies []any
	for range 2 {
		packet, err := out.Pack([]any{original, NewLazy("big")}, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, blob := range packet.Needs {
			blobs[blob.ID] = blob.Data
		}
		got, err := in.Unpack(packet.Data, nil)
		if err != nil {
			t.Fatal(err)
		}
		copies = append(copies, got.([]any)...)
	}
	if fetches != 1 || copies[0] != copies[2] || copies[0] == original || copies[0].(*table).words[0] != "a" {
		t.Errorf("after %d fetches: %v", fetches, copies)
	}
	if v, err := copies[1].(*Lazy).Get(); v != "big" || err != nil {
		t.Errorf("the lazy value is %v, %v", v, err)
	}
	data, _ := in.Pack(copies[0])
	if back, err := out.Unpack(data); back != original {
		t.Errorf("came back as %p, %v", back, err)
	}
}
