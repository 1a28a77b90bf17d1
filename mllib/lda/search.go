package lda

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// coherenceTerms is how many terms of each topic a search judges.
const coherenceTerms = 10

const coherenceMargin = 0.05

// Trial is a number of topics, and how its model scored.
type Trial struct {
	K int
	// Coherence is the mean over the topics of [Model.Coherence], for ten terms, on the training documents.
	Coherence float64
	// Perplexity is [Model.Perplexity] on the held-out documents.
	Perplexity float64
}

// SearchResult displays as a table of the trials. display.TopicSearch charts it.
type SearchResult struct {
	// Trials are in the order of k.
	Trials []Trial
	// Best is the smallest model whose coherence is within 5% of the highest. Two halves of a good topic are about as
	// coherent as the whole, so a slight gain is no reason for more topics.
	Best *Model
}

// Search fits a model to train for each number of topics, as [Fit] would with the options, and chooses by coherence:
// perplexity tends to go on falling long after the topics have ceased to make sense. It reads each input once, and leaves
// nothing persisted. Unless [VocabSize] is given, the vocabulary has room for the terms of both inputs.
func Search(train, heldOut engine.RDD[Document], ks []int, options ...Option) (_ *SearchResult, err error) {
	defer algo.Begin("lda.Search").End(&err)
	if ks = slices.Compact(slices.Sorted(slices.Values(ks))); len(ks) == 0 {
		return nil, errors.New("lda: there are no numbers of topics to try")
	}
	for _, k := range ks {
		if _, err := newSettings(append(slices.Clip(options), K(k))); err != nil {
			return nil, err
		}
	}
	vocabulary := 1
	for _, docs := range []*engine.RDD[Document]{&train, &heldOut} {
		if *docs, err = setAside(*docs); err != nil {
			return nil, err
		}
		size, err := engine.Max(engine.Map(*docs, Document.vocabulary))
		if errors.Is(err, engine.ErrEmpty) {
			return nil, errors.New("lda: a search needs both documents to train on and held-out ones")
		} else if err != nil {
			return nil, err
		}
		vocabulary = max(vocabulary, size)
	}
	result, best := new(SearchResult), math.Inf(-1)
	var contenders []*Model
	var scores []float64
	for _, k := range ks {
		model, trial, err := try(train, heldOut, slices.Concat([]Option{VocabSize(vocabulary)}, options, []Option{K(k)}))
		if err != nil {
			return nil, fmt.Errorf("with %d topics: %w", k, err)
		}
		if result.Trials = append(result.Trials, trial); trial.Coherence > best {
			best, contenders, scores = trial.Coherence, append(contenders, model), append(scores, trial.Coherence)
		}
		for scores[0] < best-coherenceMargin*math.Abs(best) {
			contenders, scores = slices.Delete(contenders, 0, 1), scores[1:]
		}
	}
	result.Best = contenders[0]
	return result, nil
}

// setAside reads documents once, into temporary files.
func setAside(docs engine.RDD[Document]) (engine.RDD[Document], error) {
	kept := engine.Map(docs, func(d Document) Document { return d }) // A checkpoint changes its data set.
	_, err := algo.Checkpoint(kept)
	return kept, err
}

// vocabulary returns the number of terms up to the last that the document mentions.
func (d Document) vocabulary() int {
	if len(d.Terms) == 0 {
		return len(d.Counts)
	}
	return min(slices.Max(d.Terms), maxTerm) + 1
}

func try(train, heldOut engine.RDD[Document], options []Option) (*Model, Trial, error) {
	model, err := Fit(train, options...)
	if err != nil {
		return nil, Trial{}, err
	}
	model.Unpersist()
	scores, err := model.Coherence(train, coherenceTerms)
	if err != nil {
		return nil, Trial{}, err
	}
	perplexity, err := model.Perplexity(heldOut)
	return model, Trial{model.K(), stat.Mean(scores, nil), perplexity}, err
}

// String names the best number of topics.
func (r *SearchResult) String() string {
	if r.Best == nil {
		return "no trials"
	}
	return fmt.Sprintf("coherence favours %d topics", r.Best.K())
}

// DisplayTable lays out the table.
func (r *SearchResult) DisplayTable() (rows any, notes []string, summary string) {
	table := make([]Trial, len(r.Trials))
	for i, t := range r.Trials {
		table[i] = Trial{t.K, math.Round(t.Coherence*1e3) / 1e3, math.Round(t.Perplexity*10) / 10}
	}
	return table, nil, r.String()
}
