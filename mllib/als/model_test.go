package als

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

// sure returns a value that must have come without an error.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scattered returns ratings with repeated pairs, and with ids that are negative or need 64 bits.
func scattered(seed uint64, n, users, products int) []Rating {
	random, rows := rand.New(rand.NewPCG(seed, 7)), make([]Rating, n)
	for i := range rows {
		p := random.IntN(products)
		rows[i] = Rating{random.IntN(users) - 5, p/2 + p%2<<40, float64(1 + random.IntN(5))}
	}
	return rows
}

// brute answers every question by scoring and sorting everything.
type brute struct {
	users, products map[int][]float32
	rated           map[[2]int]bool
}

func newBrute(m *Model, leftOut ...[]Rating) brute {
	b := brute{map[int][]float32{}, map[int][]float32{}, map[[2]int]bool{}}
	for _, f := range sure(m.UserFactors().Collect()) {
		b.users[f.ID] = f.Features
	}
	for _, f := range sure(m.ProductFactors().Collect()) {
		b.products[f.ID] = f.Features
	}
	for _, r := range slices.Concat(leftOut...) {
		b.rated[[2]int{r.User, r.Product}] = true
	}
	return b
}

func (b brute) predict(user, product int) (Rating, bool) {
	u, p, sum := b.users[user], b.products[product], float32(0)
	for i := range min(len(u), len(p)) {
		sum += float32(u[i] * p[i])
	}
	return Rating{user, product, float64(sum)}, u != nil && p != nil
}

func bestFirst(a, b Rating) int {
	return cmp.Or(cmp.Compare(b.Rating, a.Rating), cmp.Compare(a.User, b.User), cmp.Compare(a.Product, b.Product))
}

func (b brute) top(users, products []int, k int) (all []Rating) {
	for _, user := range users {
		for _, product := range products {
			if r, _ := b.predict(user, product); !b.rated[[2]int{user, product}] {
				all = append(all, r)
			}
		}
	}
	slices.SortFunc(all, bestFirst)
	return all[:min(k, len(all))]
}

func idsOf(side map[int][]float32) []int { return slices.Sorted(maps.Keys(side)) }

func (b brute) checkLists(t *testing.T, m *Model, k int, options ...RecommendOption) {
	t.Helper()
	users, products := idsOf(b.users), idsOf(b.products)
	byUser, byProduct := sure(m.RecommendProductsForUsers(k, options...).Collect()), sure(m.RecommendUsersForProducts(k, options...).Collect())
	if len(byUser) != len(users) || len(byProduct) != len(products) {
		t.Fatalf("lists for %d of %d users and %d of %d products", len(byUser), len(users), len(byProduct), len(products))
	}
	for i, list := range byUser {
		want := b.top([]int{list.Key}, products, k)
		if !slices.Equal(list.Value, want) || i%9 == 0 && !slices.Equal(sure(m.RecommendProducts(list.Key, k, options...)), want) {
			t.Fatalf("top %d of user %d: %v, want %v", k, list.Key, list.Value, want)
		}
	}
	for i, list := range byProduct {
		want := b.top(users, []int{list.Key}, k)
		if !slices.Equal(list.Value, want) || i%99 == 0 && !slices.Equal(sure(m.RecommendUsers(list.Key, k, options...)), want) {
			t.Fatalf("top %d of product %d: %v, want %v", k, list.Key, list.Value, want)
		}
	}
}

func wantClean(t *testing.T, sc *engine.Context) {
	t.Helper()
	mltest.WantPersisted(t, sc)
	if findings := sc.Diagnose(); len(findings) > 0 {
		t.Errorf("findings: %v", findings)
	}
}

