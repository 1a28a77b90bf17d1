package als

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// Recommender is whatever can be judged on held-out ratings: a [Model], a [NamedModel], or [Lists].
type Recommender interface {
	Evaluate(ratings engine.RDD[Rating], options ...EvaluateOption) (Score, error)
}

// Lists makes a recommender of lists that were made elsewhere. Each row pairs a user with their products, best first.
//
// Its Evaluate needs [AtK], and takes no other option: it judges the first k of each list as they stand. A product
// that is repeated is a hit only once. The ratings of a user who has no list are cold, and two lists are an error.
func Lists(lists engine.RDD[engine.Pair[int, []int]]) Recommender { return ownLists{lists} }

type ownLists struct{ lists engine.RDD[ratedList] }

func (l ownLists) Evaluate(ratings engine.RDD[Rating], options ...EvaluateOption) (_ Score, err error) {
	defer algo.Begin("Evaluate").End(&err)
	e, err := newEvaluation(options)
	if err != nil {
		return Score{}, err
	}
	if !e.ranked || len(e.options) > 0 {
		return Score{}, errors.New("als: lists of your own are judged as they stand: pass als.AtK, and no other option")
	}
	n := max(1, ratings.NumPartitions())
	lists := algo.Deliver(engine.KeyBy(l.lists, router{n}.blockOfList), n)
	parts, err := engine.TryZipPartitions(route(ratings, n), lists, query{k: e.k}.judgeLists).Collect()
	if err != nil {
		return Score{}, err
	}
	score, err := scoreOf(parts, e.k, "their users have no lists")
	score.RMSE = math.NaN()
	return score, err
}

func (q query) judgeLists(ctx context.Context, _ int, bundles []bundle, lists []ratedList) ([]tally, error) {
	byUser := make(map[int][]int, len(lists))
	for i, list := range lists {
		if byUser[list.Key] = list.Value[:min(q.k, len(list.Value))]; len(byUser) <= i {
			return nil, fmt.Errorf("als: user %d has two lists", list.Key)
		}
	}
	var t tally
	relevant := groupProducts(slices.Concat(bundles...))
	for _, user := range slices.Sorted(maps.Keys(relevant)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.Rows += len(relevant[user])
		products, listed := byUser[user]
		if !listed {
			t.Cold += len(relevant[user])
			continue
		}
		list := make([]candidate, len(products))
		for i, product := range products {
			list[i].id = product
		}
		t.addList(list, relevant[user], q.k)
	}
	return []tally{t}, nil
}

// Contender is a row of a comparison. [Entry] makes one.
type Contender struct {
	name        string
	recommender Recommender
	options     []RecommendOption
}

// Entry names a recommender for [Compare], with the options that its lists are made with.
func Entry(name string, r Recommender, options ...RecommendOption) Contender {
	return Contender{name, r, slices.Clone(options)}
}

// NamedScore is the score of one [Entry].
type NamedScore struct {
	Name string
	Score
}

// String gives the name and the score.
func (s NamedScore) String() string { return s.Name + ": " + s.Score.String() }

// Comparison displays as a table with a row for each entry.
type Comparison []NamedScore

// Compare evaluates each entry on the same ratings, with lists of k products, and returns the scores in that order. It
// reads the ratings once. The RMSE of an [Implicit] model is NaN here, since it does not predict ratings.
func Compare(ratings engine.RDD[Rating], k int, entries ...Contender) (_ Comparison, err error) {
	defer algo.Begin("als.Compare").End(&err)
	if len(entries) == 0 {
		return nil, errors.New("als: there is nothing to compare: pass an als.Entry for each recommender")
	}
	if err := checkK(k); err != nil {
		return nil, err
	}
	if ratings, err = setAside(ratings); err != nil {
		return nil, err
	}
	scores := make(Comparison, len(entries))
	for i, e := range entries {
		if e.recommender == nil {
			return nil, fmt.Errorf("als: the entry %q has no recommender", e.name)
		}
		score, err := judge(e.recommender, ratings, k, e.options)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", e.name, err)
		}
		scores[i] = NamedScore{e.name, score}
	}
	return scores, nil
}

// judge is Evaluate for a table. With a k of zero it makes no lists.
func judge(r Recommender, ratings engine.RDD[Rating], k int, restrictions []RecommendOption) (Score, error) {
	var options []EvaluateOption
	if k != 0 {
		options = append(options, AtK(k))
	}
	for _, option := range restrictions {
		options = append(options, option)
	}
	score, err := r.Evaluate(ratings, options...)
	if m, ok := r.(interface{ isImplicit() bool }); ok && m.isImplicit() {
		score.RMSE = math.NaN()
	}
	return score, err
}

func (m *Model) isImplicit() bool { return m.settings.implicit }

// setAside reads ratings once, into temporary files, for a call that needs them several times.
func setAside(ratings engine.RDD[Rating]) (engine.RDD[Rating], error) {
	kept := engine.Map(ratings, func(r Rating) Rating { return r }) // A checkpoint changes its data set.
	_, err := algo.Checkpoint(kept)
	return kept, err
}

// scoreColumns are the measures of a score as a table shows them. The RMSE is nil if there is none.
type scoreColumns struct {
	RMSE                         *float64
	Precision, Recall, NDCG, MAP float64
}

func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

func (s Score) columns() scoreColumns {
	c := scoreColumns{nil, rounded(s.Precision), rounded(s.Recall), rounded(s.NDCG), rounded(s.MAP)}
	if !math.IsNaN(s.RMSE) {
		c.RMSE = new(rounded(s.RMSE))
	}
	return c
}

// DisplayTable lays out the table, and warns if its means are over different users.
func (c Comparison) DisplayTable() (rows any, notes []string, summary string) {
	type row struct {
		Name                         string
		RMSE                         *float64
		Precision, Recall, NDCG, MAP float64
		Users                        int
	}
	if len(c) == 0 {
		return nil, nil, "no entries"
	}
	table := make([]row, len(c))
	for i, entry := range c {
		s := entry.columns()
		table[i] = row{entry.Name, s.RMSE, s.Precision, s.Recall, s.NDCG, s.MAP, entry.Users}
	}
	summary = fmt.Sprintf("lists of %d, on %d ratings", c[0].K, c[0].Rows)
	if slices.ContainsFunc(c, func(entry NamedScore) bool { return entry.Users != c[0].Users }) {
		summary += "; the entries have lists for different users, so compare them with care"
	}
	return table, nil, summary
}
