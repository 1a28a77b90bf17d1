package algo_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// centers are the means. A method value such as c.assign travels to a cluster with its receiver.
type centers []float64

// A cloud is the block of one partition: its points, and the center that each is nearest to.
type cloud struct {
	Points  []float64
	Nearest []int
	// Sums and Counts are by center, and Moved counts the points that have just changed theirs.
	Sums, Counts []float64
	Moved        int
}

func (cloud) SharedRow() {}

func newCloud(_ context.Context, _ int, points []float64) (cloud, error) {
	return cloud{Points: points, Nearest: slices.Repeat([]int{-1}, len(points))}, nil
}

func (c centers) assign(ctx context.Context, old cloud) (cloud, error) {
	next := cloud{Points: old.Points, Sums: make([]float64, len(c)), Counts: make([]float64, len(c))}
	for i, x := range old.Points {
		best := 0
		for k := range c {
			if math.Abs(x-c[k]) < math.Abs(x-c[best]) {
				best = k
			}
		}
		next.Nearest = append(next.Nearest, best)
		next.Sums[best], next.Counts[best] = next.Sums[best]+x, next.Counts[best]+1
		if best != old.Nearest[i] {
			next.Moved++
		}
	}
	return next, ctx.Err()
}

func (c cloud) figures() cloud { return cloud{Sums: c.Sums, Counts: c.Counts, Moved: c.Moved} }

// kMeans moves the centers until no point changes its center.
func kMeans(points engine.RDD[float64], c centers) (_ centers, err error) {
	call := algo.Begin("kMeans")
	defer call.End(&err)
	var rounds algo.Checkpointer
	defer rounds.Release()

	clouds := algo.Gather(points, newCloud)
	call.Converge(0)
	for moved := 1; moved > 0; call.Step() {
		clouds = algo.Map(clouds, c.assign)
		var parts []cloud
		err := rounds.Update(algo.Parts{clouds}, func() (err error) {
			parts, err = algo.Fetch("kMeans", engine.Map(clouds, cloud.figures))
			return err
		})
		if err != nil {
			return nil, err
		}
		sums, counts := make([]float64, len(c)), make([]float64, len(c))
		moved = 0
		for _, part := range parts {
			floats.Add(sums, part.Sums)
			floats.Add(counts, part.Counts)
			moved += part.Moved
		}
		c = floats.DivTo(sums, sums, counts)
		call.Measure("moved", float64(moved))
	}
	return c, nil
}

// An iterative algorithm of your own: k-means on a line.
func Example() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()
	points := engine.Parallelize(sc, []float64{1, 2, 3, 10, 11, 12, 30, 32}, engine.Partitions(3))
	fmt.Println(kMeans(points, centers{0, 5, 19}))
	fmt.Println(len(sc.PersistentRDDs()), "left persisted")
	// Output:
	// [2 11 31] <nil>
	// 0 left persisted
}
