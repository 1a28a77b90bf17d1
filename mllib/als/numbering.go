package als

import (
	"cmp"
	"math/bits"
	"slices"
)

// A numbering gives each distinct id the next free position. It is a hash table with linear probing, because building
// the layout looks up two ids for each rating and Go's map takes several times as long.
type numbering struct {
	ids []int
	// slots holds positions plus one; zero is empty.
	slots []int32
	shift int
}

func newNumbering() *numbering {
	n := new(numbering)
	n.resize(64)
	return n
}

func (n *numbering) home(id int) int { return int(uint64(id) * 0x9e3779b97f4a7c15 >> (n.shift & 63)) }

func (n *numbering) resize(size int) {
	n.slots, n.shift = make([]int32, size), 64-bits.TrailingZeros(uint(size))
	for i, id := range n.ids {
		at := n.home(id)
		for n.slots[at] != 0 {
			at = (at + 1) & (size - 1)
		}
		n.slots[at] = int32(i + 1)
	}
}

func (n *numbering) position(id int) int32 {
	at := n.home(id)
	for ; n.slots[at] != 0; at = (at + 1) & (len(n.slots) - 1) {
		if position := n.slots[at] - 1; n.ids[position] == id {
			return position
		}
	}
	n.ids = append(n.ids, id)
	n.slots[at] = int32(len(n.ids))
	if 3*len(n.ids) > len(n.slots) {
		n.resize(2 * len(n.slots))
	}
	return int32(len(n.ids) - 1)
}

// An idOrder is the distinct ids of some tiles, ordered by block and then by value.
type idOrder struct {
	ids    []int
	blocks []int32
	// positions[t][i] is the place in ids of tile t's id i.
	positions [][]int32
}

func orderIDs(tiles []tile, idsOf func(tile) []int, p placement) (idOrder, error) {
	seen, order := newNumbering(), idOrder{positions: make([][]int32, len(tiles))}
	for t := range tiles {
		ids := idsOf(tiles[t])
		order.positions[t] = make([]int32, len(ids))
		for i, id := range ids {
			order.positions[t][i] = seen.position(id)
		}
	}
	var err error
	if order.blocks, err = p.place(seen.ids); err != nil {
		return order, err
	}
	type placed struct {
		id          int
		block, seen int32
	}
	sorted := make([]placed, len(seen.ids))
	for i, id := range seen.ids {
		sorted[i] = placed{id, order.blocks[i], int32(i)}
	}
	slices.SortFunc(sorted, func(a, b placed) int {
		if a.block != b.block {
			return int(a.block - b.block)
		}
		return cmp.Compare(a.id, b.id)
	})
	order.ids = make([]int, len(sorted))
	moved := make([]int32, len(sorted))
	for i, s := range sorted {
		order.ids[i], order.blocks[i], moved[s.seen] = s.id, s.block, int32(i)
	}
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
