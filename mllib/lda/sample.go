package lda

import (
	"math"

	"github.com/sluice/sluice/mllib/internal/seeded"
)

// drawn is a document of a batch.
type drawn struct {
	position int
	copies   float64
	// rows holds the places of the document's terms among those of the batch.
	rows   []int32
	counts []float32
}

// draw samples with replacement, and also returns the terms that the sample has. They ascend, so that λ is read and
// written in order.
func (s onlineStep) draw(block corpusBlock, random seeded.Stream) (docs []drawn, _ []int32) {
	places, entries := make([]int32, len(s.Lambda)/s.width()), 0
	none := math.Exp(-s.Sampled)
	for i, position := range block.Positions {
		random.Select(s.Draw, position)
		// A Poisson variate is the number of uniform factors that a product takes before it falls to exp(-rate).
		copies := 0.0
		for product := random.Float64(); product > none; product *= random.Float64() {
			copies++
		}
		if s.Whole {
			copies = 1
		} else if copies == 0 {
			continue
		}
		start, end := block.Offsets[i], block.Offsets[i+1]
		docs = append(docs, drawn{position, copies, block.Terms[start:end], block.Counts[start:end]})
		for _, term := range block.Terms[start:end] {
			places[term] = 1
		}
		entries += end - start
	}
	terms, n := make([]int32, min(entries, len(places))+1), int32(0)
	for term, met := range places { // Without a branch, which would often be guessed wrong.
		terms[n], places[term] = int32(term), n
		n += met
	}
	rows := make([]int32, entries)
	for i, doc := range docs {
		for j, term := range doc.rows {
			rows[j] = places[term]
		}
		docs[i].rows, rows = rows[:len(doc.rows)], rows[len(doc.rows):]
	}
	return docs, terms[:n]
}
