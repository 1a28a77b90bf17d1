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

// Score says how well a model predicts a set of ratings.
type Score struct {
	// RMSE is the root mean squared error over the rows that are not cold. It is NaN for [Popularity] and [Lists].
	RMSE float64
	// Rows counts all the rows, cold ones included.
	Rows int
	// ColdRows counts the rows whose user or product was not in the training ratings.
	ColdRows int

	// K is the length of the lists that were judged. It and the fields below are zero without [AtK].
	K int
	// Users counts the users who have a row and a list. Each measure is a mean over them.
	// A user's relevant products are those of their rows, whatever the rating, and a hit is one of them in their list.
	Users int
	// Precision is the hits over K, and Recall is the hits over the number of relevant products.
	Precision, Recall float64
	// NDCG is the sum over hits of 1/log₂(1 + place), as a share of that of a perfect list.
	NDCG float64
	// MAP is the sum over hits of the precision down to that place, over the lesser of K and the relevant products.
	MAP float64
}

// String gives the fields that were measured.
func (s Score) String() string {
	text := fmt.Sprintf("{RMSE:%v Rows:%d ColdRows:%d", s.RMSE, s.Rows, s.ColdRows)
	if s.K > 0 {
		text += fmt.Sprintf(" K:%d Users:%d Precision:%.4g Recall:%.4g NDCG:%.4g MAP:%.4g", s.K, s.Users, s.Precision, s.Recall, s.NDCG, s.MAP)
	}
	return text + "}"
}

// EvaluateOption adjusts a call of [Model.Evaluate]. It is [AtK] or a [RecommendOption].
type EvaluateOption interface{ adjust(*evaluation) }

type evaluation struct {
	ranked  bool
	k       int
	options []RecommendOption
}

type atK int

func (k atK) adjust(e *evaluation) { e.ranked, e.k = true, int(k) }

// AtK adds the ranking measures, for the k products that [Model.RecommendProducts] gives each user. They take a
// prediction of every product for each user who has a row, where the RMSE takes one for each row.
func AtK(k int) EvaluateOption { return atK(k) }

func newEvaluation(options []EvaluateOption) (e evaluation, err error) {
	for _, option := range options {
		if option == nil {
			return e, errNilOption
		}
		option.adjust(&e)
	}
	if e.ranked {
		err = checkK(e.k)
	}
	return e, err
}

// Evaluate compares the model's predictions with the ratings, which it reads once. It is an error if none of them can
// be predicted, or if one is not finite. [Compare] puts several scores side by side.
func (m *Model) Evaluate(ratings engine.RDD[Rating], options ...EvaluateOption) (_ Score, err error) {
	defer algo.Begin("Evaluate").End(&err)
	e, err := newEvaluation(options)
	var r request
	if err == nil && e.ranked {
		r, err = m.toUsers().request(e.k, e.options)
	}
	if err != nil {
		return Score{}, err
	}
	q := query{rank: m.width(), k: e.k, sieve: r.sieve, orPopular: r.orPopular}
	parts, err := withFactors(m, r.queries(m, &m.users), ratings, q.evaluate).Collect()
	if err != nil {
		return Score{}, err
	}
	score, err := scoreOf(parts, e.k, "their user or product was not in the training ratings")
	if m.settings.popularity {
		score.RMSE = math.NaN()
	}
	return score, err
}

func (q query) evaluate(ctx context.Context, _ int, bundles []bundle, factors []known) ([]tally, error) {
	p, rows := q.predictor(factors[0]), slices.Concat(bundles...)
	var t tally
	err := t.addErrors(ctx, p, rows)
	if err == nil && q.k > 0 {
		err = t.addLists(ctx, p, rows, q)
	}
	return []tally{t}, err
}

// A tally holds the sums behind a Score.
type tally struct {
	Rows, Cold, Users                     int
	Squares, Precision, Recall, NDCG, MAP float64
}

func (t *tally) addErrors(ctx context.Context, p predictor, rows []Rating) error {
	t.Rows += len(rows)
	for _, r := range rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.check(); err != nil {
			return err
		}
		if prediction, ok := p.predict(r.User, r.Product); ok {
			t.Squares += (prediction - r.Rating) * (prediction - r.Rating)
		} else {
			t.Cold++
		}
	}
	return nil
}

func (t *tally) addLists(ctx context.Context, p predictor, rows []Rating, q query) error {
	relevant, products := groupProducts(rows), q.sieve.apply(p.products)
	for _, user := range slices.Sorted(maps.Keys(relevant)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if x := p.users.Factors.find(user, p.rank); x != nil || q.orPopular {
			t.addList(top(x, products, q.k, p.users.leftOut(user)), relevant[user], q.k)
		}
	}
	return nil
}

// addList judges one user's list as Spark's RankingMetrics does. It reorders the relevant products.
func (t *tally) addList(list []candidate, relevant []int, k int) {
	slices.Sort(relevant)
	relevant = slices.Compact(relevant)
	var hits, gain, bestGain, precisions float64
	found := make([]bool, len(relevant))
	for i, c := range list {
		if at, hit := slices.BinarySearch(relevant, c.id); hit && !found[at] {
			found[at] = true
			hits++
			gain += 1 / math.Log2(float64(i+2))
			precisions += hits / float64(i+1)
		}
	}
	mostHits := min(k, len(relevant))
	for i := range mostHits {
		bestGain += 1 / math.Log2(float64(i+2))
	}
	t.Users++
	t.Precision += hits / float64(k)
	t.Recall += hits / float64(len(relevant))
	t.NDCG += gain / bestGain
	t.MAP += precisions / float64(mostHits)
}

func scoreOf(parts []tally, k int, whyCold string) (Score, error) {
	score, squares := Score{K: k}, 0.0
	for _, t := range parts {
		score.Rows += t.Rows
		score.ColdRows += t.Cold
		score.Users += t.Users
	}
	switch {
	case score.Rows == 0:
		return score, errors.New("als: there are no ratings to evaluate")
	case score.Rows == score.ColdRows && score.Users == 0:
		return score, fmt.Errorf("als: all %d ratings are cold: %s", score.Rows, whyCold)
	}
	users := float64(max(1, score.Users))
	for _, t := range parts {
		squares += t.Squares
		score.Precision += t.Precision / users
		score.Recall += t.Recall / users
		score.NDCG += t.NDCG / users
		score.MAP += t.MAP / users
	}
	score.RMSE = math.Sqrt(squares / float64(score.Rows-score.ColdRows))
	return score, nil
}
