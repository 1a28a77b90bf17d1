package als

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
)

// blockOf returns the block of an id among n, as Spark's ALS partitioner does: by Scala's byteswap32 of its low
// 32 bits, which spreads ids that come in regular steps.
func blockOf(id, n int) int {
	block := int(byteswap32(id)) % n
	if block < 0 {
		block += n
	}
	return block
}

func byteswap32(id int) int32 {
	const multiplier = 0x9e3775cd
	return int32(bits.ReverseBytes32(uint32(id)*multiplier) * multiplier)
}

// A tile carries ratings to the block that owns their rows. Ids are listed once, and ratings refer to them by position.
type tile struct {
	RowIDs, ColumnIDs []int
	Rows, Columns     []int32
	Ratings           []float32
}

// tileBuilder adds ratings to a tile one at a time.
type tileBuilder struct {
	tile
	rows, columns map[int]int32
}

func newTile(capacity int) tile {
	return tile{Rows: make([]int32, 0, capacity), Columns: make([]int32, 0, capacity), Ratings: make([]float32, 0, capacity)}
}

func newTileBuilder(capacity int) *tileBuilder {
	return &tileBuilder{tile: newTile(capacity), rows: map[int]int32{}, columns: map[int]int32{}}
}

func (b *tileBuilder) add(r Rating) {
	b.Rows = append(b.Rows, intern(b.rows, &b.RowIDs, r.User))
	b.Columns = append(b.Columns, intern(b.columns, &b.ColumnIDs, r.Product))
	b.Ratings = append(b.Ratings, float32(r.Rating))
}

func intern(positions map[int]int32, ids *[]int, id int) int32 {
	position, ok := positions[id]
	if !ok {
		position = int32(len(*ids))
		positions[id] = position
		*ids = append(*ids, id)
	}
	return position
}

// inLinks is one block's ratings as a compressed sparse matrix. Its rows are the block's own ids. Its columns are the
// ids of the other side, in the order in which their factors arrive: by block, then by id.
type inLinks struct {
	Block     int
	RowIDs    []int
	ColumnIDs []int
	// Peers lists the blocks of the other side that have a column here.
	Peers []peer
	// Row i has the entries from Offsets[i] up to Offsets[i+1], in column order.
	Offsets []int
	Columns []int32
	Ratings []float32
}

// A peer is a block of the other side, and the columns from Start up to End that are its ids.
type peer struct{ Block, Start, End int }

// An outLink lists the rows whose factors a block of the other side needs. Both ends keep them in id order, so
// factors travel without their ids.
type outLink struct {
	Block int
	Rows  []int32
}

// mergeTiles builds a block's in-links. The other side has otherBlocks blocks.
func mergeTiles(ctx context.Context, block int, tiles []tile, otherBlocks int) (inLinks, error) {
	in := inLinks{Block: block}
	var rowAt, columnAt map[int]int32
	in.RowIDs, rowAt = distinctIDs(tiles, func(t tile) []int { return t.RowIDs }, 1)
	in.ColumnIDs, columnAt = distinctIDs(tiles, func(t tile) []int { return t.ColumnIDs }, otherBlocks)
	in.Peers = peersOf(in.ColumnIDs, otherBlocks)

	// Two counting sorts: gather by column, then transpose.
	byColumn := sparse{offsets: make([]int, len(in.ColumnIDs)+1)}
	columnsOf := make([][]int32, len(tiles))
	for i, t := range tiles {
		columnsOf[i] = lookUp(columnAt, t.ColumnIDs)
		for _, c := range t.Columns {
			byColumn.offsets[columnsOf[i][c]+1]++
		}
	}
	next := byColumn.allocate()
	for i, t := range tiles {
		if err := ctx.Err(); err != nil {
			return inLinks{}, err
		}
		rows := lookUp(rowAt, t.RowIDs)
		for e, c := range t.Columns {
			at := &next[columnsOf[i][c]]
			byColumn.indices[*at], byColumn.values[*at] = rows[t.Rows[e]], t.Ratings[e]
			*at++
		}
	}
	byRow := byColumn.transpose(len(in.RowIDs))
	in.Offsets, in.Columns, in.Ratings = byRow.offsets, byRow.indices, byRow.values
	return in, nil
}

