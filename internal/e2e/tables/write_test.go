package tables

import (
	"errors"
	"io/fs"
	"math"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
)

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func listing(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// write chooses the format by the name, of a file or a folder.
func write[T any](r engine.RDD[T], path string, options ...engine.SaveOption) error {
	switch name := filepath.Base(path); {
	case strings.Contains(name, "parquet"):
		return r.WriteParquet(path, options...)
	case strings.Contains(name, "json"):
		return r.WriteJSONLines(path, options...)
	case len(options) > 0:
		return r.WriteCSV(path, options[0])
	}
	return r.WriteCSV(path)
}

func readSales(sc *engine.Context, path string) engine.RDD[sale] {
	switch name := filepath.Base(path); {
	case strings.Contains(name, "parquet"):
		return engine.ReadParquet[sale](sc, path)
	case strings.Contains(name, "json"):
		return engine.ReadJSONLines[sale](sc, path)
	}
	return engine.ReadCSV[sale](sc, path)
}

func plain(sales []sale) []sale {
	for i, s := range sales {
		if sales[i].Day = s.Day.UTC(); !s.Price.Present {
			sales[i].Price.Value = 0
		}
	}
	return sales
}

var outputs = strings.Fields("t.csv t.csv.gz t.csv.zst csv t.jsonl t.jsonl.gz t.jsonl.zst jsonl t.parquet t.parquet.gz t.parquet.zst parquet")

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	onBoth(t, func(t *testing.T, sc *engine.Context) {
		dir, local := t.TempDir(), embedded(t)
		r := engine.Parallelize(sc, randomSales(500), engine.Partitions(2))
		for _, name := range append([]string{"T.TSV"}, outputs...) {
			must(t, write(r, filepath.Join(dir, name)))
			same(t, name, plain(collect(t, readSales(local, filepath.Join(dir, name)))), plain(randomSales(500)))
		}
		same(t, "the parts", listing(t, filepath.Join(dir, "csv")), []string{"_SUCCESS", "part-00000.csv", "part-00001.csv"})
		same(t, "entries", len(listing(t, dir)), len(outputs)+1)

		fine := []sale{{Day: time.Unix(1, 1).UTC()}}
		must(t, write(engine.Parallelize(sc, fine), filepath.Join(dir, "t.parquet"), engine.Overwrite))
		same(t, "nanoseconds", collect(t, readSales(local, filepath.Join(dir, "t.parquet"))), fine)
	})
}

func TestWritesAreWholeAndReplaceOnlyWhenTold(t *testing.T) {
	sc := embedded(t)
	good, none := engine.Parallelize(sc, randomSales(20), engine.Partitions(4)), engine.Parallelize(sc, []sale{})
	failing := good.Filter(func(s sale) bool { return 1/(19-s.ID) >= 0 })
	for _, name := range outputs {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		refused(t, write(failing, path), "divide by zero")
		same(t, "after a failure", listing(t, dir), []string(nil))
		must(t, write(good, path))
		if err := write(none, path); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: got %v", name, err)
		}
		refused(t, write(failing, path, engine.Overwrite), "divide by zero")
		must(t, write(readSales(sc, path).Filter(func(s sale) bool { return s.ID < 2 }), path, engine.Overwrite))
		same(t, name+" over itself", ids(collect(t, readSales(sc, path))), []int{0, 1})
		must(t, write(none, path, engine.Overwrite))
		same(t, name+" with no rows", len(collect(t, readSales(sc, path))), 0)
		same(t, "the folder", listing(t, dir), []string{name})
	}
}

func spelled[T any](t *testing.T, name string, rows ...T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := write(engine.Parallelize(embedded(t), rows), path); err != nil {
		return err.Error()
	}
	return textOf(t, path)
}

func TestJoinsFlatten(t *testing.T) {
	left := sale{1, "a", time.Date(2024, 3, 1, 9, 30, 0, 0, time.FixedZone("", 3600)), engine.Optional[float64]{Value: 4, Present: true}}
	rows := []engine.Joined[engine.Optional[sale], engine.Optional[sale]]{{Left: engine.Optional[sale]{Value: left, Present: true}}}
	same(t, "CSV", spelled(t, "t.csv", rows...), `order id,store,day,"price, net",order id_right,store_right,day_right,"price, net_right"
1,a,2024-03-01T09:30:00+01:00,4.0,,,,
`)
	same(t, "a pair", spelled(t, "t.jsonl", engine.Pair[time.Time, []float64]{Key: left.Day, Value: []float64{1e300, math.NaN(), math.Inf(-1)}}),
		`{"Key":"2024-03-01T09:30:00+01:00","Value":[1e+300,"NaN","-Infinity"]}`+"\n")
}

type nested struct {
	Day    time.Time `json:"day,date"` //nolint:staticcheck // The option is Sluice's.
	Secret string    `csv:"-" json:"-" parquet:"-"`
	Home   *struct{ City string }
	Counts map[int]bool
	Big    *big.Int
	Other  any `parquet:"-"`
}

