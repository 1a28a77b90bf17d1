package sparkml_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
	"github.com/sluice/sluice/mllib/text"
)

// sparkCommand runs a script with the Python of SLUICE_TEST_PYSPARK, and the Java of its environment if it has one.
func sparkCommand(t *testing.T, args ...string) *exec.Cmd {
	python := os.Getenv("SLUICE_TEST_PYSPARK")
	if python == "" {
		t.Skip(`no Spark: run "make test", or set SLUICE_TEST_PYSPARK to a Python with pyspark and numpy`)
	}
	command := exec.CommandContext(t.Context(), python, args...)
	command.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost", "PYSPARK_PYTHON="+python,
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC") // The run is too short for more to pay.
	java := filepath.Join(python, "..", "..", "lib", "jvm")
	if _, err := os.Stat(java); err == nil {
		command.Env = append(command.Env, "JAVA_HOME="+java)
	} else if _, err := exec.LookPath("java"); err != nil && os.Getenv("JAVA_HOME") == "" {
		t.Skip("Spark needs Java 17 or 21")
	}
	return command
}

type sparkTopics struct {
	Topics, Alpha, Mixture []float64
	Eta                    float64
}

func TestSparkLoadsOurModels(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	dir := t.TempDir()
	spark := sparkCommand(t, "testdata/answers.py", dir)
	sc := mltest.Context(t)
	models := fitAll(t, sc)
	saveAll(t, models, dir)
	rec, vocabulary := models["als"].(*als.Model), models["vocabulary"].(*text.Vocabulary)
	questions := struct {
		Pairs  [][2]int
		Words  []string
		Counts []float64
	}{Words: []string{"東京", "fox", "東京", "hen", "fox", "fox", "other"}, Counts: []float64{9, 0, 1, 0, 0, 2, 0}}
	for _, user := range sortedFactors(rec.UserFactors()) {
		for _, product := range sortedFactors(rec.ProductFactors()) {
			questions.Pairs = append(questions.Pairs, [2]int{user.ID, product.ID})
		}
	}
	write(t, filepath.Join(dir, "questions.json"), string(must(json.Marshal(questions))))
	if output, err := spark.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var got struct {
		Predictions         []als.Rating
		Biased, Recommended []als.Rating
		Refusal             string
		EM                  sparkTopics `json:"lda-em"`
		Online              sparkTopics `json:"lda-online"`
		Terms, IDs          []string
		Document            lda.Document
	}
	succeed(t, json.Unmarshal([]byte(read(t, filepath.Join(dir, "answers.json"))), &got))

	equal(t, "predictions", len(got.Predictions), len(questions.Pairs))
	for _, r := range got.Predictions {
		near(t, "prediction", 1e-6, []float64{r.Rating}, must(rec.Predict(r.User, r.Product)))
	}
	biased := models["als-named"].(*als.NamedModel)
	equal(t, "predictions with biases", []int{len(got.Biased), len(got.Recommended)}, []int{30, 6})
	for _, r := range append(got.Biased, got.Recommended...) {
		near(t, "prediction with biases", 1e-6, []float64{r.Rating}, must(biased.Predict(r.User, r.Product)))
	}
	equal(t, "Spark refuses wide ids", strings.Contains(got.Refusal, "Expected class name"), true)
	for name, got := range map[string]sparkTopics{"lda-em": got.EM, "lda-online": got.Online} {
		m := models[name].(*lda.Model)
		equal(t, name+" topics", got.Topics, m.TopicsMatrix().RawMatrix().Data)
		equal(t, name+" alpha", got.Alpha, m.DocConcentration())
		equal(t, name+" eta", got.Eta, m.TopicConcentration())
		near(t, name+" mixture", mixtureTolerance, got.Mixture, must(m.TopicDistribution(lda.Document{Counts: questions.Counts}))...)
	}
	equal(t, "terms", got.Terms, vocabulary.Terms())
	equal(t, "counts", got.Document, vocabulary.CountTokens(questions.Words))
	equal(t, "ids", got.IDs, []string{"", "A 1", "b", "é"})
	equal(t, "ids that Spark saved", contents(must(text.LoadIDs(sc, filepath.Join(dir, "ids-from-spark")))), contents(models["ids"]))
	succeed(t, rec.Save(filepath.Join(dir, "ids-from-spark"), engine.Overwrite))
}