// distinctIDs returns the tiles' ids ordered by their block among n and then by value, and each one's position.
func distinctIDs(tiles []tile, idsOf func(tile) []int, n int) ([]int, map[int]int32) {
	type placed struct{ block, id int }
	var order []placed
	positions := map[int]int32{}
	for _, t := range tiles {
		for _, id := range idsOf(t) {
			if _, seen := positions[id]; !seen {
				positions[id] = 0
				order = append(order, placed{blockOf(id, n), id})
			}
		}
	}
	slices.SortFunc(order, func(a, b placed) int { return cmp.Or(a.block-b.block, cmp.Compare(a.id, b.id)) })
	ids := make([]int, len(order))
	for i, p := range order {
		ids[i], positions[p.id] = p.id, int32(i)
	}
	return ids, positions
}

func lookUp(positions map[int]int32, ids []int) []int32 {
	out := make([]int32, len(ids))
	for i, id := range ids {
		out[i] = positions[id]
	}
	return out
}

func peersOf(columnIDs []int, n int) []peer {
	var peers []peer
	for i, id := range columnIDs {
		if block := blockOf(id, n); len(peers) == 0 || peers[len(peers)-1].Block != block {
			peers = append(peers, peer{Block: block, Start: i})
		}
		peers[len(peers)-1].End = i + 1
	}
	return peers
}

// peerOfColumns returns each column's position in in.Peers.
func (in inLinks) peerOfColumns() []int {
	peerOf := make([]int, len(in.ColumnIDs))
	for i, p := range in.Peers {
		for c := p.Start; c < p.End; c++ {
			peerOf[c] = i
		}
	}
	return peerOf
}

// outLinks returns what the block sends to each of its peers.
func (in inLinks) outLinks() []outLink {
	links := make([]outLink, len(in.Peers))
	for i, p := range in.Peers {
		links[i].Block = p.Block
	}
	peerOf := in.peerOfColumns()
	for row := range in.RowIDs {
		last := -1
		for _, c := range in.Columns[in.Offsets[row]:in.Offsets[row+1]] {
			if p := peerOf[c]; p != last {
				links[p].Rows, last = append(links[p].Rows, int32(row)), p
			}
		}
	}
	return links
}

// transposedTiles returns the block's ratings as seen from the other side: one tile for each peer.
func (in inLinks) transposedTiles() []tile {
	peerOf := in.peerOfColumns()
	sizes := make([]int, len(in.Peers))
	for _, c := range in.Columns {
		sizes[peerOf[c]]++
	}
	tiles := make([]tile, len(in.Peers))
	for i, p := range in.Peers {
		tiles[i] = newTile(sizes[i])
		tiles[i].RowIDs = in.ColumnIDs[p.Start:p.End]
	}
	for row, id := range in.RowIDs {
		last := -1
		for e := in.Offsets[row]; e < in.Offsets[row+1]; e++ {
			p := peerOf[in.Columns[e]]
			t := &tiles[p]
			if p != last {
				t.ColumnIDs, last = append(t.ColumnIDs, id), p
			}
			t.Rows = append(t.Rows, in.Columns[e]-int32(in.Peers[p].Start))
			t.Columns = append(t.Columns, int32(len(t.ColumnIDs)-1))
			t.Ratings = append(t.Ratings, in.Ratings[e])
		}
	}
	return tiles
}

// sparse is a compressed sparse matrix under construction.
type sparse struct {
	offsets []int
	indices []int32
	values  []float32
}

// allocate turns the line lengths in offsets[1:] into offsets, makes room, and returns each line's first free slot.
func (s *sparse) allocate() []int {
	for i := 1; i < len(s.offsets); i++ {
		s.offsets[i] += s.offsets[i-1]
	}
	total := s.offsets[len(s.offsets)-1]
	s.indices, s.values = make([]int32, total), make([]float32, total)
	return slices.Clone(s.offsets)
}

func (s *sparse) transpose(lines int) sparse {
	t := sparse{offsets: make([]int, lines+1)}
	for _, i := range s.indices {
		t.offsets[i+1]++
	}
	next := t.allocate()
	for line := range len(s.offsets) - 1 {
		for e := s.offsets[line]; e < s.offsets[line+1]; e++ {
			at := &next[s.indices[e]]
			t.indices[*at], t.values[*at] = int32(line), s.values[e]
			*at++
		}
	}
	return t
}
