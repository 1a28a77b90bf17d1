package lda

import (
	"fmt"
	"strings"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/sparkml"
)

const (
	localTable = "data"
	wordsTable = "words"
	// sparkGammaShape is the shape of the distribution from which Spark's inference starts.
	sparkGammaShape = 100
)

// savedModel is the one row of Spark's LocalLDAModel.
type savedModel struct {
	VocabSize  int32           `parquet:"vocabSize"`
	Topics     *sparkml.Matrix `parquet:"topicsMatrix"`
	Alpha      *sparkml.Vector `parquet:"docConcentration"`
	Eta        float64         `parquet:"topicConcentration"`
	GammaShape float64         `parquet:"gammaShape"`
}

type savedWords struct {
	Words []string `parquet:"words"`
}

// savedParams holds the settings that Spark saves too.
type savedParams struct {
	K                  int       `json:"k"`
	Optimizer          string    `json:"optimizer"`
	MaxIter            int       `json:"maxIter"`
	Seed               int64     `json:"seed"`
	Alphas             []float64 `json:"docConcentration"`
	Eta                *float64  `json:"topicConcentration"`
	LearningOffset     float64   `json:"learningOffset"`
	LearningDecay      float64   `json:"learningDecay"`
	SubsamplingRate    float64   `json:"subsamplingRate"`
	OptimizeAlpha      bool      `json:"optimizeDocConcentration"`
	CheckpointInterval int       `json:"checkpointInterval"`
}

// savedFit holds what Spark has no place for.
type savedFit struct {
	History sparkml.Series `json:"likelihoodHistory"`
	// Training is empty, or the log likelihood and the log prior.
	Training sparkml.Series `json:"training"`
	Words    bool           `json:"words"`
	Converge bool           `json:"converge,omitempty"`
}

func (s settings) sparkParams() sparkml.Params {
	params := sparkml.Params{
		"k": s.k, "optimizer": strings.ToLower(s.optimizer.String()), "maxIter": s.maxIter, "seed": s.seed,
		"learningOffset": sparkml.Double(s.learningOffset), "learningDecay": sparkml.Double(s.learningDecay),
		"subsamplingRate": sparkml.Double(s.subsamplingRate), "optimizeDocConcentration": s.optimizeAlpha,
		"checkpointInterval": s.checkpointInterval, "featuresCol": "features", "topicDistributionCol": "topicDistribution",
	}
	if s.alphas != nil {
		params["docConcentration"] = sparkml.Doubles(s.alphas)
	}
	if s.eta != nil {
		params["topicConcentration"] = sparkml.Double(*s.eta)
	}
	return params
}

// Save writes a folder that [Load] reads, and that Spark reads as a LocalLDAModel whichever optimizer fitted it. The
// corpus is not saved. The folder appears whole or not at all. If the path is taken, the error matches fs.ErrExist. It
// takes [engine.Overwrite].
func (m *Model) Save(dir string, options ...engine.SaveOption) error {
	if err := sparkml.Save(dir, options, m.write); err != nil {
		return fmt.Errorf("lda: %w", err)
	}
	return nil
}

func (m *Model) write(w *sparkml.Writer) (sparkml.Description, error) {
	fit := savedFit{History: m.history, Words: m.words != nil, Converge: m.settings.converge}
	if m.training != nil {
		fit.Training = sparkml.Series{m.training.LogLikelihood, m.training.LogPrior}
	}
	d := sparkml.Description{Class: sparkml.LocalLDA, Params: m.settings.sparkParams(), Own: fit}
	row := savedModel{int32(m.VocabSize()), sparkml.NewMatrix(m.topics), sparkml.NewVector(m.alpha), m.eta, sparkGammaShape}
	if err := sparkml.WriteRow(w, localTable, row); err != nil || !fit.Words {
		return d, err
	}
	return d, sparkml.WriteRow(w, wordsTable, savedWords{m.words})
}

// Load reads a model that [Model.Save] wrote, or Spark's LocalLDAModel or DistributedLDAModel. It reads the whole
// folder at once, and persists nothing.
func Load(_ *engine.Context, dir string) (*Model, error) {
	m, err := load(dir)
	if err != nil {
		return nil, fmt.Errorf("lda: %w", err)
	}
	return m, nil
}

func load(dir string) (*Model, error) {
	folder, err := sparkml.Open(dir, sparkml.LocalLDA, sparkml.DistributedLDA)
	if err != nil {
		return nil, err
	}
	var params savedParams
	var fit savedFit
	if err := folder.Decode(&params, &fit); err != nil {
		return nil, err
	}
	s, err := params.settings()
	if err != nil {
		return nil, folder.Damaged("metadata", err)
	}
	if s.converge = fit.Converge; folder.Class() == sparkml.DistributedLDA {
		return loadDistributed(folder, s)
	}
	m, err := loadLocal(folder, s)
	if err != nil {
		return nil, err
	}
	if m.history = fit.History; len(fit.Training) == 2 {
		m.training = &trainingScores{fit.Training[0], fit.Training[1]}
	}
	if fit.Words {
		return m.withSavedWords(folder)
	}
	return m, nil
}

func (p savedParams) settings() (settings, error) {
	s := settings{
		k: p.K, maxIter: p.MaxIter, seed: p.Seed, alphas: p.Alphas, eta: p.Eta, learningOffset: p.LearningOffset,
		learningDecay: p.LearningDecay, subsamplingRate: p.SubsamplingRate, optimizeAlpha: p.OptimizeAlpha,
		checkpointInterval: p.CheckpointInterval,
	}
	switch strings.ToLower(p.Optimizer) {
	case "em":
		s.optimizer = EM
	case "online":
		s.optimizer = Online
	default:
		return s, fmt.Errorf("its optimizer is %q", p.Optimizer)
	}
	return s, nil
}

func loadLocal(folder *sparkml.Folder, s settings) (*Model, error) {
	row, err := sparkml.ReadRow[savedModel](folder, localTable)
	if err != nil {
		return nil, err
	}
	m, err := row.model(s)
	if err != nil {
		return nil, folder.Damaged(localTable, err)
	}
	return m, nil
}

func (row savedModel) model(s settings) (*Model, error) {
	topics, err := row.Topics.Dense()
	if err != nil {
		return nil, err
	}
	if terms, k := topics.Dims(); terms != int(row.VocabSize) || k != s.k {
		return nil, fmt.Errorf("it has %d terms and %d topics, but should have %d and %d", terms, k, row.VocabSize, s.k)
	}
	alpha, err := row.Alpha.Dense(s.k)
	if err != nil {
		return nil, err
	}
	return modelOf(topics, alpha, row.Eta, s)
}

func (m *Model) withSavedWords(folder *sparkml.Folder) (*Model, error) {
	row, err := sparkml.ReadRow[savedWords](folder, wordsTable)
	if err != nil {
		return nil, err
	}
	if m, err = m.WithWords(row.Words); err != nil {
		return nil, folder.Damaged(wordsTable, err)
	}
	return m, nil
}
