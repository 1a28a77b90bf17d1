package lda

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Mixture is a document's topics.
type Mixture struct {
	// Label is the document's.
	Label float64
	// Topics holds each topic's share of the document.
	Topics []float64
	// Name is the document's.
	Name string `saved:"added"`
}

// Format prints as [Document.Format] does.
func (m Mixture) Format(f fmt.State, verb rune) {
	type Mixture struct {
		Label  float64
		Topics []float64
	}
	formatNamed(f, verb, m.Name, Mixture{m.Label, m.Topics})
}

// TopicDistribution returns each topic's share of a document, which need not be one of the corpus. The shares add up
// to 1, except that, as in Spark, an empty document gets zeros. Terms that no topic has any weight for are passed over.
func (m *Model) TopicDistribution(doc Document) ([]float64, error) {
	if err := doc.check(m.VocabSize()); err != nil {
		return nil, fmt.Errorf("lda: the document: %w", err)
	}
	return newInference(m.alpha, m.weights()).mixture(context.Background(), doc)
}

// Transform returns the [Model.TopicDistribution] of each document, in order. It is lazy, so a bad document is an error
// of the action that meets it.
func (m *Model) Transform(docs engine.RDD[Document]) engine.RDD[Mixture] {
	algo.Helper()
	return engine.TryMapPartitions(docs, m.mixtures)
}

func (m *Model) mixtures(ctx context.Context, _ int, docs []Document) ([]Mixture, error) {
	in, mixtures := newInference(m.alpha, m.weights()), make([]Mixture, 0, len(docs))
	err := eachChecked(ctx, docs, m.VocabSize(), func(doc Document) error {
		topics, err := in.mixture(ctx, doc)
		mixtures = append(mixtures, Mixture{doc.Label, topics, doc.Name})
		return err
	})
	return mixtures, err
}

// check says what keeps a model of that many terms from reading the document.
func (d Document) check(vocabulary int) error {
	if err := d.validate(); err != nil {
		return err
	}
	for i, count := range d.Counts {
		if count > 0 && d.term(i) >= vocabulary {
			return fmt.Errorf("term %d is beyond the model's vocabulary of %d terms: fit with lda.VocabSize to leave room for it",
				d.term(i), vocabulary)
		}
	}
	return nil
}

func eachChecked(ctx context.Context, docs []Document, vocabulary int, f func(Document) error) error {
	for _, doc := range docs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := doc.check(vocabulary); err != nil {
			return fmt.Errorf("lda: %s: %w", doc.mention(), err)
		}
		if err := f(doc); err != nil {
			return err
		}
	}
	return nil
}

// infer finds γ for a document, given weights with a row for each term. Starting every topic alike, where Spark starts
// at random, gives a document one answer.
func (in *inference) infer(ctx context.Context, doc Document) error {
	rows, counts := make([]int32, 0, len(doc.Counts)), make([]float32, 0, len(doc.Counts))
	for i, count := range doc.Counts {
		// ψ is -1/x near 0, so only a term with no weight at all peaks this low.
		if count > 0 && in.weights.Peaks[doc.term(i)] > -0.5/vec.LeastDigammaArgument {
			rows, counts = append(rows, int32(doc.term(i))), append(counts, float32(count))
		}
	}
	in.load(rows, counts)
	for topic := range in.alpha {
		in.gamma[topic] = 1
	}
	return in.converge(ctx)
}

func (in *inference) mixture(ctx context.Context, doc Document) ([]float64, error) {
	if err := in.infer(ctx, doc); err != nil {
		return nil, err
	}
	shares := make([]float64, len(in.alpha))
	if len(in.rows) > 0 {
		for topic := range shares {
			shares[topic] = float64(in.gamma[topic])
		}
		floats.Scale(1/floats.Sum(shares), shares)
	}
	return shares, nil
}