func TestRecommendationsMatchBruteForce(t *testing.T) {
	byLastBit := engine.NewPartitioner(2, func(id int) int { return id & 1 })
	train, later := scattered(1, 1500, 20, 300), scattered(2, 300, 25, 320)
	for name, layout := range map[string]Option{"one": Blocks(1, 1), "many": Blocks(30, 4), "custom": Partitioners(byLastBit, byLastBit)} {
		t.Run(name, func(t *testing.T) {
			sc := mltest.Context(t)
			m := sure(Fit(engine.Parallelize(sc, train), Rank(5), MaxIter(2), layout))
			newer := Exclude(engine.Parallelize(sc, later))
			newBrute(m, train).checkLists(t, m, 3)
			newBrute(m).checkLists(t, m, 1, IncludeRated)
			newBrute(m, later).checkLists(t, m, 7, newer, IncludeRated)
			m.Unpersist()
			newBrute(m, train, later).checkLists(t, m, math.MaxInt, newer)
			wantClean(t, sc)
		})
	}
}

// coarse returns a model that knows nothing of its fit, and whose few distinct vectors make many ties.
func coarse(sc *engine.Context) *Model {
	random := rand.New(rand.NewPCG(3, 4))
	side := func(n int) engine.RDD[Factor] {
		rows := []Factor{{0, []float32{0, 0}}}
		for id := 1; id < n; id++ {
			rows = append(rows, Factor{id, []float32{float32(random.IntN(3) - 1), float32(1 + random.IntN(2))}})
		}
		return engine.Parallelize(sc, rows)
	}
	return sure(newModel(2, side(12), side(90)))
}

func TestTiesGoToTheLowerID(t *testing.T) {
	sc := mltest.Context(t)
	m, seen := coarse(sc), scattered(5, 100, 20, 100)
	newBrute(m).checkLists(t, m, 4, IncludeRated)
	newBrute(m, seen).checkLists(t, m, 4, Exclude(engine.Parallelize(sc, seen)))
	m.Unpersist()
	wantClean(t, sc)
}

func TestSavingKeepsWhatAModelKnowsAndDoesNotKnow(t *testing.T) {
	sc, train := mltest.Context(t), scattered(1, 400, 20, 30)
	reload := func(m *Model, options ...SaveOption) *Model {
		defer m.Unpersist()
		dir := filepath.Join(t.TempDir(), "model")
		if err := m.Save(dir, options...); err != nil {
			t.Fatal(err)
		}
		return sure(Load(sc, dir))
	}
	m := sure(Fit(engine.Parallelize(sc, train), Implicit, RegParam(0.5), MaxIter(2), Blocks(3, 2)))
	b, user, table := newBrute(m, train), sure(m.FoldIn(train[:1])), fmt.Sprint(m.DisplayAs())
	m = reload(m, SaveRated)
	b.checkLists(t, m, 3)
	if got := fmt.Sprint(m.DisplayAs()); got != table || !strings.Contains(got, "{RegParam 0.5} {Alpha 1} {Iterations 2} {Loss ") {
		t.Errorf("the table is %s, and was %s", got, table)
	}
	if !slices.Equal(sure(m.FoldIn(train[:1])).Features(), user.Features()) {
		t.Error("folding in has changed")
	}
	foreign := reload(coarse(sc))
	mltest.WantError(t, errorOf(foreign.FoldIn([]Rating{{1, 1, 1}})), "options of its fit")
	mltest.WantError(t, errorOf(foreign.RecommendProducts(1, 1)), "who rated what")
	if got := foreign.String(); got != "ALS model: rank 2 for 12 users and 90 products" {
		t.Error(got)
	}
	m.Unpersist()
	foreign.Unpersist()
	wantClean(t, sc)
}

func TestPredictAllMatchesBruteForce(t *testing.T) {
	sc := mltest.Context(t)
	m := sure(Fit(engine.Parallelize(sc, scattered(1, 400, 20, 30)), Rank(7), MaxIter(2), Blocks(3, 4)))
	b := newBrute(m)
	var pairs []engine.Pair[int, int]
	var want []Rating
	for _, r := range scattered(2, 300, 25, 35) {
		pairs = append(pairs, engine.Pair[int, int]{Key: r.User, Value: r.Product})
		if prediction, ok := b.predict(r.User, r.Product); ok {
			want = append(want, prediction)
			if one := sure(m.Predict(r.User, r.Product)); one != prediction.Rating {
				t.Fatalf("predicted %v, want %v", one, prediction)
			}
		}
	}
	jobs := len(sc.Jobs())
	predictions := m.PredictAll(engine.Parallelize(sc, pairs))
	if m.RecommendUsersForProducts(1); len(sc.Jobs()) != jobs {
		t.Error("a transformation ran a job")
	}
	got := sure(predictions.Collect())
	slices.SortFunc(got, bestFirst)
	if slices.SortFunc(want, bestFirst); !slices.Equal(got, want) || len(want) == len(pairs) {
		t.Errorf("%d pairs gave %v, want %v", len(pairs), got, want)
	}
	m.Unpersist()
	wantClean(t, sc)
}

