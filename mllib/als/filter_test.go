package als

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func countsOf(ratings []Rating) (users, products map[int]int) {
	users, products = map[int]int{}, map[int]int{}
	for _, r := range ratings {
		users[r.User]++
		products[r.Product]++
	}
	return users, products
}

func productsOf(list []Rating) (products []int) {
	for _, r := range list {
		products = append(products, r.Product)
	}
	return products
}

func TestFiltersApplyToEveryList(t *testing.T) {
	sc, train, test := mltest.Context(t), scattered(1, 500, 20, 80), scattered(2, 100, 20, 80)
	byLastBit := engine.NewPartitioner(2, func(id int) int { return id & 1 })
	fitted, dir := sure(Fit(engine.Parallelize(sc, train), Biases, Rank(3), MaxIter(2), Partitioners(byLastBit, byLastBit))), t.TempDir()
	if err := fitted.Save(dir, SaveRated); err != nil {
		t.Fatal(err)
	}
	userCounts, productCounts := countsOf(train)
	listed := []int{1, 2, 3, 5, 8, 13, 13, 21, 34, 999}
	for _, m := range []*Model{fitted, sure(Load(sc, dir))} {
		for name, c := range map[string]struct {
			filters []Filter
			keep    func(id, count int) bool
		}{
			"least":     {[]Filter{MinRatings(7), MinRatings(2)}, func(_, n int) bool { return n >= 7 }},
			"many":      {[]Filter{MinRatings(25)}, func(_, n int) bool { return n >= 25 }},
			"listed":    {[]Filter{Candidates(listed...)}, func(id, _ int) bool { return slices.Contains(listed, id) }},
			"none":      {[]Filter{Candidates()}, func(_, _ int) bool { return false }},
			"predicate": {[]Filter{Where(func(id int) bool { return id%3 == 0 })}, func(id, _ int) bool { return id%3 == 0 }},
			"all": {
				[]Filter{Where(func(id int) bool { return id != 2 }), Candidates(listed...), Candidates(1, 2, 3, 4, 8), MinRatings(5)},
				func(id, n int) bool { return n >= 5 && (id == 1 || id == 3 || id == 8) },
			},
		} {
			var options []RecommendOption
			for _, f := range c.filters {
				options = append(options, f)
			}
			b := newBrute(m, train)
			users := slices.DeleteFunc(idsOf(b.users), func(id int) bool { return !c.keep(id, userCounts[id]) })
			products := slices.DeleteFunc(idsOf(b.products), func(id int) bool { return !c.keep(id, productCounts[id]) })
			same := func(what string, got, want []Rating) {
				if !slices.Equal(got, want) {
					t.Errorf("%s, %s: %v, want %v", name, what, got, want)
				}
			}
			var lists []ratedList
			for _, list := range sure(m.RecommendProductsForUsers(4, options...).Collect()) {
				same("all users", list.Value, b.top([]int{list.Key}, products, 4))
				same("one user", sure(m.RecommendProducts(list.Key, 4, options...)), list.Value)
				lists = append(lists, ratedList{Key: list.Key, Value: productsOf(list.Value)})
			}
			for _, list := range sure(m.RecommendUsersForProducts(4, options...).Collect()) {
				same("all products", list.Value, b.top(users, []int{list.Key}, 4))
			}
			same("one product", sure(m.RecommendUsers(3, 4, options...)), b.top(users, []int{3}, 4))

			dropped := func(id int) bool { return !slices.Contains(products, id) }
			visitor := sure(m.FoldIn([]Rating{{100, 3, 5}, {100, 4, 1}}))
			want := slices.DeleteFunc(sure(visitor.RecommendProducts(99)), func(r Rating) bool { return dropped(r.Product) })
			same("a new user", sure(visitor.RecommendProducts(4, options...)), want[:min(4, len(want))])
			alike := slices.DeleteFunc(sure(m.SimilarProducts(3, 99)), func(s Similar) bool { return dropped(s.Product) })
			if got := sure(m.SimilarProducts(3, 4, c.filters...)); !slices.Equal(got, alike[:min(4, len(alike))]) {
				t.Errorf("%s: similar are %v, want the first of %v", name, got, alike)
			}

			both := sure(Compare(engine.Parallelize(sc, test), 4, Entry("model", m, options...), Entry("lists", Lists(engine.Parallelize(sc, lists)))))
			if a, b := both[0], both[1]; math.Abs(a.NDCG-b.NDCG)+math.Abs(a.MAP-b.MAP)+math.Abs(a.Recall-b.Recall) > 1e-12 || a.Users != b.Users || !math.IsNaN(b.RMSE) {
				t.Errorf("%s: the model and its own lists score %v", name, both)
			}
		}
		m.Unpersist()
	}
	wantClean(t, sc)
}

