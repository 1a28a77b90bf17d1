package record_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/text"
)

// folder writes files from pairs of a name and a text.
func folder(t *testing.T, namesAndTexts ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(dir, namesAndTexts[i])
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o600))
	}
	return dir
}

// prints compares the rows as fmt prints them, however the input is cut.
func prints[T any](t *testing.T, read func(*engine.Context, string, ...engine.Option) engine.RDD[T], path, want string, options ...engine.Option) {
	t.Helper()
	sc := open(t)
	for _, n := range []int{1, 7} {
		rows, err := read(sc, path, append(options, engine.Partitions(n))...).Collect()
		if got := fmt.Sprint(rows); err == nil && got != want || err != nil && (want[0] == '[' || !strings.Contains(err.Error(), want)) {
			t.Errorf("in %d: got %.300s, %v\nwant %.300s", n, got, err, want)
		}
	}
}

type item struct {
	ID   int
	Name string
	N    int
}

func TestQuotingIsFoundFromTheFile(t *testing.T) {
	const tabs = "id\tname\tn\n"
	for text, want := range map[string]string{
		`1,"12\"",3` + "\n" + `2,"a,\\",4`:                                                 `[{1 12" 3} {2 a,\ 4}]`,
		`1,"C:\dir\",3` + "\n" + `2,"a\\b",4`:                                              `[{1 C:\dir\ 3} {2 a\\b 4}]`,
		`1,"a\\b",3` + "\n" + `2,"""x""",4`:                                                `[{1 a\\b 3} {2 "x" 4}]`,
		`1,"a,\\b",3` + "\n" + `2,"say \"x\", ok",4`:                                       `[{1 a,\b 3} {2 say "x", ok 4}]`,
		tabs + "1\t\"Til\t1\n2\tb\t2\n3\t12\"\t3\n":                                        `[{1 "Til 1} {2 b 2} {3 12" 3}]`,
		tabs + "1\t\"Up\"\t1\n2\t\"Weird Al\" Live\t2\n":                                   `[{1 "Up" 1} {2 "Weird Al" Live 2}]`,
		tabs + "1\t\"Up\"\t1\n2\t\"a\tb\"\t2\n":                                            "[{1 Up 1} {2 a\tb 2}]",
		tabs + "1\t\"Til\t1\n2\tb\t2\n":                                                    `[{1 "Til 1} {2 b 2}]`,
		tabs + "1\t\"Til\t1\n3\t12\"\t3\n":                                                 "f:2: a quote joins lines",
		"id,name,n\n1,\"Til,1\n":                                                           "engine.NoQuotes",
		tabs + strings.Repeat("1\t\"a\"\t1\n", 200) + "1\t\"Til\t1\n2\tb\t2\n3\t12\"\t3\n": "f:202: a quote joins lines",
	} {
		prints(t, engine.ReadCSV[item], file(t, text), want)
	}
	const doubtful = `1,"a,\\b",3`
	prints(t, engine.ReadCSV[item], folder(t, "part-0", doubtful), "engine.BackslashQuotes")
	prints(t, engine.ReadCSV[item], folder(t, "part-0", doubtful), `[{1 a,\b 3}]`, engine.BackslashQuotes)
	prints(t, engine.ReadCSV[item], folder(t, "part-0", doubtful), `[{1 a,\\b 3}]`, engine.DoubledQuotes)
	prints(t, engine.ReadCSV[item], folder(t, "part-0", doubtful, "part-1", `2,"\"x",4`), `[{1 a,\b 3} {2 "x 4}]`)
	prints(t, engine.ReadCSV[item], file(t, "1,\"Til,1\n2,12\",2"), `[{1 "Til 1} {2 12" 2}]`, engine.NoQuotes)
	prints(t, als.ReadRatings, file(t, "1\t2\t3\t\"Til\n4\t5\t1\tb\n6\t7\t2\t12\"\n"), "[{1 2 3} {4 5 1} {6 7 2}]")
	prints(t, als.ReadRatings, file(t, `1,2,3,"12\""`+"\n"+`4,5,1,"12\""`), "[{1 2 3} {4 5 1}]")
}

