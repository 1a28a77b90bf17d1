package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// EdgeList is the input form of one partition of edges: edge i runs from Src[i] to Dst[i] and carries Attrs[i].
type EdgeList[E any] struct {
	Src, Dst []int
	Attrs    []E
}

// EdgeBlock is one partition of a graph's edges, in the order given. Blocks share their arrays, so none may be changed.
type EdgeBlock[V, E any] struct {
	Index int
	// IDs lists the vertices that the edges touch: by the vertex block that is their home, then by id.
	IDs   []int
	Homes []Home
	// Src and Dst hold positions in IDs.
	Src, Dst []int32
	Attrs    []E
	// Values has a row for each of IDs once vertex values have been shipped here. It is nil before.
	Values []V
}

// Home says that an edge block's IDs from Start up to End belong to a vertex block.
type Home struct{ Block, Start, End int }

// VertexBlock is one partition of a graph's vertices. Blocks share their arrays, so none may be changed.
type VertexBlock[V any] struct {
	Index int
	// IDs ascend.
	IDs    []int
	Routes []Route
	// Values has a row of Width for each of IDs. Vectors are stored flat like this; anything else has a width of one.
	Values []V
	Width  int
}

// Route lists the rows of a vertex block that an edge block touches. Both ends keep them in id order, so values and
// messages travel without their ids.
type Route struct {
	Block int
	Rows  []int32
}

// fromBlock is the rows that an edge block sends to one vertex block.
type fromBlock[T any] struct {
	Block int
	Rows  []T
}

// homeward addresses a row for each of the block's vertices to that vertex's home.
func homeward[V, E, T any](b EdgeBlock[V, E], rows []T, width int) []flow.Parcel[fromBlock[T]] {
	parcels := make([]flow.Parcel[fromBlock[T]], len(b.Homes))
	for i, home := range b.Homes {
		start, end := home.Start*width, home.End*width
		parcels[i] = flow.Parcel[fromBlock[T]]{Key: home.Block, Value: fromBlock[T]{b.Index, rows[start:end:end]}}
	}
	return parcels
}

// homeOf returns the vertex block of an id among n. Multiplying first spreads ids that come in regular steps.
func homeOf(id, n int) int {
	return int(uint64(id) * 0x9e3779b97f4a7c15 >> 32 % uint64(n))
}

// edgesPerCheck is how many edges are visited between looks at the context.
const edgesPerCheck = 1 << 16

func newEdgeBlock[V, E any](ctx context.Context, index, blocks int, lists []EdgeList[E]) (EdgeBlock[V, E], error) {
	block := EdgeBlock[V, E]{Index: index}
	positions := map[int]int32{}
	for _, list := range lists {
		for i := range list.Src {
			if i%edgesPerCheck == 0 && ctx.Err() != nil {
				return block, ctx.Err()
			}
			positions[list.Src[i]], positions[list.Dst[i]] = 0, 0
		}
	}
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
	for _, list := range lists {
		block.Src, block.Dst = slices.Grow(block.Src, len(list.Src)), slices.Grow(block.Dst, len(list.Dst))
		for i := range list.Src {
			block.Src, block.Dst = append(block.Src, positions[list.Src[i]]), append(block.Dst, positions[list.Dst[i]])
		}
		block.Attrs = append(block.Attrs, list.Attrs...)
	}
	return block, nil
}

// newVertexBlock builds a block, with no values, from the ids that each edge block wants from it.
func newVertexBlock[V any](_ context.Context, index int, wanted []fromBlock[int]) (VertexBlock[V], error) {
	block := VertexBlock[V]{Index: index}
	for _, p := range wanted {
		block.IDs = append(block.IDs, p.Rows...)
	}
	slices.Sort(block.IDs)
	block.IDs = slices.Clone(slices.Compact(block.IDs))
	for _, p := range wanted {
		rows, row := make([]int32, len(p.Rows)), int32(0)
		for i, id := range p.Rows {
			for block.IDs[row] != id {
				row++
			}
			rows[i] = row
		}
		block.Routes = append(block.Routes, Route{Block: p.Block, Rows: rows})
	}
	return block, nil
}

// mergeMessages returns a block shaped like b that holds each vertex's messages, merged in the order of their blocks.
func mergeMessages[V, M any](b VertexBlock[V], inbox []fromBlock[M], width int, merge func(sum, message []M)) VertexBlock[M] {
	sums := make([]M, len(b.IDs)*width)
	for i, p := range inbox {
		for j, row := range b.Routes[i].Rows {
			merge(vec.Row(sums, int(row), width), vec.Row(p.Rows, j, width))
		}
	}
	return VertexBlock[M]{Index: b.Index, IDs: b.IDs, Routes: b.Routes, Values: sums, Width: width}
}
