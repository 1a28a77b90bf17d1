package schema

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, path, text string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

var (
	spaces = regexp.MustCompile(`\s+`)
	brief  = strings.NewReplacer("type R struct { ", "", "engine.Optional", "", "engine.", "", "`", "", "time.", "", " }", "")
)

// infer returns the declaration and the options in brief, and then what the reader and WriteCSV make of the files.
func infer(t *testing.T, path, said string) (declared, rows string) {
	t.Helper()
	options, err := ParseOptions(said)
	must(t, err)
	table, err := Infer(t.Context(), path, options)
	if err != nil {
		return err.Error(), ""
	}
	declaration, err := table.Declaration("R")
	must(t, err)
	all := strings.Join(table.Options, " ")
	said = strings.TrimSpace(strings.TrimSuffix(all, "Lossless"))
	declared = strings.TrimSpace(brief.Replace(spaces.ReplaceAllString(declaration, " ")) + " " + said)

	sc, err := engine.NewContext()
	must(t, err)
	defer func() { must(t, sc.Close()) }()
	given := parsed(t, said)
	if all != said {
		given = append(given, op.Lossless)
	}
	read := map[string]func(*scheduler.Runtime, string, reflect.Type, []op.Option) *lineage.Node{
		"ReadCSV": op.ReadCSV, "ReadJSONLines": op.ReadJSONLines, "ReadParquet": op.ReadParquet,
	}[table.reader]
	out := filepath.Join(t.TempDir(), "out.csv")
	if err := op.WriteCSV(read((*scheduler.Runtime)(sc), path, record.StructOf(table.Fields), given), out, nil); err != nil {
		return declared, err.Error()
	}
	text, err := os.ReadFile(out)
	must(t, err)
	return declared, string(text)
}

// parsed also takes ColumnNumbers, which only inference gives.
func parsed(t *testing.T, text string) []op.Option {
	text, numbers, positional := strings.Cut(text, "ColumnNumbers")
	o, err := ParseOptions(text)
	if must(t, err); positional {
		return append(o.given, op.ColumnNumbers([]int{1, 2, 3, 4, 5}[:strings.Count(numbers, ",")+1]))
	}
	return o.given
}

