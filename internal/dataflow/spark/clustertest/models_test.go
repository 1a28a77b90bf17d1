package clustertest

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/lda"
	"github.com/sluice/sluice/mllib/text"
)

// A modelRun holds what a program found on one back end.
type modelRun struct {
	*testing.T
	sc    *engine.Context
	found []any
}

// note records the results of a call, of which the last may be an error.
func (r *modelRun) note(results ...any) {
	r.Helper()
	if err, failed := results[len(results)-1].(error); failed {
		r.Fatal(err)
	}
	r.found = append(r.found, results[0])
}

func (r *modelRun) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

// sameModels runs a program on both back ends. It must find exactly the same, and leave nothing persisted.
func sameModels(t *testing.T, program func(*modelRun)) {
	cluster := &modelRun{T: t, sc: sparktest.Context(t)}
	sc, err := engine.NewContext()
	cluster.must(err)
	defer func() { cluster.must(sc.Close()) }()
	embedded := &modelRun{T: t, sc: sc}
	for _, r := range []*modelRun{embedded, cluster} {
		r.sc.UnpersistAll()
		if program(r); len(r.sc.PersistentRDDs()) > 0 {
			t.Errorf("%v still has %v", r.sc, r.sc.PersistentRDDs())
		}
	}
	for i, want := range embedded.found {
		if got := cluster.found[i]; !reflect.DeepEqual(got, want) {
			t.Errorf("result %d is\n%v\non the cluster, and embedded\n%v", i, got, want)
		}
	}
}

func (r *modelRun) ratings() engine.RDD[als.Rating] {
	var rows []als.Rating
	for i := range 120 {
		rows = append(rows, als.Rating{User: i % 17, Product: i * i % 23, Rating: float64(1 + i%5)})
	}
	return engine.Parallelize(r.sc, rows, engine.Partitions(2))
}

func TestExplicitALS(t *testing.T) {
	sameModels(t, func(r *modelRun) {
		ratings, dir := r.ratings(), filepath.Join(r.TempDir(), "model")
		r.note(als.AnalyzeBlocks(ratings, 2, 2))
		fitted, err := als.Fit(ratings, als.Rank(3), als.MaxIter(1), als.Blocks(2, 2))
		r.must(err)
		defer fitted.Unpersist()
		r.note(fitted.Loss())
		if times := fitted.BlockTimes(); len(times) != 4 || !slices.ContainsFunc(times, func(b als.BlockTime) bool { return b.Measured > 0 }) {
			r.Errorf("the block times are %v", times)
		}
		r.must(fitted.Save(dir, als.SaveRated))
		loaded, err := als.Load(r.sc, dir)
		r.must(err)
		defer loaded.Unpersist()
		r.note(loaded.Evaluate(ratings, als.AtK(3), als.IncludeRated))
		r.note(loaded.RecommendProductsForUsers(2).Collect())
	})
}

func TestRecommenderWorkflow(t *testing.T) {
	sameModels(t, func(r *modelRun) {
		train, test, err := als.SplitByUser(r.ratings(), 0.25, 1)
		r.must(err)
		found, err := als.Search(train, test, als.Grid{RegParams: []float64{0.1, 1}}, als.Biases, als.Rank(2), als.MaxIter(1), als.Blocks(1, 1))
		r.must(err)
		defer found.Best.Unpersist()
		r.note(found.Trials)
		odd := als.Where(func(id int) bool { return id%2 == 1 })
		r.note(found.Best.WithNames(map[int]string{1: "tea"}).RecommendProductsForUsers(2, odd, als.MinRatings(3)).Collect())
		own := engine.Parallelize(r.sc, []engine.Pair[int, []int]{{Key: 1, Value: []int{1, 2, 4}}}, engine.Partitions(1))
		score, err := als.Lists(own).Evaluate(test, als.AtK(3))
		r.note(score.NDCG, err)
	})
}

