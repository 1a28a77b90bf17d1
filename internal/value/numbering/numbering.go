// Package numbering turns the ids of a block into positions.
package numbering

import (
	"cmp"
	"math/bits"
	"slices"
)

// smallIDs bounds the ids that index a table directly.
const smallIDs = 1 << 20

// Numbering gives each distinct id the next free position. Laying out blocks looks up two ids for each rating or
// edge, and Go's map takes several times as long.
type Numbering struct {
	// IDs has the id at each position.
	IDs []int
	// Both tables hold positions plus one, and zero where empty. Ids that are not small are hashed, with linear probing.
	direct, hashed []int32
	large          int
}

// Position returns the position of an id, which may be new.
func (n *Numbering) Position(id int) int32 {
	if uint(id) < uint(len(n.direct)) && n.direct[id] != 0 {
		return n.direct[id] - 1
	}
	return n.findOrAdd(id)
}

func (n *Numbering) findOrAdd(id int) int32 {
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
		n.IDs = append(n.IDs, id)
		*slot = int32(len(n.IDs))
	}
	return *slot - 1
}

// probe returns the slot of hashed that has the id, or the empty one where it belongs.
func (n *Numbering) probe(id int) *int32 {
	home, _ := bits.Mul64(uint64(id)*0x9e3779b97f4a7c15, uint64(len(n.hashed)))
	at := int(home)
	for n.hashed[at] != 0 && n.IDs[n.hashed[at]-1] != id {
		at = (at + 1) & (len(n.hashed) - 1)
	}
	return &n.hashed[at]
}

func (n *Numbering) rehash() {
	n.hashed = make([]int32, max(64, 2*len(n.hashed)))
	for i, id := range n.IDs {
		if uint(id) >= smallIDs {
			*n.probe(id) = int32(i + 1)
		}
	}
}

// Reset forgets the ids, and keeps the memory.
func (n *Numbering) Reset() {
	for _, id := range n.IDs {
		if uint(id) < smallIDs {
			n.direct[id] = 0
		}
	}
	if n.large > 0 {
		clear(n.hashed)
	}
	n.IDs, n.large = n.IDs[:0], 0
}

// SortByBlock takes the block of each id. It returns the ids ordered by block and then by value, and the place there
// of each position. It leaves the blocks in that order too.
func (n *Numbering) SortByBlock(blocks []int32) (ids []int, moved []int32) {
	type placed struct {
		id              int
		block, position int32
	}
	sorted := make([]placed, len(n.IDs))
	for i, id := range n.IDs {
		sorted[i] = placed{id, blocks[i], int32(i)}
	}
	slices.SortFunc(sorted, func(a, b placed) int {
		if a.block != b.block {
			return int(a.block - b.block)
		}
		return cmp.Compare(a.id, b.id)
	})
	ids, moved = make([]int, len(sorted)), make([]int32, len(sorted))
	for i, s := range sorted {
		ids[i], blocks[i], moved[s.position] = s.id, s.block, int32(i)
	}
	return ids, moved
}
