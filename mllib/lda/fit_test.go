package lda_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

// randomDocs returns dense documents in which half the counts are zero.
func randomDocs(n, vocabulary int) []lda.Document {
	random := rand.New(rand.NewPCG(1, 2))
	docs := make([]lda.Document, n)
	for i := range docs {
		for range vocabulary {
			docs[i].Counts = append(docs[i].Counts, float64(max(0, random.IntN(8)-3)))
		}
	}
	return docs
}

func fit(tb testing.TB, docs engine.RDD[lda.Document], options ...lda.Option) *lda.Model {
	tb.Helper()
	model, err := lda.Fit(docs, options...)
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func TestEMKeepsOnlyTheModel(t *testing.T) {
	sc := mltest.Context(t)
	model := fit(t, engine.Parallelize(sc, randomDocs(12, 11)), lda.EM, lda.MaxIter(100))
	mltest.WantPersisted(t, sc, "topicCounts-100", "tokenCounts-100")
	for _, entry := range sc.PersistentRDDs() {
		if entry.Owner != "lda.Model" || entry.CachedPartitions != entry.Partitions {
			t.Errorf("not the model's, or not cached: %+v", entry)
		}
	}
	before := model.TopicsMatrix()
	model.Unpersist()
	mltest.WantPersisted(t, sc)
	if !mat.Equal(before, model.TopicsMatrix()) {
		t.Error("Unpersist changed the topics")
	}
}

func TestLeakLeavesEachIterationsEdges(t *testing.T) {
	sc := mltest.Context(t)
	docs := engine.Parallelize(sc, randomDocs(12, 11))
	leaky := fit(t, docs, lda.EM, lda.MaxIter(100), lda.ReproduceLeak)
	if n := len(sc.PersistentRDDs()); n != 104 {
		t.Errorf("%d entries, want 101 of edges and 3 of vertices", n)
	}
	leaky.Unpersist()
	left := sc.PersistentRDDs()
	if len(left) != 100 {
		t.Errorf("%d entries after Unpersist, want the 100 that were shipped to", len(left))
	}
	for _, entry := range left {
		if !strings.HasPrefix(entry.Name, "tokenCounts-") || entry.CachedPartitions == 0 ||
			!strings.HasPrefix(entry.Site.Library, "mllib/lda/em.go:") || !strings.HasPrefix(entry.Site.User, "fit_test.go:") {
			t.Fatalf("leaked %+v", entry)
		}
	}
	if !mat.Equal(leaky.TopicsMatrix(), fit(t, docs, lda.EM, lda.MaxIter(100)).TopicsMatrix()) {
		t.Error("the leak changed the topics")
	}
}

func TestEMSharesOutEachTermsCount(t *testing.T) {
	docs := append(randomDocs(30, 9), lda.Document{}, lda.Document{Terms: []int{11, 2, 2}, Counts: []float64{0, 1, 2}})
	want := make([]float64, 12)
	for _, doc := range docs[:30] {
		for term, count := range doc.Counts {
			want[term] += count
		}
	}
	want[2] += 3
	topics := fit(t, engine.Parallelize(mltest.Context(t), docs), lda.EM, lda.K(3)).TopicsMatrix()
	if rows, columns := topics.Dims(); rows != 12 || columns != 3 {
		t.Fatalf("%d by %d, want 12 by 3", rows, columns)
	}
	for term, count := range want {
		if got := mat.Sum(topics.RowView(term)); math.Abs(got-count) > 1e-6*count {
			t.Errorf("term %d adds up to %v, want %v", term, got, count)
		}
	}
}

func TestResultDependsOnSeedAndNotOnCoresOrPartitions(t *testing.T) {
	docs := randomDocs(4200, 100) // Enough for two blocks.
	for _, optimizer := range []lda.Optimizer{lda.EM, lda.Online} {
		topics := func(master engine.Master, partitions int, seed int64) *mat.Dense {
			rdd := engine.Parallelize(mltest.Context(t, master), docs, engine.Partitions(partitions))
			return fit(t, rdd, optimizer, lda.K(3), lda.MaxIter(3), lda.Seed(seed)).TopicsMatrix()
		}
		want := topics("local[1]", 1, 1)
		if !mat.Equal(want, topics("local[4]", 7, 1)) {
			t.Errorf("%v: cores or partitions changed the topics", optimizer)
		}
		if mat.EqualApprox(want, topics("local[1]", 1, 2), 1e-6) {
			t.Errorf("%v: the seed changed nothing", optimizer)
		}
	}
}

func TestConcentrationsChangeTheTopics(t *testing.T) {
	docs := engine.Parallelize(mltest.Context(t), randomDocs(100, 10))
	for _, optimizer := range []lda.Optimizer{lda.EM, lda.Online} {
		usual := fit(t, docs, optimizer).TopicsMatrix()
		for i, option := range []lda.Option{lda.DocConcentration(3), lda.TopicConcentration(3)} {
			if mat.EqualApprox(usual, fit(t, docs, optimizer, option).TopicsMatrix(), 1e-6) {
				t.Errorf("%v: option %d changed nothing", optimizer, i)
			}
		}
	}
}

func TestBadInput(t *testing.T) {
	sc := mltest.Context(t)
	good := randomDocs(4, 4)
	with := func(doc lda.Document) []lda.Document { return append(slices.Clone(good), doc) }
	for _, c := range []struct {
		docs    []lda.Document
		options []lda.Option
		want    string
	}{
		{nil, nil, "no documents"},
		{[]lda.Document{{}, {Counts: []float64{0}}}, nil, "corpus is empty"},
		{good, []lda.Option{lda.K(1)}, "k is 1"},
		{good, []lda.Option{lda.MaxIter(-1)}, "MaxIter"},
		{good, []lda.Option{nil}, "nil"},
		{good, []lda.Option{lda.K(10_001)}, "at most 10000"},
		{good, []lda.Option{lda.VocabSize(1 << 30)}, "limit"},
		{good, []lda.Option{lda.VocabSize(3)}, "term 3, but VocabSize is 3"},
		{good, []lda.Option{lda.LearningOffset(0)}, "LearningOffset"},
		{good, []lda.Option{lda.LearningDecay(math.Inf(1))}, "LearningDecay"},
		{good, []lda.Option{lda.SubsamplingRate(1.5)}, "SubsamplingRate"},
		{good, []lda.Option{lda.CheckpointInterval(0)}, "CheckpointInterval"},
		{good, []lda.Option{lda.DocConcentration()}, "0 values"},
		{good, []lda.Option{lda.DocConcentration(2, 3)}, "2 values"},
		{good, []lda.Option{lda.EM, lda.K(2), lda.DocConcentration(2, 3)}, "differs"},
		{good, []lda.Option{lda.Online, lda.ReproduceLeak}, "needs lda.EM"},
		{good, []lda.Option{lda.EM, lda.DocConcentration(1)}, "DocConcentration"},
		{good, []lda.Option{lda.TopicConcentration(math.NaN())}, "TopicConcentration"},
		{with(lda.Document{Counts: []float64{1, -1}}), nil, "document 4 (counting from 0): term 1 has the count -1"},
		{with(lda.Document{Counts: []float64{math.NaN()}}), nil, "NaN"},
		{with(lda.Document{Terms: []int{-1}, Counts: []float64{1}}), nil, "term -1"},
		{with(lda.Document{Terms: []int{1, 2}, Counts: []float64{1}}), nil, "2 terms but 1 counts"},
		{with(lda.Document{Terms: []int{2e9}, Counts: []float64{1}}), nil, "limit"},
		{with(lda.Document{Counts: []float64{1e308, 1e308}}), nil, "beyond the limits"},
	} {
		for _, optimizer := range []lda.Option{lda.EM, lda.Online} {
			_, err := lda.Fit(engine.Parallelize(sc, c.docs, engine.Partitions(3)), append([]lda.Option{optimizer}, c.options...)...)
			mltest.WantError(t, err, c.want)
			mltest.WantPersisted(t, sc)
		}
	}
	if _, err := lda.Fit(engine.RDD[lda.Document]{}); err == nil {
		t.Error("the zero RDD was fitted")
	}
}

func TestCancelledFitLeavesNothing(t *testing.T) {
	for _, c := range []struct {
		once    string
		options []lda.Option
	}{
		{"documents", nil},
		{"tokenCounts-2", []lda.Option{lda.EM}},
		{"tokenCounts-9", []lda.Option{lda.EM, lda.ReproduceLeak}},
	} {
		sc := mltest.Context(t)
		mltest.CancelOnce(t, sc, c.once, func(ctx context.Context) error {
			docs := engine.Parallelize(sc, randomDocs(50, 20)).WithContext(ctx)
			_, err := lda.Fit(docs, append(c.options, lda.MaxIter(math.MaxInt))...)
			return err
		})
	}
}
