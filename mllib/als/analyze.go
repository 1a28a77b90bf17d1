package als

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// BlockStats is the load that training puts on one block of users or products.
type BlockStats struct {
	// Category is "user" or "product".
	Category string
	// Index is the block's number within its category.
	Index int
	// Count is the number of distinct ids in the block: the least-squares problems it solves each iteration.
	Count int
	// NumRatings is the number of ratings in the block, duplicates included.
	NumRatings int
	// NumInLinks is the number of factor vectors the block receives each iteration.
	NumInLinks int
	// NumOutLinks is the number of factor vectors the block sends each iteration.
	NumOutLinks int
}

// AnalyzeBlocks returns the load on each user block and then on each product block, empty ones included, for the
// layout that [Fit] builds with [Blocks] of the same numbers and the same options, such as [Partitioners].
func AnalyzeBlocks(ratings engine.RDD[Rating], userBlocks, productBlocks int, options ...Option) (_ []BlockStats, err error) {
	defer algo.Begin("als.AnalyzeBlocks").End(&err)
	s, err := newSettings(append(options[:len(options):len(options)], Blocks(userBlocks, productBlocks)))
	if err != nil {
		return nil, err
	}
	users := s.linkUsers(ratings).Persist(engine.MemoryAndDisk)
	defer users.Unpersist()
	userStats, err := measureBlocks(users, "user")
	if err != nil {
		return nil, err
	}
	productStats, err := measureBlocks(s.linkProducts(users), "product")
	if err != nil {
		return nil, err
	}
	return append(userStats, productStats...), nil
}

func measureBlocks(blocks engine.RDD[inLinks], category string) ([]BlockStats, error) {
	stats, err := engine.Map(blocks, inLinks.stats).Collect()
	for i := range stats {
		stats[i].Category = category
	}
	return stats, err
}

func (in inLinks) stats() BlockStats {
	stats := BlockStats{Index: in.Block, Count: len(in.RowIDs), NumRatings: len(in.Ratings), NumInLinks: len(in.ColumnIDs)}
	for _, link := range in.outLinks() {
		stats.NumOutLinks += len(link.Rows)
	}
	return stats
}
