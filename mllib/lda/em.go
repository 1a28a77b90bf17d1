package lda

import (
	"fmt"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/vec"
)

const (
	// sparkKeeps is how many graphs Spark's checkpointer keeps persisted.
	sparkKeeps = 3
	ownerName  = "lda.Model"
)

// emFit is a run of EM. Each iteration makes a new graph from the messages of the last.
type emFit struct {
	step         emStep
	graph        *graph.Blocks
	checkpointer algo.Checkpointer
	leak         bool
	// summary describes the vertices of the graph, once they have values.
	summary summary
	// persisted remembers, when leaking, what was really persisted, so that a failed fit can still clean up.
	persisted []*graph.Blocks
}

func fitEM(c corpus, s settings) (*Model, error) {
	fit := &emFit{
		step:         emStep{K: s.k, Vocabulary: c.Vocabulary, Alpha: s.alphas[0], Eta: *s.eta, Seed: s.seed},
		checkpointer: algo.Checkpointer{Interval: s.checkpointInterval},
		leak:         s.leak,
	}
	if s.leak {
		fit.checkpointer.Keep = sparkKeeps
	}
	model, err := fit.run(c, s)
	if err != nil {
		fit.checkpointer.Release()
		for _, g := range fit.persisted {
			algo.Release(g.Parts()...)
		}
		return nil, err
	}
	algo.Own(ownerName, fit.graph.Parts()...)
	checkpointer := fit.checkpointer
	model.release = sync.OnceFunc(checkpointer.Release)
	return model, nil
}

func (f *emFit) run(c corpus, s settings) (*Model, error) {
	first := graph.BlocksOfLists(engine.Map(c.blocks, edgesOf)).SetNames("corpusVertices", "corpusEdges")
	err := f.adopt(first.Persist(engine.MemoryAndDisk), nil)
	c.packed.Unpersist()
	if err != nil {
		return nil, err
	}
	if err := f.exchange(0, f.step.randomShares()); err != nil {
		return nil, err
	}
	var history []float64
	work := algo.Current()
	if s.converge {
		work.Converge(s.maxIter)
	} else {
		work.Iterate(s.maxIter)
	}
	for iteration := 1; ; iteration++ {
		// An iteration's messages carry the likelihood of the graph before it, and that of the random start is not wanted.
		if f.step.Totals = f.summary.Totals; iteration > 2 {
			history = append(history, f.summary.LogLikelihood/c.Tokens)
			work.Measure(measureName, history[len(history)-1])
		}
		if iteration > s.maxIter || s.converge && settled(history) {
			s.maxIter = iteration - 1
			return f.finish(c, s, history)
		}
		if err := f.exchange(iteration, f.step.shares()); err != nil {
			return nil, err
		}
		work.Step()
	}
}

// finish collects the model. Its likelihood takes one more round of messages, which leaves the graph's view alone.
func (f *emFit) finish(c corpus, s settings, history []float64) (*Model, error) {
	last, err := f.summarize(engine.Map(f.graph.Snapshot().SumMessages(f.step.shares()), f.step.summaryOf))
	if err != nil {
		return nil, err
	}
	parts, err := engine.Map(f.graph.VertexBlocks(), f.step.resultOf).Collect()
	if err != nil {
		return nil, err
	}
	topics, logPrior := mat.NewDense(c.Vocabulary, s.k, nil), 0.0
	for _, part := range parts {
		for i, id := range part.Terms {
			widen(topics.RawRowView(termVertex(id)), vec.Row(part.Counts, i, f.step.width()))
		}
		logPrior += part.MixturesLogPrior
	}
	model, err := modelOf(topics, s.alphas, *s.eta, s)
	if err != nil {
		return nil, err
	}
	if s.maxIter > 0 {
		model.history = append(history, last.LogLikelihood/c.Tokens)
		algo.Current().Measure(measureName, last.LogLikelihood/c.Tokens)
	}
	model.training = &trainingScores{last.LogLikelihood, logPrior + model.topicsLogPrior()}
	return model, nil
}

// exchange moves on to the graph whose vertices hold the sums of the messages.
func (f *emFit) exchange(iteration int, m graph.Vectors) error {
	next := f.graph.WithVertices(f.graph.SumMessages(m))
	defer f.graph.DropShuffles(next)
	next.SetNames(fmt.Sprintf("topicCounts-%d", iteration), fmt.Sprintf("tokenCounts-%d", iteration))
	return f.adopt(next.Persist(engine.MemoryAndDisk), func() (err error) {
		f.summary, err = f.summarize(engine.ZipPartitions(next.VertexBlocks(), next.EdgeBlocks(), f.step.summaryBeside))
		return err
	})
}

// adopt makes a persisted graph the current one, and has the checkpointer compute it and release older ones.
func (f *emFit) adopt(g *graph.Blocks, compute func() error) error {
	f.graph = g
	if f.leak {
		// By the time the checkpointer releases g, sending messages has replaced the edges in its view.
		f.persisted = append(f.persisted, g)
		return f.checkpointer.Update(g.View(), compute)
	}
	return f.checkpointer.Update(g, compute)
}

func (f *emFit) summarize(blocks engine.RDD[summary]) (summary, error) {
	parts, err := blocks.Collect()
	sum := summary{Totals: make([]float64, f.step.K)}
	for _, part := range parts {
		floats.Add(sum.Totals, part.Totals)
		sum.LogLikelihood += part.LogLikelihood
	}
	return sum, err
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