func widened(x []float32) (y []float64) {
	for _, v := range x {
		y = append(y, float64(v))
	}
	return y
}

func TestSimilarProductsMatchBruteForce(t *testing.T) {
	sc := mltest.Context(t)
	m := sure(Fit(engine.Parallelize(sc, scattered(1, 900, 30, 40)), Rank(4), MaxIter(2)))
	b := newBrute(m)
	for product, features := range b.products {
		var want []Similar
		for other, y := range b.products {
			if x, y := widened(features), widened(y); other != product {
				want = append(want, Similar{other, floats.Dot(x, y) / floats.Norm(x, 2) / floats.Norm(y, 2)})
			}
		}
		slices.SortFunc(want, func(a, b Similar) int { return cmp.Compare(b.Cosine, a.Cosine) })
		got := sure(m.SimilarProducts(product, 5))
		if !slices.EqualFunc(got, want[:5], func(a, b Similar) bool { return a.Product == b.Product && math.Abs(a.Cosine-b.Cosine) < 1e-12 }) {
			t.Fatalf("like %d: %v, want %v", product, got, want[:5])
		}
	}
	if all := sure(coarse(sc).SimilarProducts(1, 1000)); len(all) != 88 {
		t.Errorf("%d of 90 products, want all but itself and the zero", len(all))
	}
}

// Training ends by solving for the users, so folding in a user's own ratings must give their factors again.
func TestFoldInRepeatsTraining(t *testing.T) {
	train := scattered(1, 900, 20, 60)
	for _, mode := range [][]Option{{RegParam(0.3)}, {Implicit, Alpha(4)}, {Nonnegative}} {
		sc := mltest.Context(t)
		m := sure(Fit(engine.Parallelize(sc, train), append(mode, Rank(4), MaxIter(3))...))
		b, foreign := newBrute(m, train), sure(newModel(4, m.UserFactors(), m.ProductFactors()))
		for _, id := range idsOf(b.users)[:4] {
			own := append(slices.DeleteFunc(slices.Clone(train), func(r Rating) bool { return r.User != id }), Rating{id, 999, 5})
			user := sure(m.FoldIn(own))
			if !floats.EqualApprox(widened(user.Features()), widened(b.users[id]), 1e-3) || user.ColdRows() != 1 {
				t.Errorf("%v has %v, want %v", user, user.Features(), b.users[id])
			}
			if again := sure(foreign.FoldIn(own, mode...)); !slices.Equal(again.Features(), user.Features()) {
				t.Errorf("with the options given: %v, want %v", again.Features(), user.Features())
			}
			b.users[id] = user.Features()
			want := b.top([]int{id}, idsOf(b.products), 6)
			if got := sure(user.RecommendProducts(6)); !slices.Equal(got, want) || sure(user.Predict(want[0].Product)) != want[0].Rating {
				t.Errorf("%v gets %v, want %v", user, got, want)
			}
		}
		m.Unpersist()
		foreign.Unpersist()
		wantClean(t, sc)
	}
}

