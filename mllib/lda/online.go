package lda

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// fitOnline keeps the topics on the driver and runs one job for each batch.
func fitOnline(c corpus, s settings) (*Model, error) {
	blocks, err := c.hold(s.k)
	defer blocks.Unpersist()
	if err != nil {
		return nil, err
	}
	step, err := newOnlineStep(algo.Context(blocks), s, c.corpusSize)
	if err != nil {
		return nil, err
	}
	var history []float64
	work := algo.Current()
	work.Iterate(s.maxIter)
	for iteration := range s.maxIter {
		batch, err := algo.Map(blocks, (&sharedStep{step: step}).expect).Collect()
		if err != nil {
			return nil, err
		}
		step = step.advance(batch)
		history = record(history, iteration, batch)
		if work.Step(); len(history) > 0 {
			work.Measure(measureName, history[len(history)-1])
		}
	}
	return step.model(s, history)
}

// hold persists and computes the blocks, in place of the packed documents. It refuses more topics than will fit.
func (c corpus) hold(k int) (engine.RDD[corpusBlock], error) {
	defer c.packed.Unpersist()
	blocks := c.blocks.SetName("documents").Persist(engine.MemoryAndDisk)
	_, err := blocks.Count()
	return blocks, cmp.Or(err, checkOnline(k, c.Vocabulary, algo.Budget(blocks)))
}

func (s onlineStep) model(fit settings, history []float64) (*Model, error) {
	s.resolve(s.Lambda)
	topics := mat.NewDense(len(s.Lambda)/s.width(), fit.k, nil)
	for term := range topics.RawMatrix().Rows {
		widen(topics.RawRowView(term), vec.Row(s.Lambda, term, s.width()))
	}
	model, err := modelOf(topics, s.Alpha, *fit.eta, fit)
	if err != nil {
		return nil, err
	}
	model.history = history
	return model, nil
}

// checkOnline refuses topics that the driver cannot hold, both as λ and as the model's matrix.
func checkOnline(k, vocabulary int, budget int64) error {
	const scratch = 16 // For each term, in the tasks that draw a batch.
	needed, limit := int64(vocabulary)*int64(4*vec.PadToLanes(k)+8*k+scratch), max(1<<30, budget)
	if needed > limit {
		return fmt.Errorf("lda: fitting %d topics online over a vocabulary of %d terms needs %d MB, and the limit is %d MB: "+
			"lower k, number the terms from 0 without gaps, or raise the memory budget", k, vocabulary, needed>>20, limit>>20)
	}
	return nil
}

// A sharedStep goes once to each of a cluster's workers, however many blocks that has.
type sharedStep struct {
	_    udf.Shared
	step onlineStep
}

func (s *sharedStep) expect(ctx context.Context, block corpusBlock) (batchStats, error) {
	return s.step.expect(ctx, block)
}

// record extends the history up to an iteration. An empty batch takes the value before it, or else the first after it.
func record(history []float64, iteration int, batch []batchStats) []float64 {
	var sum score
	for _, part := range batch {
		sum.add(part.Score)
	}
	if sum.Tokens == 0 {
		if len(history) == 0 {
			return nil
		}
		return append(history, history[len(history)-1])
	}
	for len(history) <= iteration {
		history = append(history, sum.LogLikelihood/sum.Tokens)
	}
	return history
}
