package als

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
)

// smallIDs bounds the ids that index a table directly.
const smallIDs = 1 << 20

// A numbering gives each distinct id the next free position. Building the layout looks up two ids for each rating, and
// Go's map takes several times as long.
type numbering struct {
	ids []int
	// Both tables hold positions plus one, and zero where empty. Ids that are not small are hashed, with linear probing.
	direct, hashed []int32
	large          int
}

var numberings = sync.Pool{New: func() any { return new(numbering) }}

func (n *numbering) position(id int) int32 {
	if uint(id) < uint(len(n.direct)) && n.direct[id] != 0 {
		return n.direct[id] - 1
	}
	return n.findOrAdd(id)
}

func (n *numbering) findOrAdd(id int) int32 {
	var slot *int32
	if uint(id) < smallIDs {
		if id >= len(n.direct) {
			n.direct = append(n.direct, make([]int32, 1<<bits.Len(uint(id))-len(n.direct))...)
		}
		slot = &n.direct[id]
	} else {
		if 3*n.large >= len(n.hashed) {
			n.rehash()
		}
		if slot = n.probe(id); *slot == 0 {
			n.large++
		}
	}
	if *slot == 0 {
		n.ids = append(n.ids, id)
		*slot = int32(len(n.ids))
	}
	return *slot - 1
}

// probe returns the slot of hashed that has the id, or the empty one where it belongs.
func (n *numbering) probe(id int) *int32 {
	home, _ := bits.Mul64(uint64(id)*0x9e3779b97f4a7c15, uint64(len(n.hashed)))
	at := int(home)
	for n.hashed[at] != 0 && n.ids[n.hashed[at]-1] != id {
		at = (at + 1) & (len(n.hashed) - 1)
	}
	return &n.hashed[at]
}

func (n *numbering) rehash() {
	n.hashed = make([]int32, max(64, 2*len(n.hashed)))
	for i, id := range n.ids {
		if uint(id) >= smallIDs {
			*n.probe(id) = int32(i + 1)
		}
	}
}

func (n *numbering) reset() {
	for _, id := range n.ids {
		if uint(id) < smallIDs {
			n.direct[id] = 0
		}
	}
	if n.large > 0 {
		clear(n.hashed)
	}
	n.ids, n.large = n.ids[:0], 0
}

// An idOrder is the distinct ids of some tiles, ordered by block and then by value.
type idOrder struct {
	ids    []int
	blocks []int32
	// positions[t][i] is the place in ids of tile t's id i.
	positions [][]int32
}

func orderIDs(tiles []tile, idsOf func(tile) []int, p placement) (idOrder, error) {
	seen, _ := numberings.Get().(*numbering)
	defer numberings.Put(seen)
	seen.reset()
	order := idOrder{positions: make([][]int32, len(tiles))}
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
