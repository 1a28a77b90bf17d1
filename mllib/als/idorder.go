package als

import (
	"sync"

	"github.com/sluice/sluice/internal/value/numbering"
)

var numberings = sync.Pool{New: func() any { return new(numbering.Numbering) }}

// An idOrder is the distinct ids of some tiles, ordered by block and then by value.
type idOrder struct {
	ids    []int
	blocks []int32
	// positions[t][i] is the place in ids of tile t's id i.
	positions [][]int32
}

func orderIDs(tiles []tile, idsOf func(tile) []int, p placement) (idOrder, error) {
	seen, _ := numberings.Get().(*numbering.Numbering)
	defer numberings.Put(seen)
	seen.Reset()
	order := idOrder{positions: make([][]int32, len(tiles))}
	for t := range tiles {
		ids := idsOf(tiles[t])
		order.positions[t] = make([]int32, len(ids))
		for i, id := range ids {
			order.positions[t][i] = seen.Position(id)
		}
	}
	var err error
	if order.blocks, err = p.place(seen.IDs); err != nil {
		return order, err
	}
	var moved []int32
	order.ids, moved = seen.SortByBlock(order.blocks)
	for _, positions := range order.positions {
		for i, position := range positions {
			positions[i] = moved[position]
		}
	}
	return order, nil
}

func (o idOrder) peers() []peer {
	var peers []peer
	for i, block := range o.blocks {
		if i == 0 || o.blocks[i-1] != block {
			peers = append(peers, peer{Block: int(block), Start: i})
		}
		peers[len(peers)-1].End = i + 1
	}
	return peers
}
