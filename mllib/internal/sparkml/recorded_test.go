package sparkml_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
	"github.com/sluice/sluice/mllib/text"
)

const (
	shared = "../../../../shared"
	// Spark's inference starts at random and stops early.
	mixtureTolerance = 2e-3
)

// recorded returns the folder of a model that Spark saved, and decodes Spark's answers.
func recorded(t *testing.T, name string, answers any) string {
	dir := filepath.Join(shared, "expected", "spark-models", name)
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("Spark's models are not beside the module: %v", err)
	}
	if answers != nil {
		succeed(t, json.Unmarshal([]byte(read(t, dir+".json")), answers))
	}
	return dir
}

func TestSparksALS(t *testing.T) {
	var want struct {
		UserFactors, ItemFactors                     map[int][]float32
		Predictions                                  [][3]any
		RecommendForAllUsers3, RecommendForAllItems3 map[int][][2]float64
	}
	m := must(als.Load(mltest.Context(t), recorded(t, "als", &want)))
	byID := func(rows engine.RDD[als.Factor]) map[int][]float32 {
		return must(engine.CollectAsMap(engine.MapToPair(rows, func(f als.Factor) (int, []float32) { return f.ID, f.Features })))
	}
	equal(t, "users", byID(m.UserFactors()), want.UserFactors)
	equal(t, "products", byID(m.ProductFactors()), want.ItemFactors)
	for _, p := range want.Predictions {
		got, err := m.Predict(int(p[0].(float64)), int(p[1].(float64)))
		if p[2] == "NaN" {
			mltest.WantError(t, err, "was not in")
		} else {
			equal(t, "prediction", got, p[2].(float64))
		}
	}
	users := must(engine.CollectAsMap(m.RecommendProductsForUsers(3, als.IncludeRated)))
	for user, best := range want.RecommendForAllUsers3 {
		for i, b := range best {
			near(t, "product for a user", 1e-6, b[:], float64(users[user][i].Product), users[user][i].Rating)
		}
	}
	products := must(engine.CollectAsMap(m.RecommendUsersForProducts(3, als.IncludeRated)))
	for product, best := range want.RecommendForAllItems3 {
		for i, b := range best {
			near(t, "user for a product", 1e-6, b[:], float64(products[product][i].User), products[product][i].Rating)
		}
	}
}

func TestSparksLDA(t *testing.T) {
	for _, name := range []string{"lda_local", "lda_distributed"} {
		var want struct {
			Data                                             string
			DocConcentration                                 []float64
			TopicConcentration, LogLikelihood, LogPerplexity float64
			TrainingLogLikelihood, LogPrior                  float64
			TopicsMatrixByTerm                               [][]float64
			TopicDistribution                                map[int][]float64
			DescribeTopics5                                  []struct {
				TermIndices []int
				TermWeights []float64
			}
		}
		sc := mltest.Context(t)
		m := must(lda.Load(sc, recorded(t, name, &want)))
		equal(t, name+" topics", m.TopicsMatrix().RawMatrix().Data, slices.Concat(want.TopicsMatrixByTerm...))
		equal(t, name+" alpha", m.DocConcentration(), want.DocConcentration)
		equal(t, name+" eta", m.TopicConcentration(), want.TopicConcentration)
		for i, topic := range m.DescribeTopics(5) {
			equal(t, name+" terms", topic.Terms, want.DescribeTopics5[i].TermIndices)
			near(t, name+" weights", 1e-12, topic.Weights, want.DescribeTopics5[i].TermWeights...)
		}
		docs := lda.ReadLibSVM(sc, filepath.Join(shared, "data", want.Data))
		for _, mixture := range must(m.Transform(docs).Collect()) {
			near(t, name+" mixture", mixtureTolerance, mixture.Topics, want.TopicDistribution[int(mixture.Label)]...)
		}
		near(t, name+" likelihood", 0.01, []float64{must(m.LogLikelihood(docs))}, want.LogLikelihood)
		near(t, name+" perplexity", 1e-4, []float64{must(m.LogPerplexity(docs))}, want.LogPerplexity)
		if name == "lda_distributed" {
			near(t, "training", 1e-9, []float64{must(m.TrainingLogLikelihood()), must(m.LogPrior())}, want.TrainingLogLikelihood, want.LogPrior)
		}
	}
}

