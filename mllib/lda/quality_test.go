package lda_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

// kos returns the KOS blog corpus, with every tenth document held out.
func kos(tb testing.TB, sc *engine.Context) (train engine.RDD[lda.Document], test []lda.Document) {
	tb.Helper()
	lines, err := sc.TextFile(mltest.SharedData(tb, "kos/docword.kos.txt.gz")).Collect()
	if err != nil {
		tb.Fatal(err)
	}
	docs := make([]lda.Document, 3430)
	for _, line := range lines[3:] {
		var id, word, count int
		for i, field := range strings.Fields(line) {
			if *[]*int{&id, &word, &count}[i], err = strconv.Atoi(field); err != nil {
				tb.Fatal(err)
			}
		}
		doc := &docs[id-1]
		doc.Terms, doc.Counts = append(doc.Terms, word-1), append(doc.Counts, float64(count))
	}
	var kept []lda.Document
	for i, doc := range docs {
		if (i+1)%10 == 0 {
			test = append(test, doc)
		} else {
			kept = append(kept, doc)
		}
	}
	return engine.Parallelize(sc, kept), test
}

// completion fits each document's topic mixture to half its tokens and returns the mean loss on the other half.
func completion(phi *mat.Dense, docs []lda.Document) float64 {
	_, k := phi.Dims()
	phi.Apply(func(_, _ int, v float64) float64 { return v + 0.01 }, phi)
	for topic := range k {
		column := mat.Col(nil, topic, phi)
		phi.SetCol(topic, floats.ScaleTo(column, 1/floats.Sum(column), column))
	}
	loss, scored := 0.0, 0
	for _, doc := range docs {
		var halves [2][][]float64
		for i, term := range doc.Terms {
			for range int(doc.Counts[i]) {
				half := len(halves[0]) - len(halves[1])
				halves[half] = append(halves[half], phi.RawRowView(term))
			}
		}
		theta := mixture(halves[0], k)
		for _, token := range halves[1] {
			loss -= math.Log(floats.Dot(theta, token))
			scored++
		}
	}
	return loss / float64(scored)
}

func mixture(tokens [][]float64, k int) []float64 {
	theta, sum := make([]float64, k), make([]float64, k)
	floats.AddConst(1/float64(k), theta)
	for range 100 {
		clear(sum)
		for _, token := range tokens {
			floats.AddScaled(sum, 1/floats.Dot(theta, token), token)
		}
		floats.Mul(theta, sum)
		floats.AddConst(0.1, theta)
		floats.Scale(1/floats.Sum(theta), theta)
	}
	return theta
}

// Over three seeds Spark 4.1.2 scores 7.41 to 7.42 with EM and 7.62 to 7.74 online. One topic scores 7.90.
// Its bound for EM is NaN, so the one here is with the prior added to the counts.
func TestQualityMatchesSpark(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	sc := mltest.Context(t)
	train, test := kos(t, sc)
	heldOut := engine.Parallelize(sc, test)
	for _, c := range []struct {
		optimizer                     lda.Optimizer
		limit, sparksSum, sparksBound float64
	}{{lda.EM, 7.44, 419616, 10.66}, {lda.Online, 7.75, 361265, 10.85}} {
		var scores []float64
		for seed := range int64(3) {
			model := fit(t, train, c.optimizer, lda.K(20), lda.MaxIter(50), lda.Seed(seed+1))
			model.Unpersist()
			if sum := mat.Sum(model.TopicsMatrix()); math.Abs(sum/c.sparksSum-1) > 0.03 {
				t.Errorf("%v: the topics add up to %.0f, and Spark's to %.0f", c.optimizer, sum, c.sparksSum)
			}
			scores = append(scores, math.Log(must(model.Perplexity(heldOut))))
			if seed == 0 {
				wantNear(t, "the logarithm of the perplexity", scores[0], completion(model.TopicsMatrix(), test), 1e-9)
				wantNear(t, "LogPerplexity", must(model.LogPerplexity(heldOut)), c.sparksBound, 0.1*c.sparksBound)
			}
			if c.optimizer == lda.EM {
				wantNear(t, "TrainingLogLikelihood", must(model.TrainingLogLikelihood()), -3061000, 9000)
				wantNear(t, "LogPrior", must(model.LogPrior()), -663500, 3000)
			}
		}
		t.Logf("%v: %.4f", c.optimizer, scores)
		if !(mltest.Median(scores) <= c.limit) {
			t.Errorf("%v: the median is above %v", c.optimizer, c.limit)
		}
	}
}

// On all the documents EM scores 1,675 after 50 iterations, and Online 2,126 with its defaults.
func TestDefaultsAreAsGoodAsEM(t *testing.T) {
	sc := mltest.Context(t)
	train, test := kos(t, sc)
	perplexity := func(docs engine.RDD[lda.Document], options ...lda.Option) float64 {
		return must(fit(t, docs, append(options, lda.K(20), lda.VocabSize(6906))...).Perplexity(engine.Parallelize(sc, test)))
	}
	few := engine.Parallelize(sc, must(train.Take(300)))
	whole, onFew, byEM := perplexity(train), perplexity(few), perplexity(few, lda.EM, lda.MaxIter(50))
	t.Logf("%.0f on all; on 300, %.0f against EM's %.0f", whole, onFew, byEM)
	if !(whole <= 1720 && onFew <= byEM) {
		t.Error("want at most 1,720, and no worse than EM")
	}
}

func BenchmarkSample(b *testing.B) {
	docs := lda.ReadLibSVM(mltest.Context(b), mltest.SharedData(b, "spark/sample_lda_libsvm_data.txt"))
	benchmarkFit(b, docs, lda.EM, lda.K(10), lda.MaxIter(100))
}

func BenchmarkEM(b *testing.B) {
	docs, _ := kos(b, mltest.Context(b))
	benchmarkFit(b, docs, lda.EM, lda.K(20), lda.MaxIter(50))
}

func BenchmarkOnline(b *testing.B) {
	docs, _ := kos(b, mltest.Context(b))
	benchmarkFit(b, docs, lda.Online, lda.K(20), lda.MaxIter(200))
}

func benchmarkFit(b *testing.B, docs engine.RDD[lda.Document], options ...lda.Option) {
	if _, err := docs.Cache().Count(); err != nil {
		b.Fatal(err)
	}
	var history []float64
	for b.Loop() {
		model := fit(b, docs, append(options, lda.Seed(1))...)
		model.Unpersist()
		history = model.LikelihoodHistory()
	}
	b.ReportMetric(history[len(history)-1], "loglik/token")
}
