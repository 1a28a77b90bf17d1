package graph

import (
	"slices"

	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/numbering"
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
	// Starts takes the place of Dst in [BlocksOfLists], which orders the edges by destination: those to position i are
	// from Starts[i] up to Starts[i+1].
	Starts []int32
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
	block := EdgeBlock{Index: t.Partition, Attrs: list.Attrs, Src: make([]int32, len(list.Src)), Dst: make([]int32, len(list.Dst))}
	var seen numbering.Numbering
	for i := range list.Src {
		if i%edgesPerCheck == 0 {
			t.Check()
		}
		block.Src[i], block.Dst[i] = seen.Position(list.Src[i]), seen.Position(list.Dst[i])
	}
	homes := make([]int32, len(seen.IDs))
	for i, id := range seen.IDs {
		homes[i] = int32(homeOf(id, blocks))
	}
	var moved []int32
	block.IDs, moved = seen.SortByBlock(homes)
	for i, home := range homes {
		if i == 0 || homes[i-1] != home {
			block.Homes = append(block.Homes, Home{Block: int(home), Start: i})
		}
		block.Homes[len(block.Homes)-1].End = i + 1
	}
	for i, home := range block.Homes {
		block.Homes[i].Digest = digest(block.IDs[home.Start:home.End])
	}
	for i := range block.Src {
		block.Src[i], block.Dst[i] = moved[block.Src[i]], moved[block.Dst[i]]
	}
	return block
}

func (b EdgeBlock) byDestination() EdgeBlock {
	starts, order := make([]int32, len(b.IDs)+2), make([]int32, len(b.Dst))
	for _, dst := range b.Dst {
		starts[dst+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	src := make([]int32, len(order))
	for e, dst := range b.Dst {
		at := starts[dst+1]
		order[at], src[at], starts[dst+1] = int32(e), b.Src[e], at+1
	}
	b.Src, b.Dst, b.Starts, b.Attrs = src, nil, starts[:len(b.IDs)+1], batch.Of(b.Attrs).Gather(order).Value().Interface()
	return b
}

// newVertexBlock builds a block, with no values, from the ids that each edge block wants from it and those of listed
// vertices, which may have no edge.
func newVertexBlock(index int, wanted, listed []parcel) VertexBlock {
	block := VertexBlock{Index: index}
	for _, p := range wanted {
		block.IDs = append(block.IDs, p.Values.([]int)...)
	}
	for _, p := range listed {
		block.IDs = append(block.IDs, p.IDs...)
	}
	slices.Sort(block.IDs)
	block.IDs = slices.Clone(slices.Compact(block.IDs))
	for _, p := range wanted {
		ids := p.Values.([]int)
		rows, row := make([]int32, len(ids)), int32(0)
		for i, id := range ids {
			for block.IDs[row] != id {
				row++
			}
			rows[i] = row
		}
		block.Routes = append(block.Routes, Route{Block: p.From, Rows: rows, Digest: digest(ids)})
	}
	return block
}
