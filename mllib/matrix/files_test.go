package matrix

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
)

const banner = "%%MatrixMarket matrix "

func TestPublishedMatrices(t *testing.T) {
	const folder = "../../../shared/data/matrices"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the matrices are not beside the module:", err)
	}
	var cases map[string]struct{ Rows, Cols, NonZeros, Sum, Frobenius float64 }
	text, err := os.ReadFile("testdata/matrices.json")
	must(t, errors.Join(err, json.Unmarshal(text, &cases)))
	sc := open(t)
	for name, want := range cases {
		x := Read(sc, filepath.Join(folder, name))
		rows, cols, err1 := x.Dims()
		count, err2 := x.NonZeros()
		sum, err3 := x.Sum()
		norm, err4 := x.Norm()
		must(t, errors.Join(err1, err2, err3, err4))
		if float64(rows) != want.Rows || float64(cols) != want.Cols || float64(count) != want.NonZeros ||
			math.Abs(sum/want.Sum-1) > 1e-10 || math.Abs(norm/want.Frobenius-1) > 1e-10 {
			t.Error(name, rows, cols, count, sum, norm)
		}
		if rows < 100 {
			m, err := x.ToGonum()
			must(t, err)
			same(t, name, x.T().Mul(x), dense(func(p *mat.Dense) { p.Mul(m.T(), m) }))
		}
	}
}

var resaved = map[string][]string{
	"a.mtx":    {banner + "coordinate real general\n% note\n\n2 3 5\n1 1 1\n1 3 2.5\n2 2 3\n2 3 1\n2 3 3"},
	"b.mtx":    {"\uFEFF%%matrixmarket MATRIX Array Real General\r\n2 3\r\n1\r\n0\r\n0\r\n3\r\n2.5\r\n4\r\n"},
	"c.txt":    {"1 1 1\n1\t3   2.5\n\n2 2 3\n2 3 4\n"},
	"d":        {"1.0e0 1.0e0 1\n1 3 2.5\n2 2 3\n2 3 4\n", `{"rows": "2", "cols": -1, "Format": "TEXT",}`},
	"e.csv":    {"Sales in 2020,,\r\n,,\r\na,\"b,c\",d\r\n\"1\", 0,2.5\r\n\r\n0,3,4\r\n"},
	"f.csv":    {"a;b;c\n1;0;2,5\n0;3;4\n"},
	"g.txt":    {"1\t0\t2,5\n0\t3\t4\n", `{"format": "csv"}`},
	"h":        {"0|1|2\n1||2.5\n|3|4\n", `{"format": "csv", "header": true, "sep": "|", "fill": true}`},
	"i.txt":    {"2.5 1:1 # note\n4 2:3\n"},
	"j.ijv":    {"row,col,value\n1,1,1\n1,3,2.5\n2,2,3\n2,3,4\n"},
	"k.txt":    {"# from savetxt\n1.0 0.0 2.5\n0.0 3.0 4.0\n"},
	"m":        {"# a,b,c\n1,0,2.5\n0,3,4\n", `{"header": true}`},
	"n.csv":    {",0,1,2\n0,1,0,2.5\n1,0,3,4\n"},
	"o.csv":    {",a,b,c\n7,1,0,2.5\n9,0,3,4\n"},
	"p.csv":    {"\"\",\"V1\",\"V2\",\"V3\"\n\"x\",1,0,2.5\n\"y\",0,3,4\n"},
	"q.svm":    {"2.5 qid:1 1:1\n4 qid:2 2:3\n"},
	"l.libsvm": {"2.5\t1:1\r\n\r\n+4 2:3 \r\n"},
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	sc := open(t)
	for name, texts := range resaved {
		same(t, name, Read(sc, file(t, name, texts...), BlockSize(2)), mat.NewDense(2, 3, []float64{1, 0, 2.5, 0, 3, 4}))
	}
	same(t, "filled", Read(sc, file(t, "x", ",\n1,\n", `{"fill": true, "default": 7}`)), mat.NewDense(2, 2, []float64{7, 7, 1, 7}))
	counted := mat.NewDense(2, 3, []float64{0, 1, 2, 3, 4, 5})
	same(t, "no header", Read(sc, file(t, "x", "0,1,2\n3,4,5\n"), Header(false)), counted)
	same(t, "declared", Read(sc, file(t, "x", "0,1,2\n3,4,5\n", `{"rows": 2, "cols": 3, "format": "csv"}`)), counted)
	same(t, "labels", Read(sc, file(t, "x", ",5,6,7\na,0,1,2\nb,3,4,5\n"), Header(true)), counted)
	same(t, "libsvm from 0", Read(sc, file(t, "x", "2 1:1\n5 0:3 1:4\n"), ZeroBased), counted)
	same(t, "entries from 0", Read(sc, file(t, "x", "0 1 1\n0 2 2\n1 0 3\n1 1 4\n1 2 5\n"), ZeroBased), counted)
	same(t, "three columns", Read(sc, file(t, "x", "1 2 3\n4 5 6\n"), CSV), mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}))
	parts := filepath.Dir(file(t, "part-0", "0,1\n1,2\n"))
	must(t, os.WriteFile(filepath.Join(parts, "part-1"), []byte("3,4\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(parts, "part-2"), []byte("0,1\n5,6\n"), 0o600))
	same(t, "parts", Read(sc, parts, Header(true)), mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6}))
	for text, want := range map[string][]float64{
		"coordinate integer skew-symmetric\n2 2 1\n2 1 5": {0, -5, 5, 0}, "array real skew-symmetric\n2 2\n5": {0, -5, 5, 0},
		"coordinate pattern symmetric\n2 2 2\n2 1\n2 2": {0, 1, 1, 1}, "array real symmetric\n2 2\n1\n2\n3": {1, 2, 2, 3},
	} {
		same(t, text, Read(sc, file(t, "x", banner+text)), mat.NewDense(2, 2, want))
	}
}

