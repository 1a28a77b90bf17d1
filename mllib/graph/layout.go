package graph

import (
	"cmp"
	"slices"

	"github.com/sluice/sluice/engine/algo"
)

// EdgeList is the input form of one partition of edges: edge i runs from Src[i] to Dst[i] and carries element i of
// the slice Attrs.
type EdgeList struct {
	Src, Dst []int
	Attrs    any
}

// EdgeBlock is one partition of a graph's edges, in the order given. Blocks share their arrays, so none may be changed.
type EdgeBlock struct {
	Index int
	// IDs lists the vertices that the edges touch: by the vertex block that is their home, then by id.
	IDs   []int
	Homes []Home
	// Src and Dst hold positions in IDs.
	Src, Dst []int32
	// Attrs is a slice with an element for each edge.
	Attrs any
	// Table has a row for each of IDs once vertex values have been shipped here.
	Table
}

// Home says that an edge block's IDs from Start up to End belong to a vertex block.
type Home struct {
	Block, Start, End int
	// Digest is a hash of those ids, and equals that of the block's [Route].
	Digest uint64
}

// VertexBlock is one partition of a graph's vertices. Blocks share their arrays, so none may be changed.
type VertexBlock struct {
	Index int
	// IDs ascend.
	IDs    []int
	Routes []Route
	Table
	// Change and Total are this block's part of what a loop decides by. Change is zero if the round changed nothing.
	Change, Total float64
}

// Route lists the rows of a vertex block that an edge block touches. Both ends keep them in id order, so values and
// messages travel without their ids.
type Route struct {
	Block int
	Rows  []int32
	// Digest is a hash of the rows' ids.
	Digest uint64
}

// SharedRow makes it an [algo.SharedRow].
func (EdgeList) SharedRow() {}

// SharedRow makes it an [algo.SharedRow].
func (EdgeBlock) SharedRow() {}

// SharedRow makes it an [algo.SharedRow].
func (VertexBlock) SharedRow() {}

func (b VertexBlock) with(values Table) VertexBlock {
	return VertexBlock{Index: b.Index, IDs: b.IDs, Routes: b.Routes, Table: values}
}

const golden = 0x9e3779b97f4a7c15

// digest shows if edges that are computed again touch other vertices, though as many.
func digest(ids []int) uint64 {
	hash := uint64(len(ids))
	for _, id := range ids {
		hash = (hash ^ hash>>32 ^ uint64(id)) * golden
	}
	return hash
}

// homeOf returns the vertex block of an id among n. Multiplying first spreads ids that come in regular steps. It only
// carries bits upwards, so an id of more than 32 has its high ones brought down.
func homeOf(id, n int) int {
	hash := uint64(id) * golden
	if int(int32(id)) != id {
		hash = (hash ^ hash>>32) * golden
	}
	return int(hash >> 32 % uint64(n))
}

// edgesPerCheck is how many edges are visited between checks for cancellation.
const edgesPerCheck = 1 << 16

func newEdgeBlock(t *algo.Task, blocks int, list EdgeList) EdgeBlock {
	block := EdgeBlock{Index: t.Partition, Attrs: list.Attrs}
	positions := map[int]int32{}
	for i := range list.Src {
		if i%edgesPerCheck == 0 {
			t.Check()
		}
		positions[list.Src[i]], positions[list.Dst[i]] = 0, 0
	}
	block.IDs = make([]int, 0, len(positions))
	for id := range positions {
		block.IDs = append(block.IDs, id)
	}
	slices.SortFunc(block.IDs, func(a, b int) int { return cmp.Or(homeOf(a, blocks)-homeOf(b, blocks), cmp.Compare(a, b)) })
	for i, id := range block.IDs {
		positions[id] = int32(i)
		if home := homeOf(id, blocks); i == 0 || block.Homes[len(block.Homes)-1].Block != home {
			block.Homes = append(block.Homes, Home{Block: home, Start: i})
		}
		block.Homes[len(block.Homes)-1].End = i + 1
	}
	for i, home := range block.Homes {
		block.Homes[i].Digest = digest(block.IDs[home.Start:home.End])
	}
	block.Src, block.Dst = make([]int32, len(list.Src)), make([]int32, len(list.Dst))
	for i := range list.Src {
		block.Src[i], block.Dst[i] = positions[list.Src[i]], positions[list.Dst[i]]
	}
	return block
}

// newVertexBlock builds a block, with no values, from the ids that each edge block wants from it and those of listed
// vertices, which may have no edge.
func newVertexBlock(index int, wanted, listed []parcel) VertexBlock {
	block := VertexBlock{Index: index}
	for _, p := range wanted {
		block.IDs = append(block.IDs, p.Value.Values.([]int)...)
	}
	for _, p := range listed {
		block.IDs = append(block.IDs, p.Value.IDs...)
	}
	slices.Sort(block.IDs)
	block.IDs = slices.Clone(slices.Compact(block.IDs))
	for _, p := range wanted {
		ids := p.Value.Values.([]int)
		rows, row := make([]int32, len(ids)), int32(0)
		for i, id := range ids {
			for block.IDs[row] != id {
				row++
			}
			rows[i] = row
		}
		block.Routes = append(block.Routes, Route{Block: p.Value.From, Rows: rows, Digest: digest(ids)})
	}
	return block
}