func TestSparksCountVectorizer(t *testing.T) {
	var want struct {
		Vocabulary []string
		Transform  []struct {
			Words   []string
			Indices []int
			Values  []float64
		}
	}
	v := must(text.Load(mltest.Context(t), recorded(t, "count_vectorizer", &want)))
	equal(t, "terms", v.Terms(), want.Vocabulary)
	for _, c := range want.Transform {
		for _, doc := range []lda.Document{v.CountTokens(c.Words), v.Count(strings.Join(c.Words, " "))} {
			if !slices.Equal(doc.Terms, c.Indices) || !slices.Equal(doc.Counts, c.Values) {
				t.Errorf("got %v, want %v", doc, c)
			}
		}
	}
}

var recordedNames = []string{"als", "lda_local", "lda_distributed", "count_vectorizer"}

func TestSparksModelsSaveAgainInPlace(t *testing.T) {
	sc := mltest.Context(t)
	for _, name := range recordedNames {
		dir := copyOf(t, recorded(t, name, nil))
		model := must(load(sc, name, dir))
		if m, ok := model.(*als.Model); ok {
			succeed(t, m.Save(dir, engine.Overwrite))
		} else {
			succeed(t, model.(plainSaver).Save(dir, engine.Overwrite))
		}
		again := must(load(sc, name, dir))
		equal(t, name, contents(again), contents(model))
		equal(t, name, fmt.Sprint(again), fmt.Sprint(model))
	}
}

func TestSparksDamagedParts(t *testing.T) {
	for _, name := range recordedNames {
		damageEachPart(t, name, recorded(t, name, nil))
	}
}

func TestAbsentPartCanBeVouchedFor(t *testing.T) {
	sc, dir := mltest.Context(t), copyOf(t, recorded(t, "als", nil))
	odd := partsOf(t, dir+"/userFactors")[1]
	succeed(t, os.Remove(odd))
	write(t, dir+"/userFactors/_COMPLETE", "")
	equal(t, "users", must(must(als.Load(sc, dir)).UserFactors().Count()), 15)
	write(t, dir+"/userFactors/."+filepath.Base(odd)+".crc", "")
	_, err := als.Load(sc, dir)
	mltest.WantError(t, err, filepath.Base(odd), "missing")
}

// Spark's folders have no checksum of whole files, so a changed byte reaches the Parquet reader.
func TestChangedByteIsNoticedOrHarmless(t *testing.T) {
	sc := mltest.Context(t)
	for _, name := range recordedNames[1:] {
		dir := copyOf(t, recorded(t, name, nil))
		want := contents(must(load(sc, name, dir)))
		for _, part := range partsOf(t, dir) {
			whole := read(t, part)
			for i := 0; i < len(whole) && strings.HasSuffix(part, ".parquet"); i += 17 {
				changed := []byte(whole)
				changed[i] ^= 1 << (i % 8)
				write(t, part, string(changed))
				if model, err := load(sc, name, dir); err == nil && contents(model) != want {
					t.Errorf("byte %d of %s changed the model", i, part)
				}
			}
			write(t, part, whole)
		}
	}
}

func TestChangedDictionaryIsNoticed(t *testing.T) {
	dir := copyOf(t, recorded(t, "lda_distributed", nil))
	part := partsOf(t, dir+"/oldModel/data/tokenCounts")[0]
	changed := []byte(read(t, part))
	changed[364] ^= 16 // Among the last digits of a count.
	write(t, part, string(changed))
	_, err := lda.Load(mltest.Context(t), dir)
	mltest.WantError(t, err, part, "checksum of a dictionary")
}