func TestRankingMeasuresByHand(t *testing.T) {
	sc := mltest.Context(t)
	var products []Factor
	for id := 1; id <= 5; id++ {
		products = append(products, Factor{id, []float32{float32(id)}})
	}
	users := []Factor{{1, []float32{1}}, {2, []float32{-1}}, {3, []float32{1}}}
	m := sure(newModel(1, engine.Parallelize(sc, users), engine.Parallelize(sc, products)))
	// User 1 gets 5, 4, 3, and has hits at places 1 and 3 out of four relevant products, one cold and one repeated.
	// User 2 gets 1, 2, 3, and has a hit at place 2 out of one. User 3 has no row, and user 9 is cold.
	test := []Rating{{1, 5, 5}, {1, 3, 3}, {1, 3, 3}, {1, 1, 1}, {1, 77, 1}, {2, 2, 3}, {9, 1, 1}}
	got, second := sure(m.Evaluate(engine.Parallelize(sc, test), AtK(3), IncludeRated)), 1/math.Log2(3)
	want := []float64{math.Sqrt(25.0 / 5), (2.0/3 + 1.0/3) / 2, (2.0/4 + 1) / 2, (1.5/(1.5+second) + second) / 2, ((1+2.0/3)/3 + 0.5) / 2}
	if !floats.EqualApprox([]float64{got.RMSE, got.Precision, got.Recall, got.NDCG, got.MAP}, want, 1e-12) ||
		got.Rows != 7 || got.ColdRows != 2 || got.Users != 2 || got.K != 3 {
		t.Errorf("%v, want the measures %v", got, want)
	}
}

func TestEvaluateMatchesBruteForce(t *testing.T) {
	const k = 8
	sc, train, test := mltest.Context(t), scattered(1, 500, 30, 60), scattered(2, 250, 35, 70)
	m := sure(Fit(engine.Parallelize(sc, train), Implicit, Rank(3), MaxIter(2), Blocks(4, 3)))
	b, relevant := newBrute(m, train), newBrute(m, test).rated
	want, sizes := Score{Rows: len(test), K: k}, map[int]int{}
	for _, r := range test {
		if prediction, ok := b.predict(r.User, r.Product); ok {
			want.RMSE += (prediction.Rating - r.Rating) * (prediction.Rating - r.Rating)
		} else {
			want.ColdRows++
		}
	}
	for pair := range relevant {
		if b.users[pair[0]] != nil {
			sizes[pair[0]]++
		}
	}
	for user, size := range sizes {
		hits, ideal, n := 0.0, 0.0, float64(len(sizes))
		for place := 1; place <= min(k, size); place++ {
			ideal += 1 / math.Log(float64(1+place))
		}
		for i, r := range b.top([]int{user}, idsOf(b.products), k) {
			if relevant[[2]int{user, r.Product}] {
				hits++
				want.NDCG += 1 / math.Log(float64(i+2)) / ideal / n
				want.MAP += hits / float64(i+1) / float64(min(k, size)) / n
			}
		}
		want.Precision, want.Recall = want.Precision+hits/k/n, want.Recall+hits/float64(size)/n
	}
	want.RMSE = math.Sqrt(want.RMSE / float64(want.Rows-want.ColdRows))
	fields := func(s Score) []float64 {
		return []float64{s.RMSE, s.Precision, s.Recall, s.NDCG, s.MAP, float64(s.ColdRows)}
	}
	var reads atomic.Int64
	got := sure(m.Evaluate(engine.Map(engine.Parallelize(sc, test), func(r Rating) Rating { reads.Add(1); return r }), AtK(k)))
	if !floats.EqualApprox(fields(got), fields(want), 1e-12) || got.Users != len(sizes) || want.MAP == 0 || int(reads.Load()) != len(test) {
		t.Errorf("%v in %d reads, want %v", got, reads.Load(), want)
	}
	if plain := sure(m.Evaluate(engine.Parallelize(sc, test))); plain != (Score{RMSE: got.RMSE, Rows: got.Rows, ColdRows: got.ColdRows}) {
		t.Errorf("without AtK: %#v", plain)
	}
	m.Unpersist()
	wantClean(t, sc)
}