func TestBadFiles(t *testing.T) {
	sc := open(t)
	for want, texts := range map[string][]string{
		"x:2: the size is 99999999999×1":         {banner + "coordinate real general\n99999999999 1 0\n"},
		"has 1 entries, but declares 9999999999": {banner + "coordinate real general\n9 9 9999999999\n1 1 1\n"},
		"x:3: column 2: the column is \"3\"":     {banner + "coordinate real general\n2 2 1\n1 3 1\n"},
		"complex values cannot":                  {banner + "coordinate complex general\n2 2 0\n"},
		"x:2: column 2: \"x\" is not":            {"1,2\n3,x\n"},
		"x:2: column 1: \"#N/A\" is not":         {"1,2\n#N/A,4\n"},
		"x:2: the row has 1 columns":             {"1,2\n3\n"},
		"x:1: column 1 is empty":                 {",2\n"},
		"x:1: column 2: the index is \"0\"":      {"1 0:2\n"},
		"has 1 rows, but 2 are":                  {"1,2\n", `{"rows": 2}`},
		"x.mtd: the size 1e30":                   {"1,2\n", `{"rows": 1e30}`},
		"is empty":                               {""},
	} {
		if _, err := Read(sc, file(t, "x", texts...)).Sum(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAmbiguousFilesNameTheirOption(t *testing.T) {
	sc := open(t)
	for text, want := range map[string]string{
		"1 2 3\n4 5 6\n7 8 9\n":  "matrix.CSV or matrix.Text",
		"1 1 1\n1 2 3\n1 3 6\n":  "matrix.CSV or matrix.Text",
		"1 0 0\n0 1 0\n0 0 1\n":  "matrix.CSV or matrix.Text",
		"1\t1\t2.5\n1\t2\t3.1\n": "matrix.CSV or matrix.Text",
		"0,1,2\n0.5,1.5,2.5\n":   "matrix.Header(true)",
		"0;1\n5;6\n":             "matrix.Header(true)",
		"0\n0.5\n":               "matrix.Header(true)",
		",0,1\n5,2,3\n":          "column 1 is empty",
		"NULL,NULL\n1,2\n":       `"NULL" is not a number`,
		"\"\"\n1\n":              "x:1: column 1",
		"1 1:2\n0 0:1 2:2\n":     "matrix.ZeroBased",
	} {
		if _, err := Read(sc, file(t, "x", text)).Sum(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWriteRefusesWhatHasNoEnd(t *testing.T) {
	x := Read(open(t), file(t, "x", banner+"coordinate real general\n2000000000 2000000000 1\n1 1 1\n"))
	for _, format := range []Format{CSV, LibSVM, MatrixMarketArray} {
		if err := x.Write(filepath.Join(t.TempDir(), "out"), format); err == nil || !strings.Contains(err.Error(), "over the limit") {
			t.Error(format, err)
		}
	}
}

func TestNormOfExtremeValues(t *testing.T) {
	for _, scale := range []float64{1e-200, 1, 1e200} {
		m := mat.NewDense(2, 3, []float64{3 * scale, 4 * scale, 0, 0, 0, -12 * scale})
		if norm, err := FromGonum(open(t), m, BlockSize(2)).Norm(); err != nil || math.Abs(norm/scale-13) > 1e-12 {
			t.Errorf("at a scale of %g: got %g, %v", scale, norm, err)
		}
	}
}

// The large matrix's files are cut into several splits.
func TestRoundTrips(t *testing.T) {
	sc, path := open(t), filepath.Join(t.TempDir(), "x")
	large := random(3, 300, 170, 0.5)
	small := mat.NewDense(4, 4, []float64{0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0})
	for i, format := range []Format{CSV, MatrixMarket, MatrixMarketArray, Text, LibSVM, MatrixMarketSymmetric, MatrixMarketPattern, Binary} {
		if format == Binary {
			path += "-blocks"
		}
		packed := path + []string{".gz", ".zst"}[i%2]
		must(t, FromGonum(sc, small, BlockSize(2)).Write(packed, format, engine.Overwrite))
		same(t, string(format), Read(sc, packed), small)
		err := FromGonum(sc, large, BlockSize(64)).Write(path, format, engine.Overwrite)
		if refused := format == MatrixMarketSymmetric || format == MatrixMarketPattern; refused != (err != nil) {
			t.Error(format, err)
		}
		same(t, string(format), Read(sc, path, BlockSize(50)), large) // A refusal leaves the file before.
		if err := FromGonum(sc, small).Write(path, format); !errors.Is(err, fs.ErrExist) {
			t.Error(format, err)
		}
	}
	if FromGonum(sc, random(1, 3, 3, 1)).Write(path+"-new", MatrixMarketSymmetric) == nil {
		t.Error("a matrix that is not symmetric was written as one")
	}
}

func TestVersion1StaysReadable(t *testing.T) {
	want := mat.NewDense(2, 4, []float64{1, 2, 0, 0, 3, 0, 0, 4})
	same(t, "v1", Read(open(t), "testdata/v1"), want)
}

func FuzzParsers(f *testing.F) {
	for _, texts := range resaved {
		f.Add(texts[0], strings.Join(texts[1:], ""))
	}
	f.Fuzz(func(t *testing.T, text, description string) {
		var s settings
		if description != "" && s.parseMetadata(description) != nil || s.format == Binary {
			return
		}
		src, err := openText(file(t, "x", text), s)
		if err != nil {
			return
		}
		survey := src.parser()
		surveyErr := src.scan(t.Context(), 0, survey)
		d, err := src.sizeOf(survey.extent)
		parser := src.parserAt(place{size: d})
		if errors.Join(surveyErr, err, src.checkCount(survey.extent.records)) != nil || src.scan(t.Context(), 0, parser) != nil {
			return
		}
		for _, p := range parser.grid.pieces() {
			if r := (record{binaryVersion, d.rows, d.cols, src.size, p.Value}); !r.valid(r) {
				t.Errorf("%+v does not fit a %v matrix", p.Value, d)
			}
		}
	})
}
