package als

import (
	"math"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

// The users are solved last, so the loss has no slope in any of their unknowns, apart from factors held at zero.
func TestBiasesMinimiseTheStatedLoss(t *testing.T) {
	const lambda = 0.2
	sc, train := mltest.Context(t), scattered(5, 900, 25, 40)
	byLastBit := engine.NewPartitioner(2, func(id int) int { return id & 1 })
	for name, option := range map[string]Option{
		"narrow": Rank(3), "wide": Rank(10), "non-negative": Nonnegative, "iterative": Rank(32), "custom": Partitioners(byLastBit, byLastBit),
	} {
		m := sure(Fit(engine.Parallelize(sc, train), Biases, Rank(3), RegParam(lambda), MaxIter(3), Blocks(2, 3), option))
		b, k := newBrute(m), m.Rank()
		slopes, loss, mean := map[int][]float64{}, 0.0, 0.0
		for _, r := range train {
			u, p := b.users[r.User], b.products[r.Product]
			if len(u) != k+2 || u[k+1] != 1 || p[k] != 1 {
				t.Fatalf("%s: the features are %v and %v", name, u, p)
			}
			miss, bias := sure(m.Predict(r.User, r.Product))-r.Rating, float64(p[k+1])-m.Mean()
			loss, mean = loss+miss*miss+lambda*(squaredLength(u[:k+1])+squaredLength(p[:k])+bias*bias), mean+r.Rating
			if slopes[r.User] == nil {
				slopes[r.User] = make([]float64, k+1)
			}
			for i := range k + 1 {
				slopes[r.User][i] += miss*float64(p[i]) + lambda*float64(u[i])
			}
		}
		n, negativeBias := float64(len(train)), false
		if got := m.Loss()[2]; math.Abs(got-loss/n) > 1e-4 || math.Abs(m.Mean()-mean/n) > 1e-6 {
			t.Errorf("%s: loss %v and mean %v, want %v and %v", name, got, m.Mean(), loss/n, mean/n)
		}
		for user, slope := range slopes {
			u := b.users[user]
			negativeBias = negativeBias || u[k] < 0
			for i, s := range slope {
				if held := name == "non-negative" && i < k && u[i] == 0 && s > 0; name != "iterative" && !held && math.Abs(s) > 1e-3 {
					t.Errorf("%s: user %d has the slope %v in unknown %d", name, user, s, i)
				}
			}
			own := slices.DeleteFunc(slices.Clone(train), func(r Rating) bool { return r.User != user })
			within := 1e-4
			if name == "iterative" {
				within = 0.1 // Training stops within 0.1% of the least loss, and FoldIn is exact.
			}
			if folded := sure(m.FoldIn(own)).Features(); !slices.EqualFunc(folded, u, func(a, b float32) bool { return math.Abs(float64(a-b)) < within }) {
				t.Errorf("%s: user %d folds in as %v, and was trained as %v", name, user, folded, u)
			}
		}
		if !negativeBias {
			t.Errorf("%s: no bias is negative", name)
		}
		newBrute(m, train).checkLists(t, m, 3)
		m.Unpersist()
	}
	wantClean(t, sc)
	_, err := Fit(engine.Parallelize(sc, train), Biases, Implicit)
	mltest.WantError(t, err, "cannot go with Implicit")
	_, err = sure(Fit(engine.Parallelize(sc, train), MaxIter(1))).FoldIn(train[:1], Biases)
	mltest.WantError(t, err, "the model has none")
}
