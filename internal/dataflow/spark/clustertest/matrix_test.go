package clustertest

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
	"github.com/sluice/sluice/mllib/matrix"
)

func (f fileFolder) sameMatrix(got, want matrix.Matrix) {
	f.t.Helper()
	a, err := got.ToGonum()
	f.must(err)
	b, err := want.ToGonum()
	f.must(err)
	if !mat.Equal(a, b) {
		f.t.Errorf("got\n%v\nwant\n%v", mat.Formatted(a), mat.Formatted(b))
	}
}

func TestMatrixOfUndeclaredSize(t *testing.T) {
	sc, f := sparktest.Context(t), newFileFolder(t)
	// The first part's task needs the second's width, and the second's the first's rows.
	f.write("x/part-0", "1 1:2\n-1 2:3\n")
	f.write("x/part-1", "2 4:5\n")
	use := func(sc *engine.Context, dir string) (x, result matrix.Matrix) {
		x = matrix.Read(sc, dir+"/x", matrix.BlockSize(2))
		return x, x.T().Mul(x.Scale(2).RowSums()).Apply(func(v float64) float64 { return v + 1 })
	}
	x, got := use(sc, f.url)
	_, want := use(f.embedded(), f.plain)
	f.sameMatrix(got, want)
	if sum, err := x.Sum(); sum != 12 || err != nil {
		t.Errorf("got %v, %v", sum, err)
	}
	if plan := x.Explain(); !strings.Contains(plan, "times parsed: 1)") || !strings.Contains(plan, "kept at") {
		t.Error(plan)
	}
	for _, finding := range sc.Diagnose() {
		if text := fmt.Sprint(finding); strings.Contains(text, "matrix/survey.go") {
			t.Error(text)
		}
	}
	x.Unpersist()
}

func TestMatrixIsWrittenAndRead(t *testing.T) {
	sc, f := sparktest.Context(t), newFileFolder(t)
	dense := mat.NewDense(2, 3, []float64{1, 0, 2, 0, 3, 4})
	x, want := matrix.FromGonum(sc, dense), matrix.FromGonum(f.embedded(), dense)
	f.write("x.csv.gz", "to be replaced")
	for name, format := range map[string]matrix.Format{"x": matrix.Binary, "x.csv.gz": matrix.CSV} {
		f.must(x.Write(f.url+"/"+name, format, engine.Overwrite))
		f.sameMatrix(matrix.Read(sc, f.url+"/"+name), want)
	}
	f.holds(".", "x x.csv.gz x.csv.gz.mtd")

	const entries = 50_000 // For two splits, neither of which can tell that the file is short.
	f.write("short.mtx", fmt.Sprintf("%%%%MatrixMarket matrix coordinate real general\n2 2 %d\n%s", entries+1, strings.Repeat("1 1 1\n", entries)))
	_, err := matrix.Read(sc, f.plain+"/short.mtx").Sum()
	f.refused(err, "has 50000 entries, but declares 50001")
}
