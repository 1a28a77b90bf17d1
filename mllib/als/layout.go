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

// linkUsers returns the in-links of each user block, in the standard layout that models have.
func linkUsers(ratings engine.RDD[Rating], userBlocks, productBlocks int) engine.RDD[inLinks] {
	return settings{userBlocks: userBlocks, productBlocks: productBlocks}.linkUsers(ratings)
}

// linkUsers returns the in-links of each user block.
func (s settings) linkUsers(ratings engine.RDD[Rating]) engine.RDD[inLinks] {
	users := s.userPlacement()
	tiles := engine.TryMapPartitions(ratings, func(ctx context.Context, _ int, rows []Rating) ([]flow.Parcel[tile], error) {
		var parcels []flow.Parcel[tile]
		for chunk := range slices.Chunk(rows, tileRatings) {
			tiles, err := tileByUser(chunk, users)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			parcels = append(parcels, tiles...)
		}
		return parcels, nil
	})
	return link(tiles, users, s.productPlacement()).SetName("userInLinks")
}

// linkProducts returns the in-links of each product block. They are made from the users' and not from the ratings, so
// the input is read once and the two sides agree even if reading it again would give other rows.
func (s settings) linkProducts(users engine.RDD[inLinks]) engine.RDD[inLinks] {
	tiles := engine.FlatMap(users, func(in inLinks) []flow.Parcel[tile] {
		parcels := make([]flow.Parcel[tile], len(in.Peers))
		for i, t := range in.transposedTiles() {
			parcels[i] = flow.Parcel[tile]{Key: in.Peers[i].Block, Value: t}
		}
		return parcels
	})
	return link(tiles, s.productPlacement(), s.userPlacement()).SetName("productInLinks")
}

func link(tiles engine.RDD[flow.Parcel[tile]], own, other placement) engine.RDD[inLinks] {
	return flow.Gather(flow.Deliver(tiles, own.blocks), func(ctx context.Context, block int, tiles []tile) (inLinks, error) {
		return mergeTiles(ctx, block, tiles, own, other)
	})
}

func tileByUser(ratings []Rating, p placement) ([]flow.Parcel[tile], error) {
	users, products := newNumbering(), newNumbering()
	userAt := make([]int32, len(ratings))
	for e, r := range ratings {
		if !(math.Abs(r.Rating) <= math.MaxFloat32) {
			return nil, fmt.Errorf("als: user %d gave product %d the rating %v, but ratings must be finite and fit in a float32",
				r.User, r.Product, r.Rating)
		}
		userAt[e] = users.position(r.User)
	}
	blocks, err := p.place(users.ids)
	if err != nil {
		return nil, err
	}
	tiles, sizes, rowAt := make([]tile, p.blocks), make([]int, p.blocks), make([]int32, len(blocks))
	for _, u := range userAt {
		sizes[blocks[u]]++
	}
	for block, size := range sizes {
		tiles[block] = newTile(size)
	}
	for u, block := range blocks {
		t := &tiles[block]
		rowAt[u], t.RowIDs = int32(len(t.RowIDs)), append(t.RowIDs, users.ids[u])
	}
	for e, r := range ratings {
		t := &tiles[blocks[userAt[e]]]
		t.Rows = append(t.Rows, rowAt[userAt[e]])
		t.Columns = append(t.Columns, products.position(r.Product))
		t.Ratings = append(t.Ratings, float32(r.Rating))
	}
	var parcels []flow.Parcel[tile]
	narrowed := make([]int32, len(products.ids))
	for block, t := range tiles {
		if len(t.Ratings) > 0 {
			t.ColumnIDs = narrow(t.Columns, products.ids, narrowed)
			parcels = append(parcels, flow.Parcel[tile]{Key: block, Value: t})
		}
	}
	return parcels, nil
}

// narrow returns the ids that the positions refer to, and makes them refer to that shorter list. The scratch space has
// a zero for each id, before and after.
func narrow(positions []int32, ids []int, scratch []int32) []int {
	used := make([]int, 0, min(len(positions), len(ids)))
	for e, position := range positions {
		if scratch[position] == 0 {
			used = append(used, int(position))
			scratch[position] = int32(len(used))
		}
		positions[e] = scratch[position] - 1
	}
	for i, position := range used {
		used[i], scratch[position] = ids[position], 0
	}
	return used
}
