package engine_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
)

func namesIn(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	equal(t, err, nil)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func saveFails(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}

func TestSaveAsTextFile(t *testing.T) {
	sc, dir := open(t), filepath.Join(t.TempDir(), "new", "out")
	equal(t, sc.Range(1, 4, engine.Partitions(2)).SaveAsTextFile(dir), nil)
	equal(t, namesIn(t, dir), "_SUCCESS part-00000 part-00001")
	equal(t, collect(t, glom(sc.TextFile(dir))), [][]string{{"1"}, {"2", "3"}})
	equal(t, errors.Is(sc.Range(0, 1).SaveAsTextFile(dir), fs.ErrExist), true)

	lines := []string{"\uFEFFa", "", " b\t", "\xff", ""}
	equal(t, engine.Parallelize(sc, lines, engine.Partitions(7)).SaveAsTextFile(dir, engine.Overwrite), nil)
	for _, broken := range []string{"a\nb", "a\r"} {
		saveFails(t, engine.Parallelize(sc, [][]string{{broken}}).SaveAsTextFile(dir, engine.Overwrite), "line break")
	}
	equal(t, collect(t, sc.TextFile(dir)), lines)
	saveFails(t, fails(t, engine.Load[string](sc, dir)), "read text with TextFile")
}

type savedTree struct {
	Label    string
	Children []*savedTree
}

// everyKind is the row type of testdata/saved-v1, which must load for ever.
type everyKind struct {
	Flag    bool
	Small   [2]int8
	Signed  []int
	Wide    uint64
	Bytes   []byte
	Narrow  float32
	Real    float64
	Complex complex128
	private string
	Counts  map[string][]uint16
	Set     []struct{}
	Tree    *savedTree
	When    time.Time
	Big     *big.Int
	Stamped struct {
		time.Time
		Note string
	}
}

func everyKindRows() []everyKind {
	full := everyKind{
		Flag: true, Small: [2]int8{-128, 127}, Signed: []int{-1, 0, math.MaxInt32}, Wide: math.MaxUint64, Bytes: []byte{0, 255},
		Narrow: 0.1, Real: math.Inf(-1), Complex: 1 - 2i, private: "é\n\xff", Counts: map[string][]uint16{"b": {300}, "a": nil, "": {}},
		Set: make([]struct{}, 200), Tree: &savedTree{"root", []*savedTree{nil, {Label: "leaf"}}},
		When: time.Date(2020, 2, 29, 1, 2, 3, 4, time.UTC), Big: new(big.Int).Lsh(big.NewInt(-3), 100),
	}
	full.Stamped.Time, full.Stamped.Note = full.When, "note"
	return []everyKind{full, {}, {Signed: []int{}, Counts: map[string][]uint16{}}}
}

func TestSavedFormatIsPinned(t *testing.T) {
	const fixture = "testdata/saved-v1"
	sc, dir := open(t), t.TempDir()
	rows := engine.Parallelize(sc, everyKindRows(), engine.Partitions(4))
	equal(t, collect(t, glom(engine.Load[everyKind](sc, fixture))), collect(t, glom(rows)))
	equal(t, rows.Save(dir), nil)
	equal(t, namesIn(t, dir), namesIn(t, fixture))
	for name := range strings.FieldsSeq(namesIn(t, fixture)) {
		got, _ := os.ReadFile(filepath.Join(dir, name))
		want, _ := os.ReadFile(filepath.Join(fixture, name))
		equal(t, string(got), string(want))
	}
}

func TestLoadChecksTheType(t *testing.T) {
	type id int
	type renamed struct {
		Key   id
		Value int
	}
	sc, dir := open(t), t.TempDir()
	equal(t, modulo(sc.Range(0, 30_000, engine.Partitions(2)), 7).Save(dir), nil)
	rows := collect(t, engine.Load[renamed](sc, dir))
	equal(t, []any{len(rows), rows[29_999]}, []any{30_000, renamed{4, 29_999}})
	_ = fails(t, engine.Load[struct{ Value, Key int }](sc, dir), "holds rows of type struct{Key int; Value int}, not struct{Value int; Key int}")
	_ = fails(t, engine.Load[int](sc, filepath.Join(dir, "absent")), "cannot read")

	equal(t, engine.EmptyRDD[int](sc).Save(dir, engine.Overwrite), nil)
	equal(t, len(collect(t, engine.Load[int](sc, dir))), 0)
}

func TestLoadNoticesDamage(t *testing.T) {
	sc, dir := open(t), t.TempDir()
	equal(t, engine.Map(sc.Range(10, 20, engine.Partitions(2)), strconv.Itoa).Save(dir), nil)
	with := func(name string, change func([]byte) []byte, want string) {
		t.Helper()
		path := filepath.Join(dir, name)
		intact, _ := os.ReadFile(path)
		equal(t, os.WriteFile(path, change([]byte(string(intact))), 0o666), nil)
		_ = fails(t, engine.Load[string](sc, dir), want)
		equal(t, os.WriteFile(path, intact, 0o666), nil)
	}
	other, _ := os.ReadFile(filepath.Join(dir, "part-00000.rows"))
	for i := range other {
		with("part-00001.rows", func(b []byte) []byte { b[i] ^= 0x10; return b }, "damaged")
		with("part-00001.rows", func(b []byte) []byte { return b[:i] }, "damaged")
	}
	with("part-00001.rows", func([]byte) []byte { return other }, "part-00001.rows does not match")
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, "upgrade Sluice"}, {`"partitions": 2`, `"partitions": 3`, "damaged"},
		{`"rows": 5`, `"rows": 6`, "damaged"}, {"}", "", "damaged"},
	} {
		with("_MANIFEST.json", func(b []byte) []byte { return []byte(strings.Replace(string(b), c[0], c[1], 1)) }, c[2])
	}
	equal(t, os.Remove(filepath.Join(dir, "part-00001.rows")), nil)
	_ = fails(t, engine.Load[string](sc, dir), "incomplete", "part-00001.rows")
}

