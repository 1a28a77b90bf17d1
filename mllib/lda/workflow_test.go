package lda_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

// planted returns documents that are each mostly about one of k topics, which have 12 terms of their own.
func planted(seed uint64, n, k, length int) []lda.Document {
	random, docs := rand.New(rand.NewPCG(seed, 1)), make([]lda.Document, n)
	for i := range docs {
		docs[i].Name = fmt.Sprint("note ", i)
		for range length {
			topic := i % k
			if random.IntN(10) == 0 {
				topic = random.IntN(k)
			}
			docs[i].Terms, docs[i].Counts = append(docs[i].Terms, 12*topic+random.IntN(12)), append(docs[i].Counts, 1)
		}
	}
	return docs
}

func TestCoherenceFollowsItsDefinition(t *testing.T) {
	sc := mltest.Context(t)
	model := fit(t, engine.Parallelize(sc, planted(1, 60, 3, 20)), lda.K(3))
	always := lda.Document{Counts: slices.Repeat([]float64{2}, 36)}
	for name, docs := range map[string][]lda.Document{
		"mixed":  append(planted(2, 25, 3, 6), lda.Document{}, lda.Document{Counts: []float64{0, 1, 0}}),
		"always": {always, always},
		"never":  {{}},
	} {
		share := func(terms ...int) (p float64) {
			for _, doc := range docs {
				if !slices.ContainsFunc(terms, func(term int) bool {
					return !slices.Contains(doc.Terms, term) && (doc.Terms != nil || term >= len(doc.Counts) || doc.Counts[term] == 0)
				}) {
					p++
				}
			}
			return p / float64(len(docs))
		}
		for _, n := range []int{2, 14, 99} {
			got := must(model.Coherence(engine.Parallelize(sc, docs, engine.Partitions(3)), n))
			for _, topic := range model.DescribeTopics(n) {
				var sum, pairs float64
				for i, a := range topic.Terms {
					for _, b := range topic.Terms[:i] {
						npmi := math.Log(share(a)*share(b))/math.Log(share(a, b)) - 1
						if pairs++; share(a, b) == 0 || share(a, b) == 1 {
							npmi = 2*share(a, b) - 1
						}
						sum += npmi
					}
				}
				wantNear(t, fmt.Sprint(name, ", the coherence of ", n), got[topic.Topic], sum/pairs, 1e-12)
			}
		}
	}
	_, err := model.Coherence(engine.Parallelize(sc, []lda.Document{always}), 1)
	mltest.WantError(t, err, "at least 2 terms")
	_, err = model.Coherence(engine.EmptyRDD[lda.Document](sc), 5)
	mltest.WantError(t, err, "no documents")
	_, err = model.Coherence(engine.Parallelize(sc, []lda.Document{{Name: "odd.txt", Terms: []int{99}, Counts: []float64{1}}}), 5)
	mltest.WantError(t, err, `the document "odd.txt"`)
}

func TestTopDocumentsMatchTransform(t *testing.T) {
	sc, rows := mltest.Context(t), slices.Concat([]lda.Document{{}}, planted(1, 40, 3, 9), planted(1, 40, 3, 9))
	docs := engine.Parallelize(sc, rows, engine.Partitions(4))
	model := fit(t, docs, lda.K(3))
	mixtures := must(model.Transform(docs).Collect())
	for _, n := range []int{1, 4, math.MaxInt} {
		before := sc.Jobs()
		top := must(model.TopDocuments(docs, n))
		if after := sc.Jobs(); after[len(after)-1].ID != before[len(before)-1].ID+1 {
			t.Error("it took more than one job")
		}
		for topic, got := range top {
			var want []lda.TopDocument
			for i, m := range mixtures[1:] {
				want = append(want, lda.TopDocument{Position: i + 1, Name: m.Name, Share: m.Topics[topic]})
			}
			slices.SortStableFunc(want, func(a, b lda.TopDocument) int { return cmp.Compare(b.Share, a.Share) })
			if want = want[:min(n, len(want))]; !slices.Equal(got, want) || got[0].Name != rows[got[0].Position].Name {
				t.Errorf("topic %d has %v, want %v", topic, got, want)
			}
		}
	}
}

