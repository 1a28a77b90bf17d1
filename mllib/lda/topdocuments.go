package lda

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// TopDocument is a document, and a topic's share of it.
type TopDocument struct {
	// Position is the document's place in its data set, from 0. Name and Label are its own.
	Position int
	Name     string
	Label    float64
	Share    float64
}

// TopDocuments has a list for each topic. It displays as one table.
type TopDocuments [][]TopDocument

// TopDocuments returns for each topic the n documents of which it has the largest share, in one job. The largest is
// first, and ties go to the earlier document. Empty documents are left out.
func (m *Model) TopDocuments(docs engine.RDD[Document], n int) (_ TopDocuments, err error) {
	defer algo.Begin("TopDocuments").End(&err)
	if n < 1 {
		return nil, fmt.Errorf("lda: cannot list %d documents for a topic: it must be at least 1", n)
	}
	parts, err := algo.Gather(docs, documentRanker{m, n}.rank).Collect()
	if err != nil {
		return nil, err
	}
	top, start := make(TopDocuments, m.K()), 0
	for _, part := range parts {
		for topic, list := range part.Top {
			for i := range list {
				list[i].Position += start
			}
			top[topic] = largest(append(top[topic], list...), n)
		}
		start += part.Documents
	}
	return top, nil
}

func largest(list []TopDocument, n int) []TopDocument {
	slices.SortFunc(list, func(a, b TopDocument) int { return cmp.Or(cmp.Compare(b.Share, a.Share), a.Position-b.Position) })
	return list[:min(n, len(list))]
}

// A ranking is a partition's top documents, with positions that count from its own start.
type ranking struct {
	Documents int
	Top       TopDocuments
}

type documentRanker struct {
	model *Model
	n     int
}

func (r documentRanker) rank(ctx context.Context, _ int, docs []Document) (ranking, error) {
	in, found := newInference(r.model.alpha, r.model.weights()), ranking{Top: make(TopDocuments, r.model.K())}
	bars := make([]float64, r.model.K()) // The share that a document must exceed.
	err := eachChecked(ctx, docs, r.model.VocabSize(), func(doc Document) error {
		shares, err := in.mixture(ctx, doc)
		for topic, share := range shares {
			if share <= bars[topic] {
				continue
			}
			list := append(found.Top[topic], TopDocument{found.Documents, doc.Name, doc.Label, share})
			if len(list)/2 >= r.n {
				list = largest(list, r.n)
				bars[topic] = list[r.n-1].Share
			}
			found.Top[topic] = list
		}
		found.Documents++
		return err
	})
	return found, err
}

// DisplayAs shows each document by its name, or else its position.
func (top TopDocuments) DisplayAs() any {
	type row struct {
		Topic    int
		Share    percent
		Document string
	}
	var rows []row
	for topic, list := range top {
		for _, doc := range list {
			rows = append(rows, row{topic, percent(doc.Share), cmp.Or(doc.Name, "#"+strconv.Itoa(doc.Position))})
		}
	}
	return rows
}
