package lda

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/udf"
)

// maxPairs bounds the counts that a task of Coherence holds.
const maxPairs = 1 << 24

// Coherence returns for each topic how well its n heaviest terms go together in the documents, which it reads once.
// That is the mean, over the pairs of those terms, of their normalised pointwise mutual information
//
//	log(p(a, b) / (p(a)·p(b))) / -log p(a, b),
//
// where p is the share of all the documents that hold the terms. A pair that never meets scores -1, one that meets as
// often as by chance 0, and one that is never apart 1. Ten terms is usual.
func (m *Model) Coherence(docs engine.RDD[Document], n int) (_ []float64, err error) {
	defer algo.Begin("Coherence").End(&err)
	if n < 2 || m.VocabSize() < 2 {
		return nil, fmt.Errorf("lda: coherence is over pairs, so it needs at least 2 terms, not %d", min(n, m.VocabSize()))
	}
	if n = min(n, m.VocabSize()); n > maxPairs/m.K()/n {
		return nil, fmt.Errorf("lda: %d terms in each of %d topics make too many pairs; ten terms is usual", n, m.K())
	}
	c := &pairCounter{k: m.K(), n: n, vocabulary: m.VocabSize(), places: map[int][]int{}}
	for _, topic := range m.DescribeTopics(n) {
		for i, term := range topic.Terms {
			c.places[term] = append(c.places[term], topic.Topic*n+i)
		}
	}
	sum := meetings{Both: make([]int, c.k*n*n)}
	for part, err := range algo.Gather(docs, c.count).Rows() {
		if err != nil {
			return nil, err
		}
		sum.Documents += part.Documents
		for i, both := range part.Both {
			sum.Both[i] += both
		}
	}
	if sum.Documents == 0 {
		return nil, errors.New("lda: there are no documents to measure coherence on")
	}
	scores := make([]float64, c.k)
	for topic := range scores {
		scores[topic] = meanAssociation(sum.Both[topic*n*n:], n, float64(sum.Documents))
	}
	return scores, nil
}

func meanAssociation(both []int, n int, documents float64) (mean float64) {
	share := func(i, j int) float64 { return float64(both[i*n+j]) / documents }
	for i := range n {
		for j := i + 1; j < n; j++ {
			switch p := share(i, j); p {
			case 0:
				mean--
			case 1:
				mean++
			default:
				mean += math.Log(p/(share(i, i)*share(j, j))) / -math.Log(p)
			}
		}
	}
	return mean / float64(n*(n-1)/2)
}

// meetings has, for each topic, the upper triangle of a matrix of how many documents hold both of two of its terms.
type meetings struct {
	Documents int
	Both      []int
}

type pairCounter struct {
	_                udf.Shared
	k, n, vocabulary int
	// places lists where a term stands among the topics' heaviest, as topic·n + rank.
	places map[int][]int
}

func (c *pairCounter) count(ctx context.Context, _ int, docs []Document) (meetings, error) {
	found := meetings{len(docs), make([]int, c.k*c.n*c.n)}
	var held []int
	return found, eachChecked(ctx, docs, c.vocabulary, func(doc Document) error {
		held = held[:0]
		for i, count := range doc.Counts {
			if count > 0 {
				held = append(held, c.places[doc.term(i)]...)
			}
		}
		slices.Sort(held)
		held = slices.Compact(held)
		for i, a := range held {
			for _, b := range held[i:] {
				if b/c.n != a/c.n {
					break
				}
				found.Both[a*c.n+b%c.n]++
			}
		}
		return nil
	})
}