func TestSearchFindsThePlantedNumber(t *testing.T) {
	mltest.WantNoFindings(t, planted(1, 120, 4, 25), func(t *testing.T, train engine.RDD[lda.Document]) func() {
		heldOut := append(planted(2, 20, 4, 25), lda.Document{Terms: []int{60, 1}, Counts: []float64{1, 3}})
		found := must(lda.Search(train, engine.Parallelize(train.Context(), heldOut), []int{8, 2, 4}))
		if found.Best.K() != 4 || len(found.Trials) != 3 || found.Trials[0].K != 2 || found.Trials[0].Perplexity < 1.3*found.Trials[1].Perplexity {
			t.Errorf("%v: %v", found, found.Trials)
		}
		return func() {}
	})
}

// Spark's prior for EM would add 50 tokens to each of these.
func TestDefaultsSuitShortDocumentsAndSmallCounts(t *testing.T) {
	sc := mltest.Context(t)
	for _, count := range []float64{1, 0.01} {
		docs := planted(3, 600, 6, 5)
		for _, doc := range docs {
			copy(doc.Counts, slices.Repeat([]float64{count}, 5))
		}
		found := map[int]bool{}
		for _, topic := range fit(t, engine.Parallelize(sc, docs), lda.K(6), lda.DocConcentration(0.1*count), lda.TopicConcentration(0.1*count)).DescribeTopics(8) {
			if group := slices.Min(topic.Terms) / 12; slices.Max(topic.Terms)/12 == group {
				found[group] = true
			}
		}
		if len(found) < 6 {
			t.Errorf("with counts of %v, only the topics %v were found", count, found)
		}
	}
	mltest.WantPersisted(t, sc)
}

func TestAnOptimizerOrScheduleKeepsSparksDefaults(t *testing.T) {
	docs := engine.Parallelize(mltest.Context(t), planted(1, 40, 2, 9))
	want := fit(t, docs, lda.Online).TopicsMatrix()
	for i, option := range []lda.Option{lda.MaxIter(20), lda.SubsamplingRate(0.05), lda.LearningOffset(1024), lda.LearningDecay(0.51)} {
		if !reflect.DeepEqual(fit(t, docs, option).TopicsMatrix(), want) {
			t.Errorf("option %d gives another fit than lda.Online", i)
		}
	}
}

func TestRelevantTermsPassOverCommonOnes(t *testing.T) {
	docs := engine.Parallelize(mltest.Context(t), []lda.Document{{Counts: []float64{900, 600, 0, 0}}, {Counts: []float64{900, 0, 600, 0}}})
	model := fit(t, docs, lda.K(2), lda.EM, lda.MaxIter(99), lda.DocConcentration(1.1))
	if !reflect.DeepEqual(must(model.RelevantTerms(3, 1)), model.DescribeTopics(3)) {
		t.Error("at 1, relevance is not weight")
	}
	for _, topic := range must(model.RelevantTerms(2, 0.3)) {
		if topic.Terms[1] != 0 || topic.Weights[1] < topic.Weights[0] {
			t.Errorf("got %v, want the common term second, though heavier", topic)
		}
	}
}

func TestDocumentsSavedWithoutNamesLoad(t *testing.T) {
	type before struct {
		Label  float64
		Terms  []int
		Counts []float64
	}
	sc, old, current := mltest.Context(t), t.TempDir(), t.TempDir()
	named := []lda.Document{{Label: 1, Terms: []int{2}, Counts: []float64{3}, Name: "a"}}
	if err := cmp.Or(engine.Parallelize(sc, []before{{1, []int{2}, []float64{3}}}).Save(old), engine.Parallelize(sc, named).Save(current)); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(must(engine.Load[lda.Document](sc, old).Collect()), must(engine.Load[lda.Document](sc, current).Collect())); got != `[{1 [2] [3]}] ["a":{1 [2] [3]}]` {
		t.Errorf("got %s", got)
	}
}

func ExampleModel_Coherence() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	docs := engine.Parallelize(sc, []lda.Document{
		{Name: "river.txt", Counts: []float64{9, 4, 0, 0}}, {Name: "bank.txt", Counts: []float64{0, 0, 8, 3}},
	})
	model, _ := lda.Fit(docs, lda.K(2))
	fmt.Println(model.Coherence(docs, 2))
	top, _ := model.TopDocuments(docs, 1)
	fmt.Println(slices.Sorted(slices.Values([]string{top[0][0].Name, top[1][0].Name})))
	// Output:
	// [1 1] <nil>
	// [bank.txt river.txt]
}

func ExampleSearch() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	docs := planted(1, 100, 3, 25)
	fmt.Println(lda.Search(engine.Parallelize(sc, docs[:90]), engine.Parallelize(sc, docs[90:]), []int{2, 3, 6}))
	// Output: coherence favours 3 topics <nil>
}