func TestTopicWorkflow(t *testing.T) {
	dir := t.TempDir()
	for i, content := range []string{"new york fox", "hen in new york", "fox hen owl"} {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sameModels(t, func(r *modelRun) {
		docs, _, err := text.Vectorize(r.sc.WholeTextFiles(dir, engine.Partitions(1)), text.Pairs(2), text.MinLength(3))
		r.must(err)
		model, err := lda.Fit(docs, lda.K(2), lda.MaxIter(1), lda.SubsamplingRate(1))
		r.must(err)
		r.note(model.Coherence(docs, 3))
		r.note(model.TopDocuments(docs, 2))
	})
}

func TestImplicitALS(t *testing.T) {
	sameModels(t, func(r *modelRun) {
		// At this rank the factors are rotated, and shipped without their padding.
		model, err := als.Fit(r.ratings(), als.Implicit, als.Rank(33), als.MaxIter(1), als.Blocks(2, 2))
		r.must(err)
		defer model.Unpersist()
		r.note(model.Loss())
		r.note(model.RecommendProducts(4, 3))
	})
}

func (r *modelRun) documents(partitions int) engine.RDD[lda.Document] {
	var docs []lda.Document
	for i := range 20 {
		docs = append(docs, lda.Document{Label: float64(i), Terms: []int{i % 3, 3 + i%5}, Counts: []float64{2, float64(1 + i%4)}})
	}
	return engine.Parallelize(r.sc, docs, engine.Partitions(partitions))
}

func TestEMLeaksOnlyWhenAsked(t *testing.T) {
	sameModels(t, func(r *modelRun) {
		for _, leak := range []bool{false, true} {
			options, want := []lda.Option{lda.EM, lda.K(2), lda.MaxIter(2)}, []string(nil)
			if leak {
				options, want = append(options, lda.ReproduceLeak), []string{"tokenCounts-0", "tokenCounts-1"}
			}
			model, err := lda.Fit(r.documents(1), options...)
			r.must(err)
			r.note(model.TopicsMatrix())
			r.note(model.LikelihoodHistory())
			model.Unpersist()
			var left []string
			for _, entry := range r.sc.PersistentRDDs() {
				if entry.CachedPartitions > 0 && entry.MemoryBytes > 0 {
					left = append(left, entry.Name)
				}
			}
			if r.sc.UnpersistAll() != len(want) || !slices.Equal(left, want) {
				r.Errorf("%v with leak %t keeps %q, want %q", r.sc, leak, left, want)
			}
		}
	})
}

func TestOnlineLDA(t *testing.T) {
	sameModels(t, func(r *modelRun) {
		docs := r.documents(2)
		model, err := lda.Fit(docs, lda.K(2), lda.MaxIter(2), lda.SubsamplingRate(1))
		r.must(err)
		r.note(model.TopicsMatrix())
		r.note(model.LogLikelihood(docs))
		r.note(model.Perplexity(docs))
		r.note(model.Transform(docs).Collect())
		r.note(engine.TryMap(docs, model.TopicDistribution).Collect())
	})
}

func TestGraphAlgorithms(t *testing.T) {
	sameModels(t, func(r *modelRun) {
		edges := []graph.Edge[float64]{{Src: 1, Dst: 2, Attr: 1}, {Src: 2, Dst: 3, Attr: 2}, {Src: 7, Dst: 8, Attr: 3}, {Src: 1, Dst: 3, Attr: 5}}
		g := graph.FromEdges(engine.Parallelize(r.sc, edges, engine.Partitions(2)), 0.0)
		ranks, err := graph.PageRank(g, graph.MaxIter(1))
		r.must(err)
		r.note(ranks.Collect())
		ranks.Unpersist()
		labels, err := graph.ConnectedComponents(g)
		r.must(err)
		r.note(labels.Collect())
		labels.Unpersist()
		longest, err := graph.Pregel(g, 0, func(_ int, value, message float64) float64 { return max(value, message) },
			func(e graph.Triplet[float64, float64]) graph.Messages[float64] {
				return graph.ToDst(e.SrcAttr + e.Attr)
			},
			func(a, b float64) float64 { return max(a, b) }, graph.MaxIter(1))
		r.must(err)
		r.note(longest.Vertices().Collect())
		longest.Unpersist()
	})
}

func TestText(t *testing.T) {
	sameModels(t, func(r *modelRun) {
		texts := engine.Parallelize(r.sc, strings.Split("The cat sat|A cat and a dog|The dog sat down", "|"), engine.Partitions(2))
		docs, vocabulary, err := text.Vectorize(texts, text.StopWords("the"), text.MinDF(2))
		r.must(err)
		r.note(vocabulary.Terms())
		r.note(docs.Collect())
		indexed, _, _, err := text.IndexRatings(engine.Map(r.ratings(), func(r als.Rating) text.Rating {
			return text.Rating{User: fmt.Sprint(r.User), Product: fmt.Sprint(r.Product), Rating: r.Rating}
		}))
		r.must(err)
		r.note(indexed.Collect())
	})
}
