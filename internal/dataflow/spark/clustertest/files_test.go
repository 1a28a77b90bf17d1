package clustertest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
	"github.com/sluice/sluice/internal/format/parquet"
)

// fileFolder is a temporary folder with a plain name and a URL, which a cluster reads through Hadoop.
type fileFolder struct {
	t          *testing.T
	plain, url string
}

func newFileFolder(t *testing.T) fileFolder {
	dir := filepath.Join(t.TempDir(), "a b%20c")
	return fileFolder{t, dir, "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
}

func (f fileFolder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fileFolder) write(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.plain, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(text), 0o600))
}

func (f fileFolder) holds(folder, want string) {
	f.t.Helper()
	entries, err := os.ReadDir(filepath.Join(f.plain, folder))
	f.must(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != want {
		f.t.Errorf("the folder holds %s, want %s", got, want)
	}
}

func (f fileFolder) refused(err error, want string) {
	f.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.t.Errorf("got %v, want %q", err, want)
	}
}

func (f fileFolder) embedded() *engine.Context {
	sc, err := engine.NewContext(engine.Master("local[2]"))
	f.must(err)
	f.t.Cleanup(func() { _ = sc.Close() })
	return sc
}

func readsAlike[T any](f fileFolder, got, want engine.RDD[T], rows int) {
	f.t.Helper()
	a, err := got.Collect()
	f.must(err)
	b, err := want.Collect()
	f.must(err)
	if !reflect.DeepEqual(a, b) || len(a) != rows {
		f.t.Errorf("got %d rows, want %d: %.200s", len(a), rows, fmt.Sprint(a))
	}
}

type fileSale struct {
	ID   int64  `parquet:"id"`
	Note string `parquet:"note"`
}

func TestFilesAreRead(t *testing.T) {
	sc, f := sparktest.Context(t), newFileFolder(t)
	local := f.embedded()
	f.write("in/a.csv", "id,note\n"+strings.Repeat("1,\"two\n3,lines\"\n", 20_000)+"x,bad\n")
	f.write("in/b:c.csv", "note;id\nlast;7\nbad;y\n")
	f.write("in/_SUCCESS", "")
	f.write("in.json", `{"id": 1, "note": "a"}`+"\n"+`{"id": 2, "note": "b"}`)
	var table bytes.Buffer
	f.must(parquet.Write(&table, engine.Parallelize(local, []fileSale{{1, "a"}, {2, "b"}, {3, "c"}}).Rows()))
	f.write("in.parquet", table.String())

	var ignored engine.BadRows
	sales := engine.ReadCSV[fileSale](local, f.plain+"/in", engine.SkipBadRows(&ignored))
	for _, path := range []string{filepath.Join(f.plain, "in"), f.url + "/i?/*.csv"} {
		var bad engine.BadRows
		readsAlike(f, engine.ReadCSV[fileSale](sc, path, engine.Partitions(3), engine.SkipBadRows(&bad)), sales, 20_001)
		if bad.Count() != 2 || !strings.Contains(bad.String(), "a.csv:40002: column 1") {
			t.Errorf("%s: %v", path, &bad)
		}
	}
	readsAlike(f, sc.TextFile(f.url+"/in", engine.Partitions(2)), local.TextFile(f.plain+"/in"), 40_005)
	readsAlike(f, engine.ReadJSONLines[fileSale](sc, f.url+"/in.json"), engine.ReadJSONLines[fileSale](local, f.plain+"/in.json"), 2)
	readsAlike(f, engine.ReadParquet[fileSale](sc, f.url+"/in.parquet"), engine.ReadParquet[fileSale](local, f.plain+"/in.parquet"), 3)

	if _, err := sc.TextFile(f.url + "/absent").Count(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	_, err := sc.TextFile("unheard-of:///x").Count()
	f.refused(err, `No FileSystem for scheme "unheard-of"`)
	lines := sc.TextFile(f.url + "/in.json")
	f.write("in.json", "{}")
	_, err = lines.Count()
	f.refused(err, "has changed")
	lines = sc.TextFile(f.plain + "/in.json")
	f.must(os.Remove(f.plain + "/in.json"))
	_, err = lines.Count()
	f.refused(err, "the driver and every executor")
}

func refuseBadLine(line engine.Line) (int, error) {
	if line.Text == "bad" {
		return 0, line.Errorf("it is bad")
	}
	return 0, nil
}

func TestFileLineIsLocatedOnAnyExecutor(t *testing.T) {
	sc, f := sparktest.Context(t), newFileFolder(t)
	f.write("lines.txt", strings.Repeat("good\n", 99)+"bad\n")
	t.Chdir(f.plain)
	lines := sc.TextLines("lines.txt", engine.Partitions(2))
	t.Chdir(t.TempDir())
	_, err := engine.TryMap(lines.Repartition(2), refuseBadLine).Count()
	f.refused(err, " lines.txt:100: it is bad")
}

func TestFilesAreSaved(t *testing.T) {
	sc, f := sparktest.Context(t), newFileFolder(t)
	local, rows := f.embedded(), []fileSale{{1, "a"}, {2, strings.Repeat("long", 1<<19)}, {3, "c"}}
	sales := engine.Parallelize(sc, rows, engine.Partitions(2))
	for _, path := range []string{filepath.Join(f.plain, "out"), f.url + "/out"} {
		f.must(sc.Range(0, 5, engine.Partitions(2)).SaveAsTextFile(path, engine.Overwrite))
		f.holds("out", "_SUCCESS part-00000 part-00001")
		readsAlike(f, local.TextFile(f.plain+"/out"), engine.Parallelize(local, strings.Fields("0 1 2 3 4")), 5)
		if err := sales.Save(path); !errors.Is(err, fs.ErrExist) {
			t.Errorf("got %v", err)
		}
		f.write("out/._MANIFEST.json.crc", "as Hadoop's tools leave it")
		f.must(sales.Save(path, engine.Overwrite))
		readsAlike(f, engine.Load[fileSale](sc, path), engine.Parallelize(local, rows), 3)
	}
	f.refused(engine.Parallelize(sc, []string{"a", "b\n"}).SaveAsTextFile(f.url+"/new/out"), "line break")
	f.holds(".", "out")
	f.write("out/notes.txt", "mine")
	f.refused(sales.Save(f.url+"/out", engine.Overwrite), "notes.txt is no part")
}

// crashOnce ends the worker that first gets far into a partition, and leaves a file of its name to say so.
type crashOnce string

func (marker crashOnce) pass(n int) int {
	if n == 49_999 {
		if file, err := os.OpenFile(string(marker), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_ = file.Close()
			os.Exit(3)
		}
	}
	return n
}

func TestFileSaveSurvivesARetry(t *testing.T) {
	sc, f := sparktest.Context(t), newFileFolder(t)
	numbers := engine.Map(sc.Range(0, 100_000, engine.Partitions(2)), crashOnce(filepath.Join(f.plain, "crashed")).pass)
	f.must(numbers.Save(f.url + "/out"))
	f.holds(".", "crashed out")
	local := f.embedded()
	readsAlike(f, engine.Load[int](local, f.plain+"/out"), local.Range(0, 100_000), 100_000)
}
