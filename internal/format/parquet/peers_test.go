package parquet_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/value/batch"
)

// peerRow is a row of testdata/peers.py.
type peerRow struct {
	ID      int64          `parquet:"id"`
	Flag    *bool          `parquet:"flag"`
	I8      *int8          `parquet:"i8"`
	I32     *int32         `parquet:"i32"`
	I64     *int           `parquet:"i64"`
	U32     *uint32        `parquet:"u32"`
	U64     *uint64        `parquet:"u64"`
	F16     *float32       `parquet:"f16"`
	F32     *float32       `parquet:"f32"`
	F64     *float64       `parquet:"f64"`
	Text    *string        `parquet:"text"`
	Data    []byte         `parquet:"data"`
	Price   *string        `parquet:"price"`
	Exact   *string        `parquet:"exact"`
	UUID    *string        `parquet:"uuid"`
	Day     *time.Time     `parquet:"day,date"`
	Moment  *time.Time     `parquet:"moment"`
	Recent  *time.Time     `parquet:"recent"`
	Clock   *time.Duration `parquet:"clock"`
	Span    *time.Duration `parquet:"span"`
	Numbers []*int32       `parquet:"numbers"`
	Grid    [][]float64    `parquet:"grid"`
	Stops   []*struct {
		Name *string `parquet:"name"`
		Legs []int64 `parquet:"legs"`
	} `parquet:"stops"`
	Inner *struct {
		A    *int64        `parquet:"a"`
		Wait time.Duration `parquet:"wait"`
	} `parquet:"inner"`
	Counts map[string]*int64 `parquet:"counts"`
}

func peerRows(t *testing.T, dir string) (rows []peerRow) {
	succeed(t, json.Unmarshal(load(t, filepath.Join(dir, "rows.json")), &rows))
	return rows
}

func numbered(columns []string) []string {
	names := make([]string, len(columns))
	for i := range names {
		names[i] = "F" + strconv.Itoa(i)
	}
	return names
}

// readAs reads some fields of a run-time type.
func readAs(data []byte, row reflect.Type, wanted func(record.Field) bool) (batch.Batch, error) {
	all, from := batch.TypeOf(row).Buffer(), bytes.NewReader(data)
	file, err := parquet.Open(from, from.Size())
	if err != nil {
		return all.Batch, err
	}
	fields, err := file.Fields(row)
	target := parquet.Target{Row: all.Type, Fields: slices.DeleteFunc(fields, func(f record.Field) bool { return !wanted(f) })}
	for group := 0; group < file.Groups() && err == nil; group++ {
		var r *parquet.Reader
		r, err = file.NewReader(from, group, target)
		for more := true; more && err == nil; {
			var rows batch.Batch
			if rows, more, err = r.Next(func(fault error) error { return fault }); err == nil {
				all.Append(rows)
			}
		}
	}
	return all.Batch, err
}

func rowType(data []byte) (reflect.Type, error) {
	file, err := parquet.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return file.RowType(numbered)
}

func everyField(record.Field) bool { return true }

// checkFolder compares each column of each file with the rows that its writer was given.
func checkFolder(t *testing.T, dir string, files int) {
	want := peerRows(t, dir)
	paths, err := filepath.Glob(filepath.Join(dir, "*.parquet"))
	if succeed(t, err); len(paths) != files {
		t.Fatalf("%d files, want %d", len(paths), files)
	}
	for _, path := range paths {
		data := load(t, path)
		described, err := rowType(data)
		succeed(t, err)
		if _, err := readAs(data, described, everyField); err != nil {
			t.Errorf("%s as its own type: %v", path, err)
		}
		has := map[string]bool{}
		for f := range described.Fields() {
			has[strings.TrimSuffix(f.Tag.Get("parquet"), ",date")] = true
		}
		rows, err := readAs(data, reflect.TypeFor[peerRow](), func(f record.Field) bool { return has[f.Name] })
		if err != nil || rows.Len != len(want) || len(has) < 5 {
			t.Errorf("%s: %d rows of %d columns, %v", path, rows.Len, len(has), err)
			continue
		}
		for f := range rows.Type.Go.Fields() {
			for i := 0; i < len(want) && has[strings.ToLower(f.Name)]; i++ {
				got, want := rows.Value().Index(i).FieldByIndex(f.Index).Interface(), reflect.ValueOf(want[i]).FieldByIndex(f.Index).Interface()
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s, row %d, %s: %s, want %s", path, i, f.Name, show(got), show(want))
					break
				}
			}
		}
	}
}

func TestFilesOfOtherTools(t *testing.T) { checkFolder(t, "testdata", 13) }

func runPeers(t *testing.T, python string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), python, append([]string{"testdata/peers.py"}, args...)...)
	command.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func peerPython(t *testing.T, variable, packages string) string {
	python := os.Getenv(variable)
	if python == "" || testing.Short() {
		t.Skipf(`run "make test", or set %s to a Python with %s`, variable, packages)
	}
	return python
}

func readBackBy(t *testing.T, python string, rows []peerRow, tools ...string) {
	path := filepath.Join(t.TempDir(), "ours.parquet")
	succeed(t, os.WriteFile(path, inGroups(t, parquet.Layout{}, rows, len(rows)/2+7), 0o600))
	runPeers(t, python, append([]string{"check", path, strconv.Itoa(len(rows))}, tools...)...)
}

func TestWithPandasPolarsAndDuckDB(t *testing.T) {
	python, dir := peerPython(t, "SLUICE_TEST_TABLES", "pyarrow, pandas, polars and duckdb"), t.TempDir()
	runPeers(t, python, "write", dir, "2500", "pyarrow", "pandas", "polars", "duckdb")
	checkFolder(t, dir, 10)
	readBackBy(t, python, peerRows(t, dir), "pyarrow", "pandas", "polars", "duckdb")
}

func TestSparkReadsWhatIsWritten(t *testing.T) {
	readBackBy(t, peerPython(t, "SLUICE_TEST_PYSPARK", "pyspark and pyarrow"), peerRows(t, "testdata"), "spark")
}

func TestRowType(t *testing.T) {
	described, err := rowType(load(t, "testdata/pyarrow.parquet"))
	succeed(t, err)
	var got []string
	for f := range described.Fields() {
		got = append(got, f.Tag.Get("parquet")+" "+f.Type.String())
	}
	short := strings.NewReplacer("struct { Value ", "?", "; Present bool }", "", `"parquet:\"`, "", `\""`, "")
	equal(t, strings.Split(short.Replace(strings.Join(got, "\n")), "\n"), []string{
		"id int64", "flag ?bool", "i8 ?int8", "i32 ?int32", "i64 ?int64", "u32 ?uint32", "u64 ?uint64", "f16 ?float32", "f32 ?float32",
		"f64 ?float64", "text ?string", "data []uint8", "price ?float64", "exact ?string", "uuid ?string", "day,date ?time.Time",
		"moment ?time.Time", "recent ?time.Time", "clock ?time.Duration", "span ?time.Duration", "numbers []?int32", "grid [][]?float64",
		"stops []?struct { F0 ?string name; F1 []?int64 legs }", "inner ?struct { F0 ?int64 a; F1 ?time.Duration wait }",
		"counts map[string]?int64",
	})
}
