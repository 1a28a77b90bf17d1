package lda

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/flow"
)

// fitOnline keeps the topics on the driver and runs one job for each batch.
func fitOnline(c corpus, s settings) (*Model, error) {
	blocks := c.blocks.SetName("documents").Persist(engine.MemoryAndDisk)
	defer blocks.Unpersist()
	_, err := blocks.Count()
	c.packed.Unpersist()
	if err != nil {
		return nil, err
	}
	step, err := newOnlineStep(flow.Context(blocks), s, c.Vocabulary)
	if err != nil {
		return nil, err
	}
	for range s.maxIter {
		batch, err := flow.Map(blocks, step.expect).Collect()
		if err != nil {
			return nil, err
		}
		step = step.advance(batch, c.Documents)
	}
	return newModel(step.Lambda, c, s)
}
