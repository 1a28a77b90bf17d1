package lda_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

var optimizers = []lda.Optimizer{lda.EM, lda.Online}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantNear(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, within)
	}
}

// twoThemes returns documents that use terms 0 to 2 and terms 3 to 5 by turns.
func twoThemes(n int) []lda.Document {
	docs := randomDocs(n, 3)
	for i := range docs {
		floats.AddConst(2, docs[i].Counts)
		docs[i].Label, docs[i].Terms = float64(i), []int{i % 2 * 3, i%2*3 + 1, i%2*3 + 2}
	}
	return docs
}

// quickly has either optimizer separate the two themes.
func quickly(optimizer lda.Optimizer, more ...lda.Option) []lda.Option {
	return append([]lda.Option{
		optimizer, lda.K(2), lda.MaxIter(30), lda.DocConcentration(1.1), lda.LearningOffset(1), lda.SubsamplingRate(0.5),
	}, more...)
}

func TestMixturesFindTheTheme(t *testing.T) {
	sc := mltest.Context(t)
	docs := twoThemes(40)
	for _, optimizer := range optimizers {
		model := fit(t, engine.Parallelize(sc, docs), quickly(optimizer, lda.VocabSize(7))...)
		mixtures := must(model.Transform(engine.Parallelize(sc, docs, engine.Partitions(3))).Collect())
		first := floats.MaxIdx(mixtures[0].Topics)
		for i, doc := range docs {
			one := must(model.TopicDistribution(doc))
			if mixtures[i].Label != doc.Label || !slices.Equal(one, mixtures[i].Topics) || one[(first+i)%2] < 0.8 {
				t.Fatalf("%v: document %d has %v alone, and %v in a data set", optimizer, i, one, mixtures[i])
			}
			wantNear(t, "a mixture's sum", floats.Sum(one), 1, 1e-12)
		}
		if empty := must(model.TopicDistribution(lda.Document{})); !slices.Equal(empty, []float64{0, 0}) {
			t.Errorf("%v: an empty document has %v", optimizer, empty)
		}
	}
}

// Term 6 is in no document of the corpus, which makes Spark's bound NaN for EM.
func TestScoresAreFiniteAndPreferTheBetterModel(t *testing.T) {
	sc := mltest.Context(t)
	train := engine.Parallelize(sc, twoThemes(40))
	test := engine.Parallelize(sc, append(twoThemes(200), lda.Document{}, lda.Document{Terms: []int{6, 0}, Counts: []float64{2.5, 1}}))
	for _, optimizer := range optimizers {
		good := fit(t, train, quickly(optimizer, lda.VocabSize(7))...)
		poor := fit(t, train, quickly(optimizer, lda.VocabSize(7), lda.MaxIter(0))...)
		wantNear(t, "the perplexity of three equal terms", must(good.Perplexity(test)), 3, 0.2)
		if a, b := must(good.Perplexity(test)), must(poor.Perplexity(test)); !(a < b) || math.IsInf(b, 0) {
			t.Errorf("%v: the perplexity is %v after fitting and %v before", optimizer, a, b)
		}
		if a, b := must(good.LogLikelihood(test)), must(poor.LogLikelihood(test)); !(b < a && a < 0) || math.IsInf(b, 0) {
			t.Errorf("%v: the likelihood is %v after fitting and %v before", optimizer, a, b)
		}
	}
}

func TestHistoryHasEachIteration(t *testing.T) {
	sc := mltest.Context(t)
	docs, tokens := twoThemes(12), 0.0
	for _, doc := range docs {
		tokens += floats.Sum(doc.Counts)
	}
	rdd := engine.Parallelize(sc, docs)
	history := fit(t, rdd, quickly(lda.EM, lda.MaxIter(6))...).LikelihoodHistory()
	for n := range 7 {
		model := fit(t, rdd, quickly(lda.EM, lda.MaxIter(n))...)
		if !slices.Equal(model.LikelihoodHistory(), history[:n]) {
			t.Errorf("%d iterations give %v, and 6 give %v", n, model.LikelihoodHistory(), history)
		}
		if n > 0 {
			wantNear(t, "the training likelihood per token", must(model.TrainingLogLikelihood())/tokens, history[n-1], 1e-12)
		}
	}
	// Half of these batches are empty.
	online := fit(t, rdd, quickly(lda.Online, lda.SubsamplingRate(0.05), lda.MaxIter(60))...)
	history = online.LikelihoodHistory()
	if len(history) != 60 || !(floats.Sum(history[:5]) < floats.Sum(history[55:])) || slices.Max(history) >= 0 {
		t.Errorf("the online history is %v", history)
	}
	_, err := online.LogPrior()
	mltest.WantError(t, err, "lda.EM")
}

func TestEMNeverLowersItsObjective(t *testing.T) {
	docs := engine.Parallelize(mltest.Context(t), randomDocs(20, 15))
	last := math.Inf(-1)
	for n := range 8 {
		model := fit(t, docs, lda.EM, lda.K(8), lda.MaxIter(n), lda.DocConcentration(1.1))
		objective := must(model.TrainingLogLikelihood()) + must(model.LogPrior())
		if !(objective > last) {
			t.Errorf("iteration %d went from %v to %v", n, last, objective)
		}
		last = objective
	}
}