func TestEitherEscapeGivesWhatWasWritten(t *testing.T) {
	random, sc := rand.New(rand.NewPCG(4, 5)), open(t)
	parts := []string{"a", `"`, `\`, ",", "\n", `\\`, "7"}
	for round := range 120 {
		escape := strings.NewReplacer(`"`, `""`)
		if round%2 == 1 {
			escape = strings.NewReplacer(`"`, `\"`, `\`, `\\`)
		}
		text, want := "id,name,n\n", []item(nil)
		for i := range 8 {
			name := ""
			for range random.IntN(5) {
				name += parts[random.IntN(len(parts))]
			}
			if i == 7 {
				name = `a"b` // Only the last row is sure to show the escape.
			}
			text, want = text+fmt.Sprintf("%d,\"%s\",1\n", i, escape.Replace(name)), append(want, item{i, name, 1})
		}
		gives(t, text, engine.ReadCSV[item](sc, file(t, text), engine.Partitions(1+round%5)), want)
	}
}

func TestNoRowIsTakenForATitleOrForEmpty(t *testing.T) {
	type named struct {
		Name string
		N    int
	}
	for _, bad := range []string{"ann,\n", "ann lee,\n", "ann\n", "ann,NA\n", ",x\n"} {
		prints(t, engine.ReadCSV[named], file(t, bad+"dan,4\n"), "f:1:")
	}
	var bad engine.BadRows
	if prints(t, engine.ReadCSV[named], file(t, "ann,\nbob,\ndan,4\n"), "[{dan 4}]", engine.SkipBadRows(&bad)); bad.Count() != 4 {
		t.Errorf("two readers skipped %v", &bad)
	}
	prints(t, engine.ReadCSV[item], file(t, "NA,,\n1,a,2\n"), "f:1:")
	prints(t, engine.ReadCSV[item], file(t, "Items in 2024,,\n,,\n1,a,2\n"), "[{1 a 2}]")
	prints(t, als.ReadRatings, file(t, "NA,NA,NA\n1,2,3\n"), "f:1:")
	for _, bad := range []string{"null,5\n", "NA NA\n", "ann 5\n", "Ann,5\n"} {
		prints(t, graph.ReadEdges, file(t, bad+"1,2\n"), "f:1:")
	}
	type optional = engine.Optional[int]
	prints(t, engine.ReadCSV[struct{ A optional }], file(t, "a\n\"\"\n\n1\n"), "[{{0 false}} {{0 false}} {{1 true}}]")
	prints(t, engine.ReadCSV[struct{ A optional }], file(t, "a,b\n\n1,2\n"), "[{{1 true}}]")
	prints(t, engine.ReadCSV[struct{ A string }], file(t, "a\n\nx\n\n"), "[{x}]")
	prints(t, engine.ReadCSV[struct{ A int }], file(t, "a\n\"\"\n1\n"), "f:2: column 1 (A): the value is missing")
	prints(t, engine.ReadCSV[struct{ A, B string }], file(t, "a,b\n\"\",\"\"\n,\n"), "[{ }]")
	prints(t, engine.ReadCSV[struct{ A, B optional }], file(t, ",\n1,2\n"), "[{{0 false} {0 false}} {{1 true} {2 true}}]")
}

func TestDatesAreSettledByTheWholeInput(t *testing.T) {
	type day struct{ Day time.Time }
	months := func(sc *engine.Context, path string, options ...engine.Option) engine.RDD[string] {
		read := engine.ReadCSV[day]
		if strings.HasSuffix(path, ".json") {
			read = engine.ReadJSONLines[day]
		}
		return engine.Map(read(sc, path, options...), func(d day) string { return d.Day.UTC().Format("Jan") })
	}
	long := strings.Repeat("01/02/2024\n", 9000)
	prints(t, months, file(t, long+"25/02/2024"), "["+strings.Repeat("Feb ", 9000)+"Feb]")
	prints(t, months, file(t, "01/25/2024\n"+long), "["+strings.Repeat("Jan ", 9000)+"Jan]")
	prints(t, months, file(t, "01/25/2024\n"+long+"25/01/2024"), "other rows have both orders")
	prints(t, months, folder(t, "a", "01/02/2024", "b", "day\n25-02-2024 10:00"), "[Feb Feb]")
	prints(t, months, folder(t, "uk", "01/02/2024\n25/03/2024", "us", "01/02/2024\n03/25/2024"), "[Feb Mar Jan Mar]")
	prints(t, months, folder(t, "a", "01/02/2024", "uk", "25/03/2024", "us", "03/25/2024"), "engine.DateLayout")
	prints(t, months, folder(t, "a.json", `{"day":"01/02/2024"}`+"\n"+`{"day":"13/02/2024"}`)+"/a.json", "[Feb Feb]")
	for _, clock := range []string{" 01:00:00+0530", "T01:00+0530", " 01:00:00.5 +0530", "T01:00:00+05", " 01:00+05:30"} {
		prints(t, months, file(t, "2024-03-01"+clock), "[Feb]")
	}
}