func TestInference(t *testing.T) {
	for _, c := range []struct{ text, said, declared, rows string }{
		{text: "order_id,zip,price,ok,day,stars\n1,01234,4.0,true,2024-03-31,\n2,99999,5.5,false,2024-04-01,3\n",
			declared: `OrderID int csv:"order_id" Zip string csv:"zip" Price float64 csv:"price" Ok bool csv:"ok" Day Time csv:"day,date" Stars [int] csv:"stars"`},
		{text: ",\"a, b\",名前,2nd,userId,name,Name,margin %\n0,x,y,1,2,a,b,3\n",
			declared: `Column1 int csv:"''" AB string csv:"'a, b'" X名前 string csv:"名前" X2nd int csv:"2nd" UserID int csv:"userId" ` +
				`Name string csv:"name" Name_2 string csv:"Name" MarginPercent int csv:"margin %"`,
			rows: "\"\",\"a, b\",名前,2nd,userId,name,Name,margin %\n0,x,y,1,2,a,b,3\n"},
		{text: "id,big,long,phone,ip\n9007199254740993,12345678901234567890,0.1234567890123456789012,+4722000000,192.168.100.200\n",
			declared: `ID int csv:"id" Big string csv:"big" Long string csv:"long" Phone string csv:"phone" IP string csv:"ip"`},
		{text: "Sales, first quarter\n\nitem;price;day;n\na;1.234,5;31.03.2024;NA\n;;;\nNA;2;01.04.2024 10:30;1\n",
			declared: `Item string csv:"item" Price float64 csv:"price" Day Time csv:"day" N [int] csv:"n"`,
			rows:     "item,price,day,n\na,1234.5,2024-03-31T00:00:00Z,\n\"NA\",2.0,2024-04-01T10:30:00Z,1\n"},
		{text: "Report,,\nby us,,\nitem,n,\na,1,\nitem,n,\nb,2,\n", declared: `Item string csv:"item" N int csv:"n"`, rows: "item,n\na,1\nb,2\n"},
		{text: "Some ratings\n1::a b::3.5\n2::c::4\n", rows: "column1,column2,column3\n1,a b,3.5\n2,c,4.0\n",
			declared: `// No line looks like a header; pass Header if there is one. Column1 int csv:"column1" Column2 string csv:"column2" ` +
				`Column3 float64 csv:"column3" Separator("::") SkipLines(1) NoHeader`},
		{text: "a,a,,b\n1,2,3,x\n", rows: "a,a_2,column3,b\n1,2,3,x\n",
			declared: `A int csv:"a" A2 int csv:"a_2" Column3 int csv:"column3" B string csv:"b" Separator(",") Header ColumnNumbers(1, 2, 3, 4)`},
		{text: "land,2019,2020,2021\nno,1,2,3\n", declared: `Land string csv:"land" X2019 int csv:"2019" X2020 int csv:"2020" X2021 int csv:"2021"`},
		{text: "name\nAnn Lee\nBo Ek\n", declared: `Name string csv:"name"`},
		{text: "n\n\n1\n\n2\n", declared: `N [int] csv:"n"`, rows: "n\n\"\"\n1\n\"\"\n2\n"},
		{text: "n\n1\n2\n\n", declared: `N int csv:"n"`, rows: "n\n1\n2\n"},
		{text: "price\n1,5\n2\n3,25\n", declared: `Price float64 csv:"price" Separator(";")`, rows: "price\n1.5\n2.0\n3.25\n"},
		{text: "Who,,Sums\nname,a,b\nx,1,2\n", rows: "name,a,b\nx,1,2\n",
			declared: `// The lines above "name,a,b" are taken for a title. Name string csv:"name" A int csv:"a" B int csv:"b"`},
		{text: "mass,time\nkg,s\n1,2\n", declared: `// The row "kg,s" has only words, so columns of values are text; delete it if it is a second header. ` +
			`Mass string csv:"mass" Time string csv:"time"`},
		{text: "n,x\n1,2\n2,#DIV/0!\nTotal,3\n", declared: `// The column "n" is text, since it has "Total" among its numbers. ` +
			`// The column "x" is text, since it has "#DIV/0!" among its numbers. N string csv:"n" X string csv:"x"`},
		{text: "a,b\n", declared: `A string csv:"a" B string csv:"b"`},
		{text: "day,n\n01/02/2024,1\n13/02/2024,2\n", declared: `Day Time csv:"day,date" N int csv:"n"`, rows: "day,n\n2024-02-01,1\n2024-02-13,2\n"},
		{text: "day,n\n01/02/2024,1\n", declared: `// The column "day" is text, since the date "01/02/2024" is ambiguous: pass DateLayout("2/1/2006") ` +
			`if the day comes first, or DateLayout("1/2/2006"). Day string csv:"day" N int csv:"n"`},
		{text: "day,n\n01/02/2024,\"1,234\"\n", said: `engine.DateLayout("1/2/2006"), DecimalPoint`, rows: "day,n\n2024-01-02,1234\n",
			declared: `Day Time csv:"day,date" N int csv:"n" DateLayout("1/2/2006") DecimalPoint`},
		{text: `{"id":1,"at":"2024-03-31","tags":["a"],"home":{"zip":"01"},"x":1,"mixed":1}` + "\n" + `{"x":NaN,"id":2,"at":"2024-04-01","mixed":"a","y":2.5}`,
			declared: `ID int json:"id" At Time json:"at,date" Tags []string json:"tags" Home [RHome] json:"home" X [int] json:"x" Mixed any json:"mixed" ` +
				`Y [float64] json:"y" type RHome struct { Zip string json:"zip"`,
			rows: "id,at,tags,home.zip,x,mixed,y\n1,2024-03-31,\"[\"\"a\"\"]\",01,1,1,\n2,2024-04-01,,,,a,2.5\n"},
		{text: "[\n {\"value\": 1,\n \"present\": true}\n]", declared: `Value int json:"value" IsPresent bool json:"present"`, rows: "value,present\n1,true\n"},
	} {
		path := filepath.Join(t.TempDir(), "f")
		create(t, path, c.text)
		if c.rows == "" {
			c.rows = c.text
		}
		if declared, rows := infer(t, path, c.said); declared != c.declared || rows != c.rows {
			t.Errorf("%s\ngot  %s\nwant %s\ngot\n%s\nwant\n%s", c.text, declared, c.declared, rows, c.rows)
		}
	}
}

