package als

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// Grid says what [Search] tries, and how it judges.
type Grid struct {
	// Each rank is tried with each penalty. An empty list stands for the one value that the options give.
	Ranks     []int
	RegParams []float64
	// K, if it is not zero, has models judged by the NDCG of their lists of K products, in place of their RMSE. For
	// [Implicit] models it is 10 by default.
	K int
	// Recommend holds the options that those lists are made with, such as [MinRatings].
	Recommend []RecommendOption
}

// Trial is one point of a grid, with its score on the validation ratings.
type Trial struct {
	Rank     int
	RegParam float64
	Score
}

// String gives the point and its score.
func (t Trial) String() string {
	return fmt.Sprintf("rank %d, RegParam %g: %v", t.Rank, t.RegParam, t.Score)
}

// Measure returns the name and the value of what the trial was judged by: "RMSE" or "NDCG".
func (t Trial) Measure() (name string, value float64) {
	if t.K > 0 {
		return "NDCG", t.NDCG
	}
	return "RMSE", t.RMSE
}

func (t Trial) beats(other Trial) bool {
	if t.K > 0 {
		return t.NDCG > other.NDCG
	}
	return t.RMSE < other.RMSE
}

// SearchResult displays as a table of the trials. display.ALSSearch charts it.
type SearchResult struct {
	// Trials are in the order of rank, then of penalty.
	Trials []Trial
	// Best is the model of the trial Chosen. Of equal trials that is the first.
	Best   *Model
	Chosen Trial
}

// Search fits a model to train for each point of the grid, and judges it on validation. Each is the model that [Fit]
// would return, but the ratings are read and laid out in blocks only once. Only the best model stays persisted.
//
// The best score flatters its model, which was chosen for it. For a fair figure, hold out a third set of ratings.
func Search(train, validation engine.RDD[Rating], grid Grid, options ...Option) (_ *SearchResult, err error) {
	defer algo.Begin("als.Search").End(&err)
	points, err := grid.points(options)
	if err != nil {
		return nil, err
	}
	if validation, err = setAside(validation); err != nil {
		return nil, err
	}
	t := newTraining(train, points[0])
	defer t.release(&err)
	if err := t.link(); err != nil {
		return nil, err
	}
	algo.Current().Iterate(len(points) * t.maxIter)
	result := new(SearchResult)
	for _, s := range points {
		if err := result.try(t, s, validation, grid); err != nil {
			if result.Best != nil {
				result.Best.releaseFactors()
			}
			return nil, fmt.Errorf("at rank %d and RegParam %g: %w", s.rank, s.regParam, err)
		}
	}
	return result, nil
}

// points returns the settings of every trial, and fills in the grid's defaults.
func (g *Grid) points(options []Option) (points []settings, _ error) {
	base, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	switch {
	case g.K < 0:
		return nil, checkK(g.K)
	case base.implicit:
		g.K = cmp.Or(g.K, 10)
	case g.K == 0 && len(g.Recommend) > 0:
		return nil, errors.New("als: the grid's Recommend is for lists, so set its K too")
	}
	for _, rank := range distinctOr(g.Ranks, base.rank) {
		for _, regParam := range distinctOr(g.RegParams, base.regParam) {
			s, err := newSettings(append(slices.Clip(options), Rank(rank), RegParam(regParam)))
			if err != nil {
				return nil, err
			}
			points = append(points, s)
		}
	}
	return points, nil
}

func distinctOr[T cmp.Ordered](values []T, otherwise T) []T {
	if len(values) == 0 {
		return []T{otherwise}
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func (r *SearchResult) try(t *training, s settings, validation engine.RDD[Rating], grid Grid) error {
	model, err := t.fit(s)
	if err != nil {
		return err
	}
	score, err := judge(model, validation, grid.K, grid.Recommend)
	trial := Trial{s.rank, s.regParam, score}
	if r.Trials = append(r.Trials, trial); err == nil && (r.Best == nil || trial.beats(r.Chosen)) {
		r.Best, r.Chosen, model = model, trial, r.Best
	}
	if model != nil {
		model.releaseFactors()
	}
	return err
}

// String names the best trial, and says if it is at an end of the grid, beyond which there may be better.
func (r *SearchResult) String() string {
	name, value := r.Chosen.Measure()
	text := fmt.Sprintf("the best %s is %v, at rank %d and RegParam %g", name, rounded(value), r.Chosen.Rank, r.Chosen.RegParam)
	if len(r.Trials) == 0 {
		return "no trials"
	}
	if low, high := r.Trials[0].RegParam, r.Trials[len(r.Trials)-1].RegParam; low < high && r.Chosen.RegParam == low && low > 0 {
		text += "; try lower penalties too"
	} else if low < high && r.Chosen.RegParam == high {
		text += "; try higher penalties too"
	}
	return text
}

// DisplayTable lays out the table.
func (r *SearchResult) DisplayTable() (rows any, notes []string, summary string) {
	type errorRow struct {
		Rank           int
		RegParam, RMSE float64
	}
	type listRow struct {
		Rank                         int
		RegParam                     float64
		RMSE                         *float64
		Precision, Recall, NDCG, MAP float64
	}
	var errorRows []errorRow
	var listRows []listRow
	for _, t := range r.Trials {
		s := t.columns()
		errorRows = append(errorRows, errorRow{t.Rank, t.RegParam, rounded(t.RMSE)})
		listRows = append(listRows, listRow{t.Rank, t.RegParam, s.RMSE, s.Precision, s.Recall, s.NDCG, s.MAP})
	}
	if r.Chosen.K == 0 {
		return errorRows, nil, r.String()
	}
	return listRows, nil, r.String()
}