func TestNestedValues(t *testing.T) {
	day := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	rows := []nested{{day, "hush", &struct{ City string }{"Oslo"}, map[int]bool{2: true, 1: false}, big.NewInt(7), []byte("hi")}, {Day: day}}
	same(t, "CSV", spelled(t, "t.csv", rows...), `day,Home.City,Counts,Big,Other
2024-03-01,Oslo,"{""1"":false,""2"":true}",7,aGk=
2024-03-01,,,,
`)
	same(t, "JSON", spelled(t, "t.jsonl", rows...), `{"day":"2024-03-01","Home":{"City":"Oslo"},"Counts":{"1":false,"2":true},"Big":"7","Other":"aGk="}
{"day":"2024-03-01","Home":null,"Counts":null,"Big":null,"Other":null}
`)
	if file := spelled(t, "t.parquet", rows...); !strings.HasPrefix(file, "PAR1") || strings.Contains(file, "hush") {
		t.Errorf("got %q", file)
	}
	loop := []any{nil}
	loop[0] = loop
	for want, row := range map[string]nested{
		"not a date at midnight": {Day: day.Add(1)}, "holds itself": {Other: loop}, "func() cannot be written": {Other: func() {}}, "not UTF-8": {Other: "\xff"},
	} {
		refused(t, errors.New(spelled(t, "t.csv", row)), want)
	}
}

func TestFormulasStayText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+cmd|x": `"'+cmd|x"`, "\t=1": "\"'\t=1\"", " =1": "' =1",
		"-1.5": "-1.5", "-": "-", "a=b": "a=b", "a;=1": `"a;=1"`, "": `""`, "NA": `"NA"`,
	} {
		same(t, text, strings.Split(spelled(t, "t.csv", sale{ID: -1, Store: text}), "\n")[1], "-1,"+want+",0001-01-01T00:00:00Z,")
	}
	path := filepath.Join(t.TempDir(), "t.csv")
	must(t, engine.Parallelize(embedded(t), []sale{{Store: "=1+1"}}).WriteCSV(path, engine.KeepFormulas))
	same(t, "unchanged", collect(t, readSales(embedded(t), path))[0].Store, "=1+1")
}

// peerRow is a row of testdata/peers.py.
type peerRow struct {
	ID     int64                      `csv:"id"`
	Text   engine.Optional[string]    `csv:"some text"`
	Amount *float64                   `csv:"amount"`
	Flag   engine.Optional[bool]      `csv:"flag"`
	Day    engine.Optional[time.Time] `csv:"day,date"`
	At     time.Time                  `csv:"at"`
}

// variedIntegers are those of testdata/peers.py. Their pages are of every encoding.
func variedIntegers() []peerRow {
	rows := make([]peerRow, 150_001)
	for i := range int64(len(rows)) {
		rows[i].ID = []int64{i % 7, -3 * i, i * i % 1_000_003, i * i % 1_000_003 << 40, math.MaxInt64 - i}[i/35_000]
	}
	return rows
}

func TestIntegersAreReadBack(t *testing.T) {
	sc, path, want := embedded(t), filepath.Join(t.TempDir(), "t.parquet"), variedIntegers()
	must(t, engine.Parallelize(sc, want, engine.Partitions(1)).WriteParquet(path))
	if !slices.EqualFunc(collect(t, engine.ReadParquet[peerRow](sc, path)), want, func(a, b peerRow) bool { return a.ID == b.ID }) {
		t.Error("they differ")
	}
}

func BenchmarkCSVToParquet(b *testing.B) {
	sc, err := engine.NewContext()
	must(b, err)
	defer func() { must(b, sc.Close()) }()
	from, to := filepath.Join(b.TempDir(), "t.csv"), filepath.Join(b.TempDir(), "t.parquet")
	must(b, engine.Parallelize(sc, randomSales(1_000_000)).WriteCSV(from))
	for b.Loop() {
		must(b, readSales(sc, from).WriteParquet(to, engine.Overwrite))
	}
}

func readBackBy(t *testing.T, variable string, tools ...string) {
	python := os.Getenv(variable)
	if python == "" || testing.Short() {
		t.Skipf(`run "make test", or set %s to a Python with %s`, variable, strings.Join(tools, ", "))
	}
	texts := []string{"plain", `a "quoted", b`, "two\nlines", " spaced ", "é😀", `back\slash`, "01234"}
	amounts := []float64{0.1, -2.5e-7, 1e21, 4, 1.0 / 3, math.MaxFloat64, -123456.789}
	rows := make([]peerRow, len(texts)+1)
	for i := range rows {
		rows[i] = peerRow{ID: math.MaxInt64 - 9 + int64(i), At: time.Date(2024, 3, 31, i, 0, 0, 123456000, time.FixedZone("", 7200))}
		if r := &rows[i]; i < len(texts) {
			r.Text.Value, r.Amount, r.Flag.Value, r.Day.Value = texts[i], &amounts[i], i%2 == 0, time.Date(1969, 12, 28+i, 0, 0, 0, 0, time.UTC)
			r.Text.Present, r.Flag.Present, r.Day.Present = true, true, true
		}
	}
	dir, r := t.TempDir(), engine.Parallelize(embedded(t), rows, engine.Partitions(3))
	for _, name := range outputs {
		must(t, write(r, filepath.Join(dir, name)))
	}
	must(t, engine.Parallelize(embedded(t), variedIntegers(), engine.Partitions(1)).WriteParquet(filepath.Join(dir, "integers.parquet")))
	command := exec.CommandContext(t.Context(), python, append([]string{"testdata/peers.py", dir}, tools...)...)
	command.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestPandasPolarsAndDuckDBReadTheSameValues(t *testing.T) {
	readBackBy(t, "SLUICE_TEST_TABLES", "pandas", "polars", "duckdb")
}

func TestSparkReadsTheSameValues(t *testing.T) { readBackBy(t, "SLUICE_TEST_PYSPARK", "spark") }