func TestNewUsersTakeExclusions(t *testing.T) {
	sc := mltest.Context(t)
	visitor := sure(sure(Fit(engine.Parallelize(sc, scattered(1, 99, 5, 10)), MaxIter(1))).FoldIn([]Rating{{50, 1, 4}}))
	since := Exclude(engine.Parallelize(sc, []Rating{{50, 2, 1}, {51, 3, 1}}))
	got := productsOf(sure(visitor.RecommendProducts(9, IncludeRated, since, Candidates(1, 2, 3))))
	if slices.Sort(got); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("got %v, want 1 and 3", got)
	}
}

func TestPopularity(t *testing.T) {
	sc, dir := mltest.Context(t), t.TempDir()
	train := []Rating{{1, 10, 1}, {2, 10, 1}, {3, 10, 1}, {1, 30, 2}, {2, 30, 2}, {3, 20, 5}, {4, 40, 5}}
	popular, fitted := sure(Popularity(engine.Parallelize(sc, train))), sure(Fit(engine.Parallelize(sc, train), MaxIter(1)))
	if err := popular.Save(dir, SaveRated); err != nil {
		t.Fatal(err)
	}
	loaded := sure(Load(sc, dir))
	for i, c := range [][2][]Rating{
		{sure(popular.RecommendProducts(3, 5)), {{3, 30, 2}, {3, 40, 1}}},
		{sure(loaded.RecommendProducts(3, 5)), {{3, 30, 2}, {3, 40, 1}}},
		{sure(sure(loaded.FoldIn([]Rating{{9, 30, 4}})).RecommendProducts(2)), {{9, 10, 3}, {9, 20, 1}}},
		{sure(fitted.RecommendProducts(9, 3, OrPopular)), {{9, 10, 3}, {9, 30, 2}, {9, 20, 1}}},
		{sure(fitted.RecommendProducts(9, 1, OrPopular, Candidates(20, 30))), {{9, 30, 2}}},
		{sure(fitted.RecommendUsers(99, 1, OrPopular)), {{1, 99, 2}}},
		{sure(fitted.RecommendProducts(4, 2, OrPopular)), sure(fitted.RecommendProducts(4, 2))},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("list %d is %v, want %v", i, c[0], c[1])
		}
	}
	test := engine.Parallelize(sc, []Rating{{3, 30, 1}, {4, 20, 1}, {9, 10, 1}})
	if s := sure(loaded.Evaluate(test, AtK(1))); s.Users != 2 || s.Precision != 0.5 || !math.IsNaN(s.RMSE) {
		t.Errorf("without the new user: %v", s)
	}
	if s := sure(loaded.Evaluate(test, AtK(1), OrPopular)); s.Users != 3 || math.Abs(s.Precision-2.0/3) > 1e-12 {
		t.Errorf("with the new user: %v", s)
	}
	for _, m := range []*Model{popular, fitted, loaded} {
		m.Unpersist()
	}
	wantClean(t, sc)
}