func TestFoldersAndParquet(t *testing.T) {
	dir := t.TempDir()
	create(t, filepath.Join(dir, "year=2024", "shop=01", "a.csv"), "id,n\n1,2\n")
	create(t, filepath.Join(dir, "year=2025", "shop=02", "a.csv"), "n,id\n,3\n")
	declared, rows := infer(t, dir, "")
	if declared != `ID int csv:"id" N [int] csv:"n" Year int csv:"year" Shop string csv:"shop"` || rows != "id,n,year,shop\n1,2,2024,01\n3,,2025,02\n" {
		t.Errorf("got %s\n%s", declared, rows)
	}
	declared, rows = infer(t, "../../../internal/format/parquet/testdata/pyarrow.parquet", "")
	if !strings.HasPrefix(declared, `ID int64 parquet:"id" Flag [bool] parquet:"flag"`) || !strings.Contains(declared, "Stops [][RStops]") || !strings.HasPrefix(rows, "id,flag,") {
		t.Errorf("got %s\n%.300s", declared, rows)
	}
}

// The files past the sample stand for rows past it, and cost less.
func TestLaterRowsAreNeverChanged(t *testing.T) {
	const csv, json = "n,x,ok\n1,1.5,true\n", `{"n":1}` + "\n"
	for _, c := range [][3]string{
		{csv, "n,x,ok\n01234,1,true\n", `:2: column 1 (n): "01234" would lose its first character`},
		{csv, "n,x,ok\n1.5,1,true\n", `"1.5" is not an integer`},
		{csv, "n,x,ok\n,1,true\n", "the value is missing"},
		{csv, "n,x,ok\n1,9007199254740993,true\n", "would lose digits"},
		{csv, "n,x,ok\n1,1e-400,true\n", "would lose digits"},
		{csv, "n,x,ok\n1,1,y\n", "is not true or false"},
		{csv, "n,x,ok,more\n1,1,true,3\n", "column 4: no field takes this value"},
		{json, `{"n":1,"more":2}`, `:1: column "more": no field takes this value`},
	} {
		dir := t.TempDir()
		for i := range 2 * sampleFiles {
			create(t, filepath.Join(dir, fmt.Sprintf("%02d", i)), c[0])
		}
		create(t, filepath.Join(dir, "01"), c[1])
		if _, fault := infer(t, dir, ""); !strings.Contains(fault, c[2]) || !strings.Contains(fault, "add AllRows") {
			t.Errorf("%q: got %.300s", c[1], fault)
		}
		if declared, rows := infer(t, dir, "AllRows"); strings.Contains(c[1], ",more") {
			if !strings.Contains(declared, `01:1: the files have different columns: this one has "more"`) {
				t.Errorf("got %s", declared)
			}
		} else if strings.Count(rows, "\n") != 2*sampleFiles+1 {
			t.Errorf("%q with AllRows: got %.300s", c[1], rows)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"": "nothing to infer", "a,b\n\xe9,1\n": "f:2: the text is not UTF-8", "[1, 2]": "not an object", "{\"a\":\n1}": "ends too soon",
		strings.Repeat("a,", record.MaxColumns+1): "too many for a struct", "a,b\n1,2\n3\n4,5\n": "f:3: want 2 fields",
	} {
		path := filepath.Join(t.TempDir(), "f")
		if create(t, path, text); !strings.Contains(fmt.Sprint(infer(t, path, "")), want) {
			t.Errorf("%.40q does not give %q", text, want)
		}
	}
	if _, err := ParseOptions("Header Colour(1)"); err == nil || !strings.Contains(err.Error(), `"Colour(1)" is not an option`) {
		t.Errorf("got %v", err)
	}
}