func TestNumbersThatOtherToolsWrite(t *testing.T) {
	for number, want := range map[string]string{
		"1e+05": "[{100000}]", "-1.5e3": "[{-1500}]", "1.2345678E7": "[{12345678}]", "1200e-2": "[{12}]", "1e-1": "not an integer",
		"1.25e1": "not an integer", "1e19": "does not fit", "1.23457E+11": "lost its last digits", "1.2345678901234568e+18": "lost its last digits",
	} {
		prints(t, engine.ReadCSV[struct{ N int64 }], file(t, "n\n"+number), want)
		prints(t, engine.ReadJSONLines[struct{ N int64 }], file(t, `{"n":`+number+"}"), want)
	}
	prints(t, engine.ReadCSV[struct{ X, Y float64 }], file(t, strings.Repeat("1.234\t2\n", 200)+"1.234,5\t2\n"), "f:201: column 1")
}

func TestJSONAsOtherToolsWriteIt(t *testing.T) {
	type row struct {
		X []float64
		S engine.Optional[string]
	}
	prints(t, engine.ReadJSONLines[row], file(t, `{"x":[NaN,-Infinity,"Infinity"],"s":"NaN \" NaN"}`+"\n"+`{"s":NaN}`),
		`[{[NaN -Inf +Inf] {NaN " NaN true}} {[] { false}}]`)
	const one, two = `{"_id":9,"id":1,"name":"],\"","n":2}`, `{"Id":3,"name":"b","n":4,"n %":5}`
	for text, want := range map[string]string{
		"[" + one + "," + two + "]":                           `[{1 ]," 2} {3 b 4}]`,
		"\ufeff\n[\n " + one + ",\r\n " + two + "\n]\n":       `[{1 ]," 2} {3 b 4}]`,
		gzipped(t, "["+strings.Repeat(two+",", 9000)+two+"]"): "[" + strings.Repeat("{3 b 4} ", 9000) + "{3 b 4}]",
		"[ ]":                      "[]",
		"[\n" + one + ",\n  {}\n]": "f:3: ",
		"[" + one + "," + two:      "never closed",
		"[" + one + "] x":          "text after the JSON array",
	} {
		prints(t, engine.ReadJSONLines[item], file(t, text), want)
	}
	prints(t, engine.ReadJSONLines[[]int], file(t, "[1,2]\n[3]"), "[[1 2] [3]]")
}

func TestFoldersAreColumns(t *testing.T) {
	type row struct {
		Year engine.Optional[int]
		ID   int
		City string
	}
	const first, second = "year=2024/city=a%2Fb c/part-0", "year=__HIVE_DEFAULT_PARTITION__/city=x/part-0"
	const want = "[{{2024 true} 1 a/b c} {{0 false} 2 x}]"
	prints(t, engine.ReadCSV[row], folder(t, first, "id\n1", second, "2", "_SUCCESS", "", "_temporary/0/x", "x"), want)
	prints(t, engine.ReadCSV[row], folder(t, first, "1", second, "2")+"/**/part-*", want, engine.NoHeader)
	prints(t, engine.ReadJSONLines[row], folder(t, first, `{"id":1}`, second, `{"id":2}`), want)
	prints(t, engine.ReadCSV[row], folder(t, "id=x/city=y/f", "year,id\n1,2"), "[{{1 true} 2 y}]")
	prints(t, engine.ReadCSV[row], folder(t, "year=x/f", "id,city\n1,a"), `the folder for Year: "x" is not an integer`)
	prints(t, als.ReadRatings, folder(t, "day=1/f", "1,2,3", "day=2/f", "4,5,1"), "[{1 2 3} {4 5 1}]")
}

