package op

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/numeral"
	"github.com/sluice/sluice/internal/output/progress"
)

const maxBuckets = 100_000

// Histogram counts numbers in buckets of equal width from the smallest to the largest.
func Histogram(n *lineage.Node, buckets int) (edges []float64, counts []int64, err error) {
	const action = "Histogram"
	defer progress.Begin(action).End(&err)
	d := newDraft(action, n.Type.Go)
	if d.check(checkBuckets(buckets)); d.Err != nil {
		return nil, nil, d.Err
	}
	s, err := Stats(action, n)
	switch {
	case err != nil:
		return nil, nil, err
	case s.Count == 0:
		d.check(ErrEmpty)
	case math.IsNaN(s.Min) || math.IsInf(s.Min, 0) || math.IsInf(s.Max, 0):
		d.check(errors.New("a row is NaN or infinite; Filter those out, or use HistogramEdges"))
	}
	if d.Err != nil {
		return nil, nil, d.Err
	}
	if n.Type.Go.Kind() == reflect.Float32 {
		s.Min, s.Max = numeral.Widen(float32(s.Min)), numeral.Widen(float32(s.Max))
	}
	edges = evenEdges(s.Min, s.Max, buckets)
	if counts, err = countBuckets(n.Surveying(), action, edges); err != nil {
		return nil, nil, err
	}
	return edges, counts, nil
}

func checkBuckets(n int) error {
	if n < 1 || n > maxBuckets {
		return fmt.Errorf("the number of buckets must be from 1 to %d, not %d", maxBuckets, n)
	}
	return nil
}

// evenEdges leaves out the buckets that would have no width, unless that is all of them.
func evenEdges(low, high float64, buckets int) []float64 {
	edges := []float64{low}
	for i := 1; i < buckets; i++ {
		edge := low + (high-low)*float64(i)/float64(buckets)
		if math.IsInf(edge, 0) {
			part := float64(i) / float64(buckets)
			edge = low*(1-part) + high*part
		}
		if edge > edges[len(edges)-1] && edge < high {
			edges = append(edges, edge)
		}
	}
	return append(edges, high)
}

// HistogramEdges counts the numbers between each two edges.
func HistogramEdges(n *lineage.Node, edges []float64) ([]int64, error) {
	d := newDraft("HistogramEdges", n.Type.Go)
	if len(edges) < 2 {
		d.check(fmt.Errorf("there must be at least 2 edges, not %d", len(edges)))
	}
	d.check(checkBuckets(len(edges) - 1))
	for i := 1; i < len(edges); i++ {
		if rising := edges[i-1] < edges[i]; !rising {
			d.check(fmt.Errorf("the edges must increase, but %v is followed by %v", edges[i-1], edges[i]))
		}
	}
	if d.Err != nil {
		return nil, d.Err
	}
	return countBuckets(n, d.Operator, slices.Clone(edges))
}

type bucketEdges []float64

func (edges bucketEdges) count(counts *[]int64, numbers []float64) {
	buckets := len(edges) - 1
	if *counts == nil {
		*counts = make([]int64, buckets)
	}
	for _, x := range numbers {
		if x >= edges[0] && x <= edges[buckets] {
			i, onEdge := slices.BinarySearch(edges[:buckets], x)
			if !onEdge {
				i--
			}
			(*counts)[i]++
		}
	}
}

func countBuckets(n *lineage.Node, action string, edges []float64) ([]int64, error) {
	if n.Type.Go.Kind() == reflect.Float32 { // A float32 of 0.7 is on the edge at 0.7, although it is a little less.
		edges = slices.Clone(edges)
		for i, edge := range edges {
			if near := float32(edge); math.Abs(numeral.Widen(near)-edge) <= 1e-14*math.Abs(edge) {
				edges[i] = float64(near)
			}
		}
	}
	parts, err := tally(n, action, bucketEdges(edges).count)
	if err != nil {
		return nil, err
	}
	total := make([]int64, len(edges)-1)
	for _, counts := range parts {
		for i, count := range counts {
			total[i] += count
		}
	}
	return total, nil
}