func TestEvaluateCountsEveryRowOfALargePartition(t *testing.T) {
	sc, rows := mltest.Context(t), scattered(1, 20_000, 12, 20)
	m := sure(Fit(engine.Parallelize(sc, rows[:500]), MaxIter(1), Blocks(2, 2)))
	b, squares := newBrute(m), 0.0
	for _, r := range rows {
		prediction, _ := b.predict(r.User, r.Product)
		squares += (prediction.Rating - r.Rating) * (prediction.Rating - r.Rating)
	}
	got, want := sure(m.Evaluate(engine.Parallelize(sc, rows, engine.Partitions(1)))), math.Sqrt(squares/float64(len(rows)))
	if got.Rows != len(rows) || math.Abs(got.RMSE-want) > 1e-9 {
		t.Errorf("%v, want an RMSE of %v", got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestModelRefusesBadQuestions(t *testing.T) {
	sc := mltest.Context(t)
	some := engine.Parallelize(sc, []Rating{{1, 1, 1}})
	m, foreign := sure(Fit(some)), coarse(sc)
	one := func(features ...float32) engine.RDD[Factor] { return engine.Parallelize(sc, []Factor{{7, features}}) }
	for want, err := range map[string]error{
		"k is 0":              errorOf(m.RecommendProducts(1, 0)),
		"k is -1":             errorOf(m.RecommendUsersForProducts(-1).Count()),
		"k is -2":             errorOf(m.Evaluate(some, AtK(-2))),
		"k is -3":             errorOf(m.SimilarProducts(1, -3)),
		"user 2 was not":      errorOf(m.RecommendProducts(2, 1)),
		"product 2 was not":   errorOf(m.RecommendUsers(2, 1)),
		"product 3 was not":   errorOf(m.SimilarProducts(3, 1)),
		"option is nil":       errorOf(m.RecommendProducts(1, 1, nil)),
		"is nil":              errorOf(m.Evaluate(some, nil)),
		"unset":               errorOf(m.RecommendProducts(1, 1, Exclude(engine.RDD[Rating]{}))),
		"RDD is unset":        errorOf(m.Evaluate(engine.RDD[Rating]{})),
		"rating NaN":          errorOf(m.Evaluate(engine.Parallelize(sc, []Rating{{1, 1, math.NaN()}}))),
		"rating +Inf":         errorOf(m.FoldIn([]Rating{{1, 1, math.Inf(1)}})),
		"no ratings":          errorOf(m.FoldIn(nil)),
		"those of 4 and 5":    errorOf(m.FoldIn([]Rating{{4, 1, 1}, {5, 1, 1}})),
		"none of the":         errorOf(m.FoldIn([]Rating{{4, 2, 1}})),
		"at rank 3":           errorOf(m.FoldIn([]Rating{{4, 1, 1}}, Rank(3))),
		"options of its fit":  errorOf(foreign.FoldIn([]Rating{{4, 1, 1}})),
		"als.Exclude":         errorOf(foreign.RecommendProducts(1, 1)),
		"who rated what":      errorOf(foreign.Evaluate(some, AtK(1))),
		"all zero":            errorOf(foreign.SimilarProducts(0, 1)),
		"user 7 has 2":        errorOf(newModel(1, one(1, 2), one(1))),
		"NaN or infinite":     errorOf(newModel(1, one(1), one(float32(math.NaN())))),
		"two vectors":         errorOf(newModel(1, one(1).Union(one(2)), one(1))),
		"are no user factors": errorOf(newModel(1, engine.EmptyRDD[Factor](sc), one(1))),
	} {
		mltest.WantError(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Evaluate(some.WithContext(ctx), AtK(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled evaluation gave %v", err)
	}
	m.Unpersist()
	foreign.Unpersist()
	wantClean(t, sc)
}

// BenchmarkRecommendForAll scores 50 million pairs.
func BenchmarkRecommendForAll(b *testing.B) {
	m := sure(Fit(engine.Parallelize(mltest.Context(b), scattered(1, 500_000, 10_000, 5_000)), MaxIter(1)))
	for b.Loop() {
		sure(m.RecommendProductsForUsers(10).Count())
	}
}

// newModel makes a model of factors, as if Spark had saved them.
func newModel(rank int, users, products engine.RDD[Factor]) (*Model, error) {
	m, asEntry := &Model{settings: sure(newSettings([]Option{Rank(rank)})), foreign: true}, func(f Factor) entry { return entry{Factor: f} }
	err := m.assemble(engine.Map(users, asEntry), engine.Map(products, asEntry))
	if err != nil {
		m.Unpersist()
	}
	return m, err
}
