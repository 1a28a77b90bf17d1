package record_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/engine"
)

type sale struct {
	OrderID int
	city    string
	Price   float64 `csv:"eur" json:"eur" parquet:"eur"`
	Paid    bool
	Day     time.Time
	Stars   *int
	Notes   []string `csv:"-"`
}

var (
	four  = 4
	sales = []sale{
		{1, "Köln, \"Süd\"", 1234.5, true, time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC), &four, nil},
		{2, "two\nlines", 2, false, time.Date(2024, 1, 13, 0, 0, 0, 0, time.UTC), nil, nil},
	}
)

const (
	header = "order_id,city,eur,paid,day,stars\n"
	rows   = "1,\"Köln, \"\"Süd\"\"\",1234.5,true,2024-03-31,4\n2,\"two\nlines\",2,false,2024-01-13,\n"
	good   = "1,x,2,true,2024-03-31,4\n"
)

func open(tb testing.TB) *engine.Context {
	tb.Helper()
	sc, err := engine.NewContext()
	must(tb, err)
	tb.Cleanup(func() { must(tb, sc.Close()) })
	return sc
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func file(tb testing.TB, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "f")
	must(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func gives[T any](t *testing.T, name string, r engine.RDD[T], want []T) {
	t.Helper()
	if got, err := r.Collect(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, %v", name, got, err)
	}
}

func fails[T any](t *testing.T, r engine.RDD[T], want string) {
	t.Helper()
	if _, err := r.Count(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	must(t, err)
	must(t, w.Close())
	return packed.String()
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	sc := open(t)
	packer, err := zstd.NewWriter(nil)
	must(t, err)
	for name, text := range map[string]string{
		"plain":     header + rows,
		"no header": rows,
		"title":     "Sales for 2024,,,,,\nBy city\n,,,,,\n" + header + "\n" + rows + ",,,,,\n",
		"windows":   "\ufeff" + strings.ReplaceAll(header+rows, "\n", "\r\n"),
		"joined":    header + strings.Replace(rows, "\n2,", "\n\ufeff"+header+"2,", 1),
		"gzip":      gzipped(t, header+rows),
		"zstd":      string(packer.EncodeAll([]byte(header+rows), nil)),
		"german": "sep=;\nStars;Day;Extra;Paid;EUR;City;Order ID\n4;31.03.2024;x;YES;1.234,50;\"Köln, \"\"Süd\"\"\";1\n" +
			"NA;13.1.2024;y;no;2,000;\"two\nlines\";2\n",
		"tabs": "\tOrderId\tCity\tEur\tPaid\tDay\tStars\n0\t1.0\tKöln, \"Süd\"\t1,234.5\tTrue\t3/31/2024\t4.0\n" +
			"1\t2\t\"two\nlines\"\t2\t0\tJan 13, 2024\t\n",
	} {
		gives(t, name, engine.ReadCSV[sale](sc, file(t, text)), sales)
		gives(t, name+" in pieces", engine.ReadCSV[sale](sc, file(t, text), engine.Partitions(9)), sales)
	}
	renamed := file(t, "a,b,c,d,e,f\n"+rows)
	gives(t, "names", engine.ReadCSV[sale](sc, renamed, engine.Columns("a", "b", "c", "d", "e", "f")), sales)
	gives(t, "numbers", engine.ReadCSV[sale](sc, renamed, engine.ColumnNumbers(1, 2, 3, 4, 5, 6), engine.Header), sales)
	gives(t, "skipped", engine.ReadCSV[sale](sc, renamed, engine.SkipLines(1), engine.NoHeader), sales)
	gives(t, "stated", engine.ReadCSV[sale](sc, file(t, "1~x~1.234~t~01/02/2024~\n"), engine.Separator("~"), engine.DecimalComma,
		engine.DateLayout("2/1/2006")), []sale{{OrderID: 1, city: "x", Price: 1234, Paid: true, Day: time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC)}})
}

func TestCSVNamesTheFault(t *testing.T) {
	sc := open(t)
	for text, want := range map[string]string{
		header + rows + "3,x,cheap,true,2024-03-31,4": `f:5: column 3 (eur): "cheap" is not a number`,
		header + "1.5,x,2,true,2024-03-31,4":          `f:2: column 1 (OrderID): "1.5" is not an integer`,
		header + "1,x,,true,2024-03-31,4":             "f:2: column 3 (eur): the value is missing",
		header + "1,x,\"1,234\",true,2024-03-31,4":    `"1,234" is ambiguous`,
		header + "1,x,2,true,01/02/2024,4":            `"01/02/2024" is ambiguous: pass engine.DateLayout("2/1/2006") if the day`,
		header + "1,x,2,true,2024-02-30,4":            "is not a date",
		header + "1,K\xf6ln,2,true,2024-03-31,4":      "not UTF-8",
		header + "1,x,2,true,2024-03-31":              "f:2: column 6: want 6 fields",
		header + "1,x,y,2,true,2024-03-31,4":          "f:2: column 7: want 6 fields",
		header + "1,\"x,2\n" + good:                   "f:2: column 2: the quote is never closed",
		"order_id,city,usd,paid,day,stars\n" + rows:   `f:1: there is no column "eur"`,
		"CITY,City,order_id,eur,paid,day,stars\n":     "two columns",
		"a,b,c,d,e,f\n" + rows:                        "f:1: no header names",
		"1,x,bad,true,2024-03-31,4\n" + rows:          "f:1:",
	} {
		fails(t, engine.ReadCSV[sale](sc, file(t, text)), want)
	}
	fails(t, engine.ReadCSV[sale](sc, file(t, rows), engine.ColumnNumbers(1)), "a row has 6 fields")
}

func TestSkippedRowsCountOnce(t *testing.T) {
	var bad engine.BadRows
	sc := open(t)
	r := engine.ReadCSV[sale](sc, file(t, header+strings.Repeat(good+"oops\n", 5000)), engine.SkipBadRows(&bad), engine.Partitions(3))
	for range 2 {
		_, err := r.Take(1)
		must(t, err)
		if n, err := r.Count(); n != 5000 || err != nil || bad.Count() != 5000 {
			t.Errorf("%d rows, %v, %v", n, err, &bad)
		}
	}
	if faults := bad.Errors(); len(faults) != 10 || !strings.Contains(faults[1].Error(), "f:5: ") {
		t.Error(faults)
	}
	fails(t, engine.ReadCSV[sale](sc, file(t, header+"1,\"x\n"+good+rows), engine.SkipBadRows(&bad)), "f:2: column 2")
}

func TestAChangedFileIsReported(t *testing.T) {
	sc, path := open(t), file(t, header+strings.Repeat(good, 9000))
	cached := engine.ReadCSV[sale](sc, path).Repartition(2).Cache()
	kept := cached.Filter(func(sale) bool { return true })
	must(t, kept.Checkpoint())
	fails(t, engine.ReadCSV[sale](sc, path).Filter(func(sale) bool {
		return os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)) == nil
	}), "has changed")
	fails(t, cached, "has changed")
	if n, err := kept.Count(); n != 9000 || err != nil {
		t.Errorf("the checkpoint has %d rows, %v", n, err)
	}
}

func TestJSONLines(t *testing.T) {
	sc := open(t)
	const first = `{"order_id":1,"city":"Köln, \"Süd\"","eur":1234.5,"paid":true,"day":"2024-03-31","stars":4.0,"more":{}}`
	gives(t, "sales", engine.ReadJSONLines[sale](sc, file(t, "\ufeff"+first+"\r\n\r\n"+
		`{"DAY":"2024-01-13T00:00:00Z","OrderId":2,"City":"two\nlines","eur":2,"paid":false,"notes":null}`)), sales)
	for text, want := range map[string]string{
		first + "\n{\"a\" 1}":                     "f:2: column 6: invalid character",
		first + "x":                               "text after the JSON value",
		"{\n" + first[1:]:                         "each line must hold a whole JSON value",
		`{"order_id":"1"}`:                        `f:1: column "order_id": the string "1" cannot be read as int`,
		`{"order_id":1}`:                          `column "city": the value is missing`,
		`{"order_id":9223372036854775808}`:        "does not fit",
		first[:len(first)-1] + `,"notes":["",1]}`: "item 2: the number 1 cannot be read as string",
	} {
		fails(t, engine.ReadJSONLines[sale](sc, file(t, text)), want)
	}
}
