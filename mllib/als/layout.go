package als

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/flow"
)

// tileRatings is how many ratings of a partition are tiled together, which bounds the work between looks at the context.
const tileRatings = 1 << 20

// linkUsers returns the in-links of each user block.
func linkUsers(ratings engine.RDD[Rating], userBlocks, productBlocks int) engine.RDD[inLinks] {
	tiles := engine.TryMapPartitions(ratings, func(ctx context.Context, _ int, rows []Rating) ([]flow.Parcel[tile], error) {
		var parcels []flow.Parcel[tile]
		for chunk := range slices.Chunk(rows, tileRatings) {
			tiles, err := tileByUser(chunk, userBlocks)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			parcels = append(parcels, tiles...)
		}
		return parcels, nil
	})
	return link(tiles, userBlocks, productBlocks).SetName("userInLinks")
}

// linkProducts returns the in-links of each product block. They are made from the users' and not from the ratings, so
// the input is read once and the two sides agree even if reading it again would give other rows.
func linkProducts(users engine.RDD[inLinks], productBlocks int) engine.RDD[inLinks] {
	tiles := engine.FlatMap(users, func(in inLinks) []flow.Parcel[tile] {
		parcels := make([]flow.Parcel[tile], len(in.Peers))
		for i, t := range in.transposedTiles() {
			parcels[i] = flow.Parcel[tile]{Key: in.Peers[i].Block, Value: t}
		}
		return parcels
	})
	return link(tiles, productBlocks, users.NumPartitions()).SetName("productInLinks")
}

func link(tiles engine.RDD[flow.Parcel[tile]], blocks, otherBlocks int) engine.RDD[inLinks] {
	return flow.Gather(flow.Deliver(tiles, blocks), func(ctx context.Context, block int, tiles []tile) (inLinks, error) {
		return mergeTiles(ctx, block, tiles, otherBlocks)
	})
}

func tileByUser(ratings []Rating, blocks int) ([]flow.Parcel[tile], error) {
	sizes := make([]int, blocks)
	for _, r := range ratings {
		if !(math.Abs(r.Rating) <= math.MaxFloat32) {
			return nil, fmt.Errorf("als: user %d gave product %d the rating %v, but ratings must be finite and fit in a float32",
				r.User, r.Product, r.Rating)
		}
		sizes[blockOf(r.User, blocks)]++
	}
	builders := make([]*tileBuilder, blocks)
	for _, r := range ratings {
		block := blockOf(r.User, blocks)
		if builders[block] == nil {
			builders[block] = newTileBuilder(sizes[block])
		}
		builders[block].add(r)
	}
	var parcels []flow.Parcel[tile]
	for block, b := range builders {
		if b != nil {
			parcels = append(parcels, flow.Parcel[tile]{Key: block, Value: b.tile})
		}
	}
	return parcels, nil
}
