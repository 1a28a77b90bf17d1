package als

import (
	"context"
	"slices"
	"sync"
)

// A tile carries ratings to the block that owns their rows. Ids are listed once, and ratings refer to them by position.
type tile struct {
	RowIDs, ColumnIDs []int
	Rows, Columns     []int32
	Ratings           []float32
}

func newTile(size int) tile {
	return tile{Rows: make([]int32, size), Columns: make([]int32, size), Ratings: make([]float32, size)}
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

// counts returns each row's number of ratings.
func (in inLinks) counts() []int {
	counts := make([]int, len(in.RowIDs))
	for row := range counts {
		counts[row] = in.Offsets[row+1] - in.Offsets[row]
	}
	return counts
}

func (in inLinks) sum() (sum float64) {
	for _, r := range in.Ratings {
		sum += float64(r)
	}
	return sum
}

// A peer is a block of the other side, and the columns from Start up to End that are its ids.
type peer struct{ Block, Start, End int }

// An outLink lists the rows whose factors a block of the other side needs. Both ends keep them in id order, so
// factors travel without their ids.
type outLink struct {
	Block int
	Rows  []int32
}

// A linker knows the blocks of one side's ids, and of the other's.
type linker struct{ own, other placement }

// mergeTiles builds a block's in-links.
func (l linker) mergeTiles(ctx context.Context, block int, tiles []tile) (inLinks, error) {
	rows, err := orderIDs(tiles, func(t tile) []int { return t.RowIDs }, l.own)
	if err != nil {
		return inLinks{}, err
	}
	if i := slices.IndexFunc(rows.blocks, func(b int32) bool { return int(b) != block }); i >= 0 {
		return inLinks{}, l.own.unsteady(rows.ids[i])
	}
	columns, err := orderIDs(tiles, func(t tile) []int { return t.ColumnIDs }, l.other)
	if err != nil {
		return inLinks{}, err
	}

	var byRow sparse
	if inColumnOrder(tiles, columns) {
		err = byRow.gather(ctx, tiles, rows, columns, func(t tile) (_, _ []int32) { return t.Rows, t.Columns })
	} else {
		byColumn, _ := sparses.Get().(*sparse)
		defer sparses.Put(byColumn)
		if err = byColumn.gather(ctx, tiles, columns, rows, func(t tile) (_, _ []int32) { return t.Columns, t.Rows }); err == nil {
			byRow = byColumn.transpose(len(rows.ids))
		}
	}
	return inLinks{
		Block: block, RowIDs: rows.ids, ColumnIDs: columns.ids, Peers: columns.peers(),
		Offsets: byRow.offsets, Columns: byRow.indices, Ratings: byRow.values,
	}, err
}

// inColumnOrder reports whether the tiles' ratings already are, as are those that come from the other side's blocks.
func inColumnOrder(tiles []tile, columns idOrder) bool {
	var last int32
	for i, t := range tiles {
		columnAt := columns.positions[i]
		for _, c := range t.Columns {
			if columnAt[c] < last {
				return false
			}
			last = columnAt[c]
		}
	}
	return true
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
		tiles[i].ColumnIDs = make([]int, 0, min(sizes[i], len(in.RowIDs)))
		tiles[i].RowIDs = in.ColumnIDs[p.Start:p.End]
	}
	clear(sizes)
	for row, id := range in.RowIDs {
		for e, end := in.Offsets[row], in.Offsets[row+1]; e < end; {
			p := peerOf[in.Columns[e]]
			t, at, first, limit := &tiles[p], sizes[p], int32(in.Peers[p].Start), int32(in.Peers[p].End)
			column := int32(len(t.ColumnIDs))
			t.ColumnIDs = append(t.ColumnIDs, id)
			for ; e < end && in.Columns[e] < limit; e, at = e+1, at+1 {
				t.Rows[at], t.Columns[at], t.Ratings[at] = in.Columns[e]-first, column, in.Ratings[e]
			}
			sizes[p] = at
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

var sparses = sync.Pool{New: func() any { return new(sparse) }}

// gather sorts the tiles' ratings by line, and keeps their order within each. entries gives their lines and indices.
func (s *sparse) gather(ctx context.Context, tiles []tile, lines, indices idOrder, entries func(tile) (_, _ []int32)) error {
	s.offsets = make([]int, len(lines.ids)+1)
	for i, t := range tiles {
		lineOf, _ := entries(t)
		lineAt, counts := lines.positions[i], s.offsets[1:]
		for _, line := range lineOf {
			counts[lineAt[line]]++
		}
	}
	next := s.allocate()
	for i, t := range tiles {
		if err := ctx.Err(); err != nil {
			return err
		}
		lineOf, indexOf := entries(t)
		lineAt, indexAt := lines.positions[i], indices.positions[i]
		for e, line := range lineOf {
			at := next[lineAt[line]]
			s.indices[at], s.values[at], next[lineAt[line]] = indexAt[indexOf[e]], t.Ratings[e], at+1
		}
	}
	return nil
}

// allocate turns the line lengths in offsets[1:] into offsets, makes room, and returns each line's first free slot.
func (s *sparse) allocate() []int {
	for i := 1; i < len(s.offsets); i++ {
		s.offsets[i] += s.offsets[i-1]
	}
	total := s.offsets[len(s.offsets)-1]
	s.indices, s.values = slices.Grow(s.indices[:0], total)[:total], slices.Grow(s.values[:0], total)[:total]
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
