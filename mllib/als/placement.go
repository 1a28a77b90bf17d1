package als

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// blockOf returns the block of an id among n, as Spark's ALS partitioner does: by Scala's byteswap32, which spreads ids
// that come in regular steps. Spark has no id of more than 32 bits; one of those is first hashed down to 32.
func blockOf(id, n int) int {
	if id < math.MinInt32 || id > math.MaxUint32 {
		const golden = 0x9e3779b97f4a7c15
		hash := uint64(id) * golden
		id = int((hash ^ hash>>32) * golden >> 32)
	}
	block := int(byteswap32(id)) % n
	if block < 0 {
		block += n
	}
	return block
}

func byteswap32(id int) int32 {
	const multiplier = 0x9e3775cd
	return int32(bits.ReverseBytes32(uint32(id)*multiplier) * multiplier)
}

// A placement assigns one side's ids to blocks during training: by [blockOf], unless it has a partitioner.
type placement struct {
	category    string
	blocks      int
	partitioner *engine.Partitioner
}

func (s settings) userPlacement() placement {
	return placement{"user", s.userBlocks, s.userPartitioner}
}

func (s settings) productPlacement() placement {
	return placement{"product", s.productBlocks, s.productPartitioner}
}

func (p placement) check() error {
	if p.partitioner == nil {
		return nil
	}
	if _, err := algo.Place(*p.partitioner, nil); err != nil {
		return fmt.Errorf("als: the %s partitioner: %w", p.category, err)
	}
	if n := p.partitioner.NumPartitions(); n != p.blocks {
		return fmt.Errorf("als: the %s partitioner makes %d blocks, but %d were asked for", p.category, n, p.blocks)
	}
	return nil
}

// place returns the block of each id.
func (p placement) place(ids []int) ([]int32, error) {
	if p.partitioner != nil {
		blocks, err := algo.Place(*p.partitioner, ids)
		if err != nil {
			return nil, fmt.Errorf("als: placing %ss: %w", p.category, err)
		}
		return blocks, nil
	}
	blocks := make([]int32, len(ids))
	for i, id := range ids {
		blocks[i] = int32(blockOf(id, p.blocks))
	}
	return blocks, nil
}

func (p placement) unsteady(id int) error {
	return fmt.Errorf("als: the partitioner sent %s %d to two different blocks", p.category, id)
}

// standardize moves trained factors to the blocks that [blockOf] names, so that a model needs no partitioner.
func (p placement) standardize(trained engine.RDD[factorBlock], rank int) engine.RDD[factorBlock] {
	if p.partitioner == nil {
		return trained
	}
	return regrouper{p, rank}.blocksOf(engine.FlatMap(trained, regrouper{rank: rank}.entries))
}