func TestFailedSaveLeavesNothing(t *testing.T) {
	sc, parent := open(t), t.TempDir()
	dir, nums := filepath.Join(parent, "a", "b"), sc.Range(0, 100)
	saveFails(t, engine.Map(nums, func(i int) int { return 1 / (i - 90) }).Save(dir), "divide by zero")
	ctx, cancel := context.WithCancel(t.Context())
	saveFails(t, engine.Map(nums, func(i int) int { cancel(); return i }).WithContext(ctx).SaveAsTextFile(dir), "canceled")
	saveFails(t, engine.Parallelize(sc, []struct{ Tags []any }{{}}).Save(dir), "row.Tags[i] has type interface {}")
	loop := &savedTree{}
	loop.Children = append(loop.Children, loop, loop)
	saveFails(t, engine.Parallelize(sc, []*savedTree{loop}).Save(dir), "refers to itself")
	equal(t, namesIn(t, parent), "")
}

func TestOverwrite(t *testing.T) {
	sc, parent := open(t), t.TempDir()
	dir := filepath.Join(parent, "out")
	equal(t, sc.Range(1, 4).Save(dir), nil)
	saveFails(t, sc.Range(0, 1).Save(dir), "engine.Overwrite")
	old := engine.Load[int](sc, dir)
	equal(t, engine.Map(old, func(i int) int { return 10 * i }).Save(dir, engine.Overwrite), nil)
	_ = fails(t, old, "saved again since Load")
	saveFails(t, engine.Map(sc.Range(0, 3), func(i int) int { return 1 / i }).Save(dir, engine.Overwrite), "divide")

	// The folder is looked at again when the job ends.
	notes := filepath.Join(dir, "notes.txt")
	saveFails(t, engine.Map(sc.Range(0, 1), func(int) bool { return os.WriteFile(notes, nil, 0o666) == nil }).Save(dir, engine.Overwrite), "notes.txt")
	for _, taken := range []string{dir, notes, parent} {
		equal(t, errors.Is(sc.Range(0, 1).SaveAsTextFile(taken, engine.Overwrite), fs.ErrExist), true)
	}
	equal(t, collect(t, engine.Load[int](sc, dir)), []int{10, 20, 30})
	equal(t, namesIn(t, parent), "out")
}