func TestOwnListsAreJudgedAsTheyStand(t *testing.T) {
	sc := mltest.Context(t)
	test := engine.Parallelize(sc, []Rating{{1, 10, 1}, {1, 20, 1}, {2, 10, 1}, {3, 10, 1}})
	lists := engine.Parallelize(sc, []ratedList{{Key: 1, Value: []int{10, 10, 30, 20}}, {Key: 2}, {Key: 7, Value: []int{10}}})
	if s := sure(Lists(lists).Evaluate(test, AtK(3))); s.Users != 2 || s.ColdRows != 1 || s.Precision != 1.0/6 || s.Recall != 0.25 {
		t.Errorf("got %v", s)
	}
	m := sure(Popularity(test))
	foreign := sure(newModel(1, m.UserFactors(), m.ProductFactors()))
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"two lists":            second(Lists(lists.Union(lists)).Evaluate(test, AtK(3))),
		"pass als.AtK":         second(Lists(lists).Evaluate(test)),
		`"mine": als: lists`:   second(Compare(test, 3, Entry("mine", Lists(lists), MinRatings(2)))),
		"nothing to compare":   second(Compare(test, 3)),
		"has no recommender":   second(Compare(test, 3, Contender{})),
		"MinRatings is -1":     second(m.RecommendProducts(1, 1, MinRatings(-1), MinRatings(2))),
		"Where is nil":         second(m.RecommendProductsForUsers(1, Where(nil)).Count()),
		"option is nil":        second(foreign.SimilarProducts(10, 1, nil)),
		"numbers of ratings":   second(foreign.RecommendProducts(1, 1, IncludeRated, MinRatings(2))),
		"pass als.OrPopular":   second(m.RecommendProducts(9, 1)),
		"which products are a": second(m.SimilarProducts(10, 1)),
	} {
		mltest.WantError(t, err, want)
	}
}

func TestSearchFindsWhatFitsWould(t *testing.T) {
	train, test := scattered(1, 400, 15, 30), scattered(2, 100, 15, 30)
	for _, kind := range []Option{Biases, Implicit} {
		mltest.WantNoFindings(t, train, func(t *testing.T, input engine.RDD[Rating]) func() {
			sc, options := input.Context(), []Option{kind, MaxIter(2), Blocks(2, 2)}
			validation := engine.Parallelize(sc, test)
			found := sure(Search(input, validation, Grid{Ranks: []int{4, 2, 2}, RegParams: []float64{0.01, 1}}, options...))
			other := mltest.Context(t)
			for i, trial := range found.Trials {
				m := sure(Fit(engine.Parallelize(other, train), append(options, Rank(2+i/2*2), RegParam([]float64{0.01, 1}[i%2]))...))
				_, got := trial.Measure()
				if _, want := (Trial{Score: sure(judge(m, engine.Parallelize(other, test), trial.K, nil))}).Measure(); got != want || trial.beats(found.Chosen) {
					t.Errorf("trial %v: a fit scores %v, and the best is %v", trial, want, found.Chosen)
				}
				chosen := trial.Rank == found.Chosen.Rank && trial.RegParam == found.Chosen.RegParam
				if chosen != reflect.DeepEqual(newBrute(m), newBrute(found.Best)) {
					t.Errorf("trial %v: the best model is not that of %v", trial, found.Chosen)
				}
			}
			if len(found.Trials) != 4 || (found.Chosen.K == 10) != found.Best.isImplicit() {
				t.Errorf("the trials are %v", found.Trials)
			}
			return found.Best.Unpersist
		})
	}
	sc := mltest.Context(t)
	few := engine.Parallelize(sc, train[:20])
	_, err := Search(few, few, Grid{Ranks: []int{1, 20}, RegParams: []float64{0}}, MaxIter(1))
	mltest.WantError(t, err, "at rank 20 and RegParam 0")
	_, err = Search(few, few, Grid{Ranks: []int{1, 0}})
	mltest.WantError(t, err, "rank is 0")
	mltest.WantPersisted(t, sc)
}
