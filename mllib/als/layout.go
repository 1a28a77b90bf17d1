package als

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// linkUsers returns the in-links of each user block.
func (s settings) linkUsers(ratings engine.RDD[Rating]) engine.RDD[inLinks] {
	users := s.userPlacement()
	return link(engine.MapPartitionsSeq(ratings, users.tileByUser), users, s.productPlacement()).SetName("userInLinks")
}

// linkProducts returns the in-links of each product block. They are made from the users' and not from the ratings, so
// the input is read once and the two sides agree even if reading it again would give other rows.
func (s settings) linkProducts(users engine.RDD[inLinks]) engine.RDD[inLinks] {
	tiles := engine.FlatMap(users, func(in inLinks) []engine.Pair[int, tile] {
		parcels := make([]engine.Pair[int, tile], len(in.Peers))
		for i, t := range in.transposedTiles() {
			parcels[i] = engine.Pair[int, tile]{Key: in.Peers[i].Block, Value: t}
		}
		return parcels
	})
	return link(tiles, s.productPlacement(), s.userPlacement()).SetName("productInLinks")
}

func link(tiles engine.RDD[engine.Pair[int, tile]], own, other placement) engine.RDD[inLinks] {
	return algo.Gather(algo.Deliver(tiles, own.blocks), linker{own, other}.mergeTiles)
}
