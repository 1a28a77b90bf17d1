package sparkml_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
	"github.com/sluice/sluice/mllib/text"
)

var create = flag.Bool("create", false, "write the fixtures of a new format version")

// fixtures are of the first version, and latestFixtures of what the latest added.
const fixtures, latestFixtures = "testdata/v1", "testdata/v2"

// saver is a model of any kind.
type saver any

// plainSaver is any but ALS's, which has options of its own.
type plainSaver interface {
	Save(dir string, options ...engine.SaveOption) error
}

// saveWhole saves all that a model knows.
func saveWhole(model saver, dir string) error {
	if m, ok := model.(interface {
		Save(string, ...als.SaveOption) error
	}); ok {
		return m.Save(dir, als.SaveRated)
	}
	return model.(plainSaver).Save(dir)
}

// must is for calls that cannot fail unless the test has.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func near(t *testing.T, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func fitALS(sc *engine.Context, firstUser, firstProduct int, options ...als.Option) *als.Model {
	var ratings []als.Rating
	for i := range 30 {
		if user, product := i/5, i%5; (user+product)%3 != 0 {
			ratings = append(ratings, als.Rating{User: firstUser + user, Product: firstProduct + product, Rating: float64(1 + i%4)})
		}
	}
	options = append(options, als.Rank(2), als.MaxIter(3), als.RegParam(0.25), als.Blocks(3, 2), als.Seed(7))
	return must(als.Fit(engine.Parallelize(sc, ratings), options...))
}

var texts = []string{
	"The fox and the hen. Fox, fox, hen, owl!", "An owl, a hen, a fox; hen and owl.",
	"Café: tea, tea and 東京 cake.", "Cake at the café, tea and cake in 東京.",
}

// fitAll returns a model of each kind, with settings that are not the defaults.
func fitAll(t *testing.T, sc *engine.Context) map[string]saver {
	docs, vocabulary, err := text.Vectorize(engine.Parallelize(sc, texts), text.StopWords(text.English()...), text.MinDF(2), text.MinTF(2))
	succeed(t, err)
	succeed(t, docs.Checkpoint())
	topics := []lda.Option{lda.K(2), lda.VocabSize(vocabulary.Len()), lda.MaxIter(8), lda.Seed(math.MaxInt64)}
	em := must(lda.Fit(docs, append(topics, lda.EM, lda.DocConcentration(2))...))
	online := must(lda.Fit(docs, append(topics, lda.SubsamplingRate(1), lda.LearningOffset(1))...))
	_, paired, err := text.Vectorize(engine.Parallelize(sc, []string{"fox hen 42 ox tea", "tea, or 42 fox hen"}), text.Pairs(2), text.MinLength(3), text.NoNumbers)
	succeed(t, err)
	return map[string]saver{
		"als-named":        fitALS(sc, 0, 0, als.Biases).WithNames(map[int]string{0: "tea", 1: "café", 7: "unsold"}),
		"lda-default":      must(lda.Fit(docs, lda.K(2))),
		"vocabulary-pairs": paired,
		"als":              fitALS(sc, -2, math.MaxInt32-4),
		"als-wide":         fitALS(sc, 1, math.MaxInt32-3, als.Implicit, als.Alpha(3), als.Nonnegative),
		"lda-em":           must(em.WithWords(vocabulary.Terms())),
		"lda-online":       online,
		"vocabulary":       vocabulary,
		"ids":              must(text.IndexIDs(engine.Parallelize(sc, []string{"b", "", "é", "b", "A 1"}))),
	}
}

func saveAll(t *testing.T, models map[string]saver, dir string) {
	for name, model := range models {
		succeed(t, saveWhole(model, filepath.Join(dir, name)))
	}
}

// load picks the loader by the start of a model's name.
func load(sc *engine.Context, name, dir string) (saver, error) {
	if name == "als-named" {
		return als.LoadNamed(sc, dir)
	}
	switch name[:3] {
	case "als":
		return als.Load(sc, dir)
	case "lda":
		return lda.Load(sc, dir)
	case "ids":
		return text.LoadIDs(sc, dir)
	}
	return text.Load(sc, dir)
}

func sortedFactors(rows engine.RDD[als.Factor]) []als.Factor {
	return slices.SortedFunc(slices.Values(must(rows.Collect())), func(a, b als.Factor) int { return cmp.Compare(a.ID, b.ID) })
}

// contents spells out what a model holds.
func contents(model saver) string {
	switch m := model.(type) {
	case *als.NamedModel:
		visitor := must(m.FoldIn([]als.Rating{{Product: 2, Rating: 4}}))
		return fmt.Sprintf("%s%s %v %.3f %v\n", contents(m.Model), m.Name(1), m.Mean(), visitor.Features(), must(m.RecommendProducts(-1, 2, als.OrPopular)))
	case *als.Model:
		users, unrated := sortedFactors(m.UserFactors()), [][]int{}
		for _, user := range users {
			var products []int
			best, _ := m.RecommendProducts(user.ID, 9) // Spark's models do not know what was rated.
			for _, r := range best {
				products = append(products, r.Product)
			}
			unrated = append(unrated, slices.Sorted(slices.Values(products)))
		}
		return fmt.Sprintln(m.Rank(), users, sortedFactors(m.ProductFactors()), m.Loss(), unrated)
	case *lda.Model:
		likelihood, _ := m.TrainingLogLikelihood() // Only EM has these.
		prior, _ := m.LogPrior()
		return fmt.Sprintln(m.TopicsMatrix().RawMatrix().Data, m.DocConcentration(), m.TopicConcentration(),
			m.LikelihoodHistory(), likelihood, prior, m.DescribeTopics(3)[0].Words)
	case *text.Vocabulary:
		return fmt.Sprintln(m.Terms(), m.Count("FOX fox hen tea tea tea"))
	}
	return fmt.Sprintln(model)
}

