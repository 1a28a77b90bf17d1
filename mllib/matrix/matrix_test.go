package matrix

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
)

func open(t testing.TB) *engine.Context {
	sc, err := engine.NewContext()
	must(t, err)
	t.Cleanup(func() { _ = sc.Close() })
	return sc
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, name string, x Matrix, want mat.Matrix) {
	t.Helper()
	if got, err := x.ToGonum(); err != nil || !mat.EqualApprox(got, want, 1e-9) {
		t.Errorf("%s: got %.200s, %v", name, fmt.Sprint(got), err)
	}
}

func random(seed uint64, rows, cols int, share float64) *mat.Dense {
	r, m := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(rows, cols, nil)
	m.Apply(func(_, _ int, _ float64) float64 {
		if r.Float64() < share {
			return r.NormFloat64()
		}
		return 0
	}, m)
	return m
}

// file writes a file, and a .mtd beside it if there is a second text.
func file(t testing.TB, name string, texts ...string) string {
	path := filepath.Join(t.TempDir(), name)
	for i, text := range texts {
		must(t, os.WriteFile(path+[]string{"", ".mtd"}[i], []byte(text), 0o600))
	}
	return path
}

func dense(f func(*mat.Dense)) *mat.Dense {
	var m mat.Dense
	f(&m)
	return &m
}

func TestOperationsMatchGonum(t *testing.T) {
	sc := open(t)
	for i, share := range []float64{0, 0.1, 0.4, 1} {
		a, b := random(1, 13, 9, share), random(2, 13, 9, 1.05-share)
		x, y := FromGonum(sc, a, BlockSize(4)), FromGonum(sc, b, BlockSize(3+i))
		same(t, "Reblock", x.Reblock(5).T(), a.T())
		same(t, "Add", x.Add(y), dense(func(m *mat.Dense) { m.Add(a, b) }))
		same(t, "Sub", x.Sub(y.Scale(-1)), dense(func(m *mat.Dense) { m.Add(a, b) }))
		same(t, "MulElem", x.MulElem(y), dense(func(m *mat.Dense) { m.MulElem(a, b) }))
		exp := dense(func(m *mat.Dense) { m.Apply(func(_, _ int, v float64) float64 { return math.Exp(v) }, b) })
		same(t, "DivElem", x.DivElem(y.Apply(math.Exp)), dense(func(m *mat.Dense) { m.DivElem(a, exp) }))
		product := dense(func(m *mat.Dense) { m.Mul(a.T(), b) })
		same(t, "Mul", x.T().Mul(y), product)
		same(t, "Gram", x.Mul(x.T()), dense(func(m *mat.Dense) { m.Mul(a, a.T()) }))
		same(t, "sums", x.RowSums().T().Mul(y.RowSums()), dense(func(m *mat.Dense) {
			ones := mat.NewDense(9, 1, []float64{1, 1, 1, 1, 1, 1, 1, 1, 1})
			m.Product(ones.T(), product, ones)
		}))
		same(t, "ColSums", x.ColSums().RowSums(), mat.NewDense(1, 1, []float64{mat.Sum(a)}))
		if norm, err := x.T().Mul(y).Norm(); err != nil || math.Abs(norm-mat.Norm(product, 2)) > 1e-9 {
			t.Error("Norm:", norm, err)
		}
	}
}

func TestMistakesSurfaceAtTheAction(t *testing.T) {
	sc := open(t)
	x := FromGonum(sc, random(1, 2, 3, 1))
	for want, m := range map[string]Matrix{
		"2×3 and 2×3": x.Mul(x).T(), "2×3 and 3×2": x.Add(x.T()), "unset": x.Add(Matrix{}), "block size": x.Reblock(0),
		"context is nil": Read(nil, "x"), "cannot read": Read(sc, "absent").T(), "different contexts": x.Add(FromGonum(open(t), random(1, 2, 3, 1))),
	} {
		if _, err := m.Sum(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReusedFileIsParsedOnce(t *testing.T) {
	path := file(t, "x.ijv", "1 1 2\n2 2 3\n")
	for _, c := range []struct {
		automatic bool
		use       func(Matrix) Matrix
		parses    int
		reason    string
	}{
		{true, Matrix.T, 1, ""},
		{true, func(x Matrix) Matrix { return x.MulElem(x) }, 1, "it has 2 consumers"},
		{true, func(x Matrix) Matrix { return x.T().Mul(x).Add(x) }, 1, "it has 3 consumers"},
		{false, func(x Matrix) Matrix { return x.T().Mul(x).Add(x) }, 3, ""},
	} {
		sc := open(t)
		sc.SetAutoPersist(c.automatic)
		x := Read(sc, path)
		_, err := c.use(x).Sum()
		must(t, err)
		if plan := x.Explain(); !strings.Contains(plan, fmt.Sprintf("times parsed: %d)", c.parses)) {
			t.Errorf("want %d parses:\n%s", c.parses, plan)
		}
		reason := ""
		for _, p := range sc.PersistentRDDs() {
			if reason += p.Reason; !p.Automatic || p.Level != engine.MemoryAndDisk {
				t.Errorf("listed %+v", p)
			}
		}
		if reason != c.reason {
			t.Errorf("kept because %q, want %q", reason, c.reason)
		}
		runtime.KeepAlive(x)
		if findings := sc.Diagnose(); c.automatic && len(findings) > 0 || len(sc.PersistentRDDs()) > 0 {
			t.Errorf("left %v and %v", findings, sc.PersistentRDDs())
		}
	}
}

func Example() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	x := Read(sc, "testdata/v1")
	gram := x.T().Mul(x)
	fmt.Println(gram.Sum())
	fmt.Println(gram.Explain())
	x.Unpersist()
	// Output:
	// 58 <nil>
	// m1 = Read "v1" (binary; times parsed: 1)
	//      kept at MemoryAndDisk, because it has 2 consumers
	// m2 = T of m1
	// m3 = Mul of m2 and m1
}

func TestProductWithAnInfinityIsTheSameInAnyBlocks(t *testing.T) {
	sc, inf := open(t), math.Inf(1)
	for _, size := range []BlockSize{1, 2, 3} {
		x := FromGonum(sc, mat.NewDense(3, 3, []float64{inf, 1, 1, 1, 1, 1, 1, 1, 1}), size)
		y := FromGonum(sc, mat.NewDense(3, 3, []float64{1, 0, 1, 1, 1, 1, 1, 1, 1}), size)
		got, err := x.Mul(y).ToGonum()
		if must(t, err); !slices.Equal(got.RawRowView(0), []float64{inf, 2, inf}) {
			t.Errorf("in blocks of %d the first row is %v", size, got.RawRowView(0))
		}
	}
}
