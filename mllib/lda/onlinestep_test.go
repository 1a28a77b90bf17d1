package lda

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

func TestAdvanceAgreesWithUpdatingEveryRow(t *testing.T) {
	const k, vocabulary, documents, eta = 3, 40, 30, 0.2
	random := rand.New(rand.NewPCG(1, 1))
	var block corpusBlock
	for position := range documents {
		for _, term := range random.Perm(vocabulary)[:4] {
			block.Terms, block.Counts = append(block.Terms, int32(term)), append(block.Counts, float32(1+random.IntN(9)))
		}
		block.endDocument(position)
	}
	s := settings{k: k, eta: new(eta), alphas: slices.Repeat([]float64{0.5}, k), learningOffset: 1, learningDecay: 0.6, subsamplingRate: 0.2}
	step, err := newOnlineStep(t.Context(), s, corpusSize{Documents: documents, Vocabulary: vocabulary})
	if err != nil {
		t.Fatal(err)
	}
	lambda := func() []float32 {
		rows := slices.Clone(step.Lambda)
		step.resolve(rows)
		return rows
	}
	resolved := 0
	for iteration := range 100 {
		before, rate := lambda(), step.rate()
		stats, err := step.expect(t.Context(), block)
		if err != nil {
			t.Fatal(err)
		}
		// However a term's count is shared among the topics, its row gains all of it.
		counts := make([]float64, vocabulary)
		docs, terms := step.draw(block, seeded.New(step.Seed))
		for _, doc := range docs {
			for i, row := range doc.rows {
				counts[terms[row]] += doc.copies * float64(doc.counts[i])
			}
		}
		if step = step.advance([]batchStats{stats}); len(docs) == 0 {
			continue
		} else if step.Scale == 1 {
			resolved++
		}
		after := lambda()
		for term, count := range counts {
			sum := func(rows []float32) float64 {
				return floats.Sum(vec.SumRows(vec.Row(rows, term, step.width()), step.width()))
			}
			if got, want := sum(after), (1-rate)*sum(before)+rate*(k*eta+count/s.subsamplingRate); math.Abs(got-want) > 1e-4*want {
				t.Fatalf("iteration %d: term %d has %v, want %v", iteration, term, got, want)
			}
		}
		if want := vec.SumRows(after, step.width())[:k]; !floats.EqualApprox(step.Totals, want, 1e-5) {
			t.Fatalf("iteration %d: the totals are %v, want %v", iteration, step.Totals, want)
		}
	}
	if resolved == 0 {
		t.Error("the scale never fell far enough to be resolved")
	}
}
