package lda

import (
	"fmt"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/graph"
)

type (
	corpusGraph = graph.Graph[float64, float64]
	messages    = graph.Messages[float64, float64, float64]
)

const (
	checkpointInterval = 10
	// sparkKeeps is how many graphs Spark's checkpointer keeps persisted.
	sparkKeeps = 3
	ownerName  = "lda.Model"
)

// emFit is a run of EM. Each iteration makes a new graph from the messages of the last.
type emFit struct {
	step         emStep
	graph        *corpusGraph
	checkpointer graph.Checkpointer
	leak         bool
	// persisted remembers, when leaking, what was really persisted, so that a failed fit can still clean up.
	persisted []*corpusGraph
}

func fitEM(c corpus, s settings) (*Model, error) {
	fit := &emFit{
		step:         emStep{K: s.k, Vocabulary: c.Vocabulary, Alpha: *s.alpha, Eta: *s.eta, Seed: s.seed},
		checkpointer: graph.Checkpointer{Interval: checkpointInterval, Keep: 1},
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
	flow.SetOwner(fit.graph.Vertices(), ownerName)
	flow.SetOwner(fit.graph.Edges(), ownerName)
	checkpointer := fit.checkpointer
	model.release = sync.OnceFunc(checkpointer.Release)
	return model, nil
}

func (f *emFit) run(c corpus, s settings) (*Model, error) {
	err := f.adopt(graph.FromEdges[float64](engine.Map(c.blocks, edgesOf)).Persist("corpusVertices", "corpusEdges"))
	c.packed.Unpersist()
	if err != nil {
		return nil, err
	}
	if err := f.exchange(0, messages{Send: f.step.sendRandomShares}); err != nil {
		return nil, err
	}
	for iteration := 1; iteration <= s.maxIter; iteration++ {
		if f.step.Totals, err = f.topicTotals(); err != nil {
			return nil, err
		}
		if err := f.exchange(iteration, messages{Send: f.step.sendShares, NeedValues: true}); err != nil {
			return nil, err
		}
	}
	parts, err := engine.Map(f.graph.Vertices(), termsOf).Collect()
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
func (f *emFit) exchange(iteration int, m messages) error {
	m.Width, m.Merge = f.step.K, floats.Add
	next := f.graph.WithVertices(graph.AggregateMessages(f.graph, m))
	return f.adopt(next.Persist(fmt.Sprintf("topicCounts-%d", iteration), fmt.Sprintf("tokenCounts-%d", iteration)))
}

// adopt makes a persisted graph the current one, and has the checkpointer release older ones.
func (f *emFit) adopt(g *corpusGraph) error {
	f.graph = g
	if f.leak {
		// By the time the checkpointer releases g, sending messages has replaced the edges in its view.
		f.persisted = append(f.persisted, g.Snapshot())
		return f.checkpointer.Update(g)
	}
	return f.checkpointer.Update(g.Snapshot())
}

func (f *emFit) topicTotals() ([]float64, error) {
	parts, err := engine.Map(f.graph.Vertices(), func(b vertexBlock) []float64 {
		return columnSums(termsOf(b).Values, b.Width)
	}).Collect()
	totals := make([]float64, f.step.K)
	for _, part := range parts {
		floats.Add(totals, part)
	}
	return totals, err
}

func edgesOf(b corpusBlock) graph.EdgeList[float64] {
	edges := graph.EdgeList[float64]{Src: make([]int, len(b.Terms)), Dst: make([]int, len(b.Terms)), Attrs: b.Counts}
	for i, position := range b.Positions {
		for e := b.Offsets[i]; e < b.Offsets[i+1]; e++ {
			edges.Src[e], edges.Dst[e] = position, termVertex(int(b.Terms[e]))
		}
	}
	return edges
}
