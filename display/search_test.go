package display_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/lda"
)

func ExampleALSSearch() {
	search := &als.SearchResult{} // As als.Search returns it.
	for i, rmse := range []float64{0.91, 0.86, 0.88, 0.95, 0.85, 0.87} {
		search.Trials = append(search.Trials, als.Trial{Rank: 5 + i/3*15, RegParam: []float64{0.05, 0.15, 0.3}[i%3], Score: als.Score{RMSE: rmse}})
	}
	search.Chosen = search.Trials[4]
	fmt.Println(display.ALSSearch(search))
	// Output:
	// Search over ranks and penalties
	// RMSE (lower is better)
	//  RegParam    rank 5    rank 20
	//      0.05      0.91       0.95
	//      0.15      0.86       0.85*
	//       0.3      0.88       0.87
	// the best RMSE is 0.85, at rank 20 and RegParam 0.15
}

func ExampleTopicMap() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	model, _ := lda.Fit(engine.Parallelize(sc, []lda.Document{{Counts: []float64{300, 0}}, {Counts: []float64{0, 100}}}), lda.K(2))
	model, _ = model.WithWords([]string{"river", "loan"})
	for _, line := range strings.Split(display.TopicMap(model).String(), "\n")[1:] {
		fmt.Println(line[strings.Index(line, ": ")+2:]) // The larger topic is first.
	}
	// Output:
	// river, loan
	// loan, river
}

func TestSearchesAndTopicMapsAreDrawnSoundly(t *testing.T) {
	sc, err := engine.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = sc.Close() }()
	docs := engine.Parallelize(sc, []lda.Document{{Counts: []float64{3}}, {Counts: []float64{1}}})
	for _, k := range []int{2, 45} { // The topics are all the same.
		model, err := lda.Fit(docs, lda.K(k), lda.MaxIter(1))
		if err != nil {
			t.Fatal(err)
		}
		model, _ = model.WithWords([]string{"<b>&"})
		if svg := drawnSoundly(t, display.TopicMap(model)); strings.Contains(svg, "<b>") || strings.Contains(svg, "largest 40 of 45") != (k == 45) {
			t.Errorf("with %d topics, the word is markup or the title is wrong", k)
		}
		drawnSoundly(t, display.TopicSearch(&lda.SearchResult{Best: model, Trials: []lda.Trial{{K: k, Perplexity: 1}}}))
		if display.TopicMap(model, 2).Err() == nil || display.TopicSearch(&lda.SearchResult{Best: model, Trials: []lda.Trial{{Perplexity: math.NaN()}}}).Err() == nil {
			t.Error("a relevance of 2, or a score of NaN, is no error")
		}
	}
	drawnSoundly(t, display.ALSSearch(&als.SearchResult{Trials: []als.Trial{{Rank: 1}, {Rank: 2}}}))
	drawnSoundly(t, display.ALSSearch(nil))
}
