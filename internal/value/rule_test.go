package value_test

import (
	"bufio"
	"bytes"
	"container/list"
	"errors"
	"io/fs"
	"math/big"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"text/template"
	"time"
	"unsafe"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// These stand for the types of a required module.
type (
	colour  struct{ name string }
	counter struct{ counts map[string]int }
	tree    struct{ root *leaf }
	sketch  struct{ top *leaf }
	leaf    struct{ n byte }
)

var noLeaf = new(leaf)

func (c *colour) String() string                 { return c.name }
func (c *counter) Add(word string)               { c.counts[word]++ }
func (t *tree) Insert(n byte)                    { t.root = &leaf{n} }
func (s *sketch) Insert(n byte)                  { s.top.n = n }
func (s *sketch) MarshalBinary() ([]byte, error) { return []byte{s.top.n}, nil }

func (s *sketch) UnmarshalBinary(data []byte) error {
	s.top = &leaf{data[0]}
	return nil
}

func init() {
	value.AsLibrary[colour]()
	value.AsLibrary[counter]()
	value.AsLibrary[tree]()
	value.AsLibrary[sketch]()
}

type (
	own     struct{ hidden *int }
	address netip.Addr
	locked  struct {
		sync.Mutex
		N int
	}
)

func TestClasses(t *testing.T) {
	for class, pointers := range map[value.Class][]any{
		value.Data: {
			&own{hidden: nil}, new([]int), new(big.Int), new(bytes.Buffer), new(strings.Builder), list.New(), new(url.URL),
			new(mat.Dense), new(simple.DirectedGraph), new(time.Time), new(netip.Addr), new(address), new(counter),
		},
		value.Guarded:  {new(locked), new([2]atomic.Int64)},
		value.Coded:    {new(sketch)},
		value.Constant: {new(regexp.Regexp), time.UTC, new(url.Userinfo), new(fs.PathError), new(colour)},
		value.Sealed:   {new(tree), new(template.Template), new(bufio.Writer), new(struct{ M sync.Map })},
		value.Live:     {os.Stdin, new(sync.Mutex), new(atomic.Pointer[int]), new(time.Timer), errors.ErrUnsupported, reflect.TypeFor[int]()},
	} {
		for _, p := range pointers {
			if got := value.RuleOf(reflect.TypeOf(p).Elem()).Class; got != class {
				t.Errorf("%T is of class %d, want %d", p, got, class)
			}
		}
	}
}

// journeys are the ways in which a value is copied within a process.
func journeys[T any](v T) map[string]T {
	one := batch.Of([]T{v})
	data, kept := value.Encode(one)
	return map[string]T{
		"Clone":  batch.View[T](value.Clone(one))[0],
		"Lend":   batch.View[T](value.Lend(one.Clone()))[0],
		"Encode": batch.View[T](value.Decode(one.Type, 1, data, kept))[0],
	}
}

func TestLibraryObjectsAreCopiedOnlyWhereThatIsSafe(t *testing.T) {
	type row struct {
		Colour  *colour
		Tree    *tree
		Inline  tree
		Counter *counter
		Sketch  *sketch
	}
	original := row{&colour{"red"}, &tree{noLeaf}, tree{noLeaf}, &counter{map[string]int{"a": 1}}, &sketch{&leaf{7}}}
	for name, got := range journeys(original) {
		if !reflect.DeepEqual(got, original) || got.Colour != original.Colour || got.Tree != original.Tree || got.Inline.root != noLeaf {
			t.Errorf("%s gave %+v", name, got)
		}
		got.Counter.Add("a")
		if got.Sketch.Insert(9); original.Counter.counts["a"] != 1 || original.Sketch.top.n != 7 {
			t.Fatalf("%s shares what can be changed", name)
		}
	}
	for _, total := range []any{original.Tree, []*tree{original.Tree}, original} {
		if err := value.Own(batch.Of([]any{total})); err == nil || !strings.Contains(err.Error(), "*value_test.tree") {
			t.Errorf("a total of %T gave %v", total, err)
		}
	}
}

func TestLongListsAndPointersIntoThemSurvive(t *testing.T) {
	type recent struct {
		index map[int]*list.Element
		order *list.List
	}
	const n = 30_000
	original := recent{map[int]*list.Element{}, list.New()}
	for i := range n {
		original.index[i] = original.order.PushBack(i)
	}
	for name, got := range journeys(original) {
		got.order.MoveToFront(got.index[n-1])
		count := 0
		for e := got.order.Front(); e != nil; e = e.Next() {
			count++
		}
		if count != n || got.order.Front().Value != n-1 || original.order.Front().Value != 0 {
			t.Errorf("after %s the list has %d elements and starts with %v", name, count, got.order.Front().Value)
		}
	}
}

type block []float64

func (block) SharedRow() {}

func TestSharedRowsAreLentAsTheyAre(t *testing.T) {
	original := []any{block{1}}
	got := journeys(original)
	if &got["Lend"][0].(block)[0] != &original[0].(block)[0] || &got["Clone"][0].(block)[0] == &original[0].(block)[0] {
		t.Error("a shared row must be lent uncopied, and cloned in full")
	}
}

func TestRowsThatPassThroughAFunctionGoOnSharing(t *testing.T) {
	large := make([]float64, 1000)
	var border value.Border
	for _, write := range []float64{0, 1} {
		rows := [][]float64{large}
		border.Lend(batch.Of(rows))
		rows[0][0] = write
		if border.Receive(batch.Of(rows)); large[0] != 0 || rows[0][0] != write || (&rows[0][0] == &large[0]) != (write == 0) {
			t.Errorf("after writing %v the row starts with %v", write, rows[0][0])
		}
	}
}

func TestDigestSeesEveryWrite(t *testing.T) {
	type state struct {
		table  map[string][]*int
		boxed  any
		matrix *mat.Dense
		sketch *sketch
		guard  *locked
	}
	shared := new(1)
	v := &state{map[string][]*int{"a": {shared}, "b": {shared, new(2)}, "c": nil}, []string{"x"}, mat.NewDense(1, 1, nil), &sketch{&leaf{}}, &locked{}}
	digest := func() uint64 { return value.Digest(reflect.TypeOf(v), unsafe.Pointer(&v)) }
	for i, write := range []func(){
		func() { *shared = 5 }, func() { v.table["d"] = nil }, func() { delete(v.table, "c") },
		func() { v.table["a"], v.table["b"] = v.table["b"], v.table["a"] }, func() { v.boxed.([]string)[0] = "y" },
		func() { v.matrix.Set(0, 0, 1) }, func() { v.sketch.Insert(3) },
	} {
		before := digest()
		for range 20 {
			if v.guard.N++; digest() != before {
				t.Fatal("the digest depends on the order of a map, or on what has a lock")
			}
		}
		if write(); digest() == before {
			t.Errorf("write %d is not seen", i)
		}
	}
}
