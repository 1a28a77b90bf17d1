package lda

import (
	"fmt"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/graph"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/mllib/internal/flow"
)

const (
	// sparkKeeps is how many graphs Spark's checkpointer keeps persisted.
	sparkKeeps = 3
	ownerName  = "lda.Model"
)

// emFit is a run of EM. Each iteration makes a new graph from the messages of the last.
type emFit struct {
	step         emStep
	graph        *graph.Graph
	checkpointer graph.Checkpointer
	leak         bool
	// persisted remembers, when leaking, what was really persisted, so that a failed fit can still clean up.
	persisted []*graph.Graph
}

func fitEM(c corpus, s settings) (*Model, error) {
	fit := &emFit{
		step:         emStep{K: s.k, Vocabulary: c.Vocabulary, Alpha: *s.alpha, Eta: *s.eta, Seed: s.seed},
		checkpointer: graph.Checkpointer{Interval: graph.CheckpointInterval, Keep: 1},
		leak:         s.leak,
	}
	if s.leak {
		fit.checkpointer.Keep = sparkKeeps
	}
	model, err := fit.run(c, s)
	if err != nil {
		fit.checkpointer.Release()
		for _, g := range fit.persisted {
			g.Unpersist()
		}
		return nil, err
	}
	fit.graph.SetOwner(ownerName)
	checkpointer := fit.checkpointer
	model.release = sync.OnceFunc(checkpointer.Release)
	return model, nil
}

func (f *emFit) run(c corpus, s settings) (*Model, error) {
	first := graph.FromLists(lineage.Of(engine.Map(c.blocks, edgesOf))).SetNames("corpusVertices", "corpusEdges")
	err := f.adopt(first.Persist(engine.MemoryAndDisk))
	c.packed.Unpersist()
	if err != nil {
		return nil, err
	}
	if err := f.exchange(0, graph.Vectors{Send: f.step.sendRandomShares}); err != nil {
		return nil, err
	}
	for iteration := 1; iteration <= s.maxIter; iteration++ {
		if f.step.Totals, err = f.topicTotals(); err != nil {
			return nil, err
		}
		if err := f.exchange(iteration, graph.Vectors{Send: f.step.sendShares, NeedValues: true}); err != nil {
			return nil, err
		}
	}
	parts, err := engine.Map(f.vertices(), termsOf).Collect()
	if err != nil {
		return nil, err
	}
	topics := make([]float64, c.Vocabulary*s.k)
	for _, part := range parts {
		part.addTo(topics, 1, s.k)
	}
	return newModel(topics, c, s)
}

// exchange moves on to the graph whose vertices hold the sums of the messages.
func (f *emFit) exchange(iteration int, m graph.Vectors) error {
	m.Width = f.step.K
	next := f.graph.WithVertices(f.graph.SumMessages(m))
	next.SetNames(fmt.Sprintf("topicCounts-%d", iteration), fmt.Sprintf("tokenCounts-%d", iteration))
	return f.adopt(next.Persist(engine.MemoryAndDisk))
}

// adopt makes a persisted graph the current one, and has the checkpointer release older ones.
func (f *emFit) adopt(g *graph.Graph) error {
	f.graph = g
	if f.leak {
		// By the time the checkpointer releases g, sending messages has replaced the edges in its view.
		f.persisted = append(f.persisted, g.Snapshot())
		return f.checkpointer.Update(g)
	}
	return f.checkpointer.Update(g.Snapshot())
}

func (f *emFit) vertices() engine.RDD[vertexBlock] {
	return flow.Wrap[vertexBlock](f.graph.VertexBlocks())
}

func (f *emFit) topicTotals() ([]float64, error) {
	parts, err := engine.Map(f.vertices(), func(b vertexBlock) []float64 {
		return columnSums(termsOf(b).Values, b.Width)
	}).Collect()
	totals := make([]float64, f.step.K)
	for _, part := range parts {
		floats.Add(totals, part)
	}
	return totals, err
}

func edgesOf(b corpusBlock) graph.EdgeList {
	edges := graph.EdgeList{Src: make([]int, len(b.Terms)), Dst: make([]int, len(b.Terms)), Attrs: b.Counts}
	for i, position := range b.Positions {
		for e := b.Offsets[i]; e < b.Offsets[i+1]; e++ {
			edges.Src[e], edges.Dst[e] = position, termVertex(int(b.Terms[e]))
		}
	}
	return edges
}