func TestPackedFilesAreReadOrNamed(t *testing.T) {
	pack := func(writer func(io.Writer) io.WriteCloser) string {
		var packed bytes.Buffer
		w := writer(&packed)
		_, err := w.Write([]byte("1,a,2\n"))
		must(t, err)
		must(t, w.Close())
		return packed.String()
	}
	packer, err := zstd.NewWriter(nil)
	must(t, err)
	pzstd := "\x50\x2a\x4d\x18\x04\x00\x00\x00size" + string(packer.EncodeAll([]byte("1,a,2\n"), nil))
	frames := func(w io.Writer) io.WriteCloser { return s2.NewWriter(w, s2.WriterSnappyCompat()) }
	lz := pack(func(w io.Writer) io.WriteCloser { return lz4.NewWriter(w) })
	for _, part := range []string{pzstd, gzipped(t, "1,a,2\n"), pack(frames), lz} {
		prints(t, engine.ReadCSV[item], file(t, part+part), "[{1 a 2} {1 a 2}]")
	}
	for _, text := range []string{pack(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }), "\xff\xfe1\x00,\x00a\x00,\x002\x00", gzipped(t, lz)} {
		prints(t, engine.ReadCSV[item], file(t, text), "[{1 a 2}]")
	}
	sc := open(t)
	for name, text := range map[string]string{
		"a.snappy: the file is compressed with Hadoop's snappy": "\x00\x00\x00\x02\x00\x00\x00\x04\x02\x04a\n",
		"a.xz: the file is compressed with xz":                  "\xfd7zXZ\x00\x00",
		"a.xlsx: the file is a zip archive":                     "PK\x03\x04",
		"a.tgz: the file holds binary data":                     gzipped(t, "a.csv"+strings.Repeat("\x00", 600)),
		"a.bin: the file holds binary data":                     "\x89PNG\r\n\x1a\n\x00",
	} {
		fails(t, sc.TextFile(folder(t, name[:strings.Index(name, ":")], text)), name)
	}
	latin := sc.TextFile(folder(t, "a", "tea\n", "b", "tea\ncaf\xe9\n"))
	gives(t, "bytes", latin, []string{"tea", "tea", "caf\xe9"})
	if _, _, err := text.Vectorize(latin.Repartition(2)); err == nil || !strings.Contains(err.Error(), "b:2: the text is not UTF-8") {
		t.Error(err)
	}
}

func TestSmallFilesArePacked(t *testing.T) {
	var files []string
	var want []item
	for i := range 200 {
		files, want = append(files, fmt.Sprintf("%03d", i), fmt.Sprintf("id,name,n\n%d,a,1\n", i)), append(want, item{i, "a", 1})
	}
	r := engine.ReadCSV[item](open(t), folder(t, files...))
	if gives(t, "packed", r, want); r.NumPartitions() > 20 {
		t.Errorf("%d partitions", r.NumPartitions())
	}
}

func TestTooManyFieldsAreRefused(t *testing.T) {
	for _, above := range []string{"", "id,name,n\n"} {
		fails(t, engine.ReadCSV[item](open(t), file(t, above+strings.Repeat(",", 1<<20))), "at most 1048576 fields")
	}
}

func TestOverwriteAfterALook(t *testing.T) {
	r, dir := open(t).Range(0, 3), folder(t, ".DS_Store", "", ".ipynb_checkpoints/part-00000-checkpoint", "0\n", "Thumbs.db", "")
	must(t, r.SaveAsTextFile(dir))
	notes := filepath.Join(dir, ".ipynb_checkpoints", "notes-checkpoint.ipynb")
	must(t, os.Mkdir(filepath.Dir(notes), 0o700))
	must(t, os.WriteFile(notes, nil, 0o600))
	if err := r.Save(dir, engine.Overwrite); err == nil || !strings.Contains(err.Error(), "notes-checkpoint.ipynb is no part") {
		t.Error(err)
	}
	must(t, os.Rename(notes, filepath.Join(filepath.Dir(notes), "_MANIFEST-checkpoint.json")))
	must(t, r.Save(dir, engine.Overwrite))
}