func release(model saver) {
	if m, ok := model.(interface{ Unpersist() }); ok {
		m.Unpersist()
	}
}

func TestRoundTrip(t *testing.T) {
	sc := mltest.Context(t)
	for name, model := range fitAll(t, sc) {
		first, second := filepath.Join(t.TempDir(), "a*[b]", name), filepath.Join(t.TempDir(), name)
		succeed(t, saveWhole(model, first))
		loaded := must(load(sc, name, first))
		equal(t, name, contents(loaded), contents(model))
		equal(t, name, fmt.Sprint(loaded), fmt.Sprint(model))
		release(model)
		release(loaded)
		succeed(t, saveWhole(loaded, second))
		equal(t, name+" saved again", lastingMetadata(t, second), lastingMetadata(t, first))
	}
	mltest.WantPersisted(t, sc)
	if findings := sc.Diagnose(); len(findings) > 0 {
		t.Error(findings)
	}
}

// The fixtures must load for ever.
func TestFormatIsPinned(t *testing.T) {
	sc, latest := mltest.Context(t), []string{"als-named", "lda-default", "vocabulary-pairs"}
	if *create {
		models := fitAll(t, sc)
		for _, name := range latest {
			succeed(t, saveWhole(models[name], filepath.Join(latestFixtures, name)))
			write(t, filepath.Join(latestFixtures, name+".txt"), contents(models[name]))
		}
	}
	for version, names := range map[string][]string{fixtures: {"als", "als-wide", "lda-em", "lda-online", "vocabulary", "ids"}, latestFixtures: latest} {
		for _, name := range names {
			dir := filepath.Join(version, name)
			equal(t, name, contents(must(load(sc, name, dir))), read(t, dir+".txt"))
		}
	}
	// Version 1 has no numbers of ratings, so they come from who rated what.
	old, again := must(als.Load(sc, fixtures+"/als")), fitALS(sc, -2, math.MaxInt32-4)
	equal(t, "the most rated", must(old.RecommendProducts(99, 9, als.OrPopular)), must(again.RecommendProducts(99, 9, als.OrPopular)))
	equal(t, "the most active", must(old.RecommendUsers(99, 9, als.OrPopular)), must(again.RecommendUsers(99, 9, als.OrPopular)))
}

func TestManyRowsRoundTrip(t *testing.T) {
	sc, dir := mltest.Context(t), t.TempDir()
	ratings := engine.Map(sc.Range(0, 2100), func(i int) als.Rating {
		return als.Rating{User: math.MinInt64 + i/3, Product: i % 11, Rating: float64(i % 5)}
	})
	byParity := engine.NewPartitioner(2, func(id int) int { return id & 1 })
	model := must(als.Fit(ratings, als.Rank(2), als.MaxIter(1), als.Partitioners(byParity, byParity)))
	succeed(t, saveWhole(model, dir))
	equal(t, "model", contents(must(als.Load(sc, dir))), contents(model))
}

func TestWhoRatedWhatIsSavedOnlyWhenAsked(t *testing.T) {
	sc, dir := mltest.Context(t), copyOf(t, fixtures+"/als")
	whole := must(als.Load(sc, dir))
	succeed(t, whole.Save(dir, engine.Overwrite))
	if _, err := os.Stat(filepath.Join(dir, "rated")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the record is there: %v", err)
	}
	bare := must(als.Load(sc, dir))
	_, err := bare.RecommendProducts(0, 9)
	mltest.WantError(t, err, "als.Exclude(ratings)", "als.IncludeRated", "als.SaveRated")
	equal(t, "with the rated", must(bare.RecommendProducts(0, 9, als.IncludeRated)), must(whole.RecommendProducts(0, 9, als.IncludeRated)))
	mltest.WantError(t, bare.Save(dir, engine.Overwrite, als.SaveRated), "without a record")
	if err := whole.Save(dir, als.SaveRated); !errors.Is(err, os.ErrExist) {
		t.Errorf("SaveRated let the folder be replaced: %v", err)
	}
	succeed(t, whole.Save(dir, als.SaveRated, engine.Overwrite))
	equal(t, "asked for", contents(must(als.Load(sc, dir))), contents(whole))
}

// Version 1 may have put a user of more than 32 bits in another block than the loader does.
func TestWhoRatedWhatLoadsIntoAnyBlocks(t *testing.T) {
	sc, dir := mltest.Context(t), copyOf(t, fixtures+"/als")
	path := filepath.Join(dir, metadataPart)
	write(t, path, strings.Replace(read(t, path), `"numUserBlocks":3`, `"numUserBlocks":1`, 1))
	equal(t, "in one block", contents(must(als.Load(sc, dir))), read(t, fixtures+"/als.txt"))
}