func TestOnlineOptionsTakeEffect(t *testing.T) {
	docs := engine.Parallelize(mltest.Context(t), randomDocs(100, 10))
	usual := fit(t, docs, lda.Online, lda.K(2))
	for i, option := range []lda.Option{lda.LearningOffset(10), lda.LearningDecay(0.9), lda.SubsamplingRate(0.5), lda.DocConcentration(0.5, 4)} {
		if mat.EqualApprox(usual.TopicsMatrix(), fit(t, docs, lda.Online, lda.K(2), option).TopicsMatrix(), 1e-4) {
			t.Errorf("option %d changed nothing", i)
		}
	}
	fixed := fit(t, docs, lda.K(2), lda.DocConcentration(0.5, 4), lda.OptimizeDocConcentration(false)).DocConcentration()
	if !slices.Equal(fixed, []float64{0.5, 4}) || slices.Contains(usual.DocConcentration(), 0.5) {
		t.Errorf("α is %v when fixed and %v when learnt", fixed, usual.DocConcentration())
	}
}

func TestCheckpointIntervalChangesNoTopic(t *testing.T) {
	docs := engine.Parallelize(mltest.Context(t), randomDocs(12, 11))
	want := fit(t, docs, lda.EM).TopicsMatrix()
	for _, interval := range []int{-1, 1, 3} {
		if !mat.Equal(want, fit(t, docs, lda.EM, lda.CheckpointInterval(interval)).TopicsMatrix()) {
			t.Errorf("an interval of %d changed the topics", interval)
		}
	}
}

func TestExtremesStayInRange(t *testing.T) {
	sc := mltest.Context(t)
	for _, scale := range []float64{1e-15, 1e-3, 1e6, 1e14} {
		docs := twoThemes(10)
		for _, doc := range docs {
			floats.Scale(scale, doc.Counts)
		}
		rdd := engine.Parallelize(sc, docs)
		for _, optimizer := range optimizers {
			for _, prior := range []float64{2e-12, 0.1, 1e11} {
				if optimizer == lda.EM {
					prior++
				}
				model := fit(t, rdd, quickly(optimizer, lda.K(9), lda.MaxIter(5), lda.DocConcentration(prior), lda.TopicConcentration(prior))...)
				all := floats.Sum(model.LikelihoodHistory()) + must(model.LogLikelihood(rdd))
				if math.IsNaN(all) || math.IsInf(all, 0) {
					t.Errorf("%v, counts of %v, priors of %v: the likelihoods add up to %v", optimizer, scale, prior, all)
				}
				wantNear(t, "a mixture's sum", floats.Sum(must(model.TopicDistribution(docs[0]))), 1, 1e-9)
				if optimizer == lda.EM {
					wantNear(t, "the share of term 0's count that EM kept", mat.Sum(model.TopicsMatrix().RowView(0))/
						(docs[0].Counts[0]+docs[2].Counts[0]+docs[4].Counts[0]+docs[6].Counts[0]+docs[8].Counts[0]), 1, 1e-4)
				}
			}
		}
	}
}

func TestDescribeTopicsAgreesWithSorting(t *testing.T) {
	model := fit(t, engine.Parallelize(mltest.Context(t), randomDocs(5, 40)), lda.EM, lda.K(3), lda.VocabSize(50))
	for _, n := range []int{-1, 0, 1, 3, 45, 99} {
		for k, topic := range model.DescribeTopics(n) {
			weights, want := mat.Col(nil, k, model.TopicsMatrix()), make([]int, 50)
			for term := range want {
				want[term] = term
			}
			slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
			if want = want[:min(max(n, 0), 50)]; !slices.Equal(topic.Terms, want) {
				t.Errorf("topic %d has %v, want %v", k, topic.Terms, want)
			}
		}
	}
}

func TestModelRefusesBadInput(t *testing.T) {
	sc := mltest.Context(t)
	model := fit(t, engine.Parallelize(sc, twoThemes(4)))
	for want, doc := range map[string]lda.Document{
		"NaN":                     {Counts: []float64{math.NaN()}},
		"count -1":                {Counts: []float64{-1}},
		"term 6 is beyond":        {Terms: []int{6}, Counts: []float64{1}},
		"1 terms but 0 counts":    {Terms: []int{0}},
		"the documents are empty": {},
	} {
		docs := engine.Parallelize(sc, []lda.Document{doc})
		_, err := model.Perplexity(docs)
		mltest.WantError(t, err, want)
		_, err = model.LogLikelihood(docs)
		mltest.WantError(t, err, want)
		if !strings.Contains(want, "empty") {
			_, err = model.TopicDistribution(doc)
			mltest.WantError(t, err, want)
			_, err = model.Transform(docs).Count()
			mltest.WantError(t, err, want)
		}
	}
	_, err := model.WithWords([]string{"one"})
	mltest.WantError(t, err, "6 terms", "only 1")
}
