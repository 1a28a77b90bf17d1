package als

import (
	"iter"
	"sync"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/value/numbering"
)

// tileRatings is how many ratings of a partition are tiled together, which bounds a task's scratch space.
const tileRatings = 1 << 19

// A tiler sorts a stream of ratings into a tile for each user block.
type tiler struct {
	users, products numbering.Numbering
	pending         []numberedRating
}

type numberedRating struct {
	user, product int32
	rating        float32
}

var tilers = sync.Pool{New: func() any { return new(tiler) }}

func (p placement) tileByUser(_ int, ratings iter.Seq[Rating], yield func(engine.Pair[int, tile]) bool) error {
	t, _ := tilers.Get().(*tiler)
	defer tilers.Put(t)
	t.reset()
	for r := range ratings {
		if !r.fits() {
			return r.check()
		}
		if len(t.pending) == cap(t.pending) {
			t.pending = append(make([]numberedRating, 0, min(4*len(t.pending)+1024, tileRatings)), t.pending...)
		}
		t.pending = append(t.pending, numberedRating{t.users.Position(r.User), t.products.Position(r.Product), float32(r.Rating)})
		if len(t.pending) == tileRatings {
			if more, err := t.flush(p, yield); !more {
				return err
			}
		}
	}
	_, err := t.flush(p, yield)
	return err
}

func (t *tiler) reset() {
	t.users.Reset()
	t.products.Reset()
	t.pending = t.pending[:0]
}

func (t *tiler) flush(p placement, yield func(engine.Pair[int, tile]) bool) (more bool, err error) {
	blocks, err := p.place(t.users.IDs)
	if err != nil {
		return false, err
	}
	narrowed := make([]int32, len(t.products.IDs))
	for block, out := range t.split(blocks, p.blocks) {
		if len(out.Ratings) == 0 {
			continue
		}
		out.ColumnIDs = narrow(out.Columns, t.products.IDs, narrowed)
		if !yield(engine.Pair[int, tile]{Key: block, Value: out}) {
			return false, nil
		}
	}
	t.reset()
	return true, nil
}

// split returns n tiles of the pending ratings, given each user's block. Their columns refer to all the products.
func (t *tiler) split(blocks []int32, n int) []tile {
	type seat struct{ block, row int32 }
	seats, users, sizes := make([]seat, len(blocks)), make([]int32, n), make([]int, n)
	for user, block := range blocks {
		seats[user] = seat{block, users[block]}
		users[block]++
	}
	for _, r := range t.pending {
		sizes[blocks[r.user]]++
	}
	tiles := make([]tile, n)
	for block, size := range sizes {
		tiles[block] = newTile(size)
		tiles[block].RowIDs = make([]int, users[block])
	}
	for user, s := range seats {
		tiles[s.block].RowIDs[s.row] = t.users.IDs[user]
	}
	clear(sizes)
	for _, r := range t.pending {
		s := seats[r.user]
		out, at := &tiles[s.block], sizes[s.block]
		out.Rows[at], out.Columns[at], out.Ratings[at], sizes[s.block] = s.row, r.product, r.rating, at+1
	}
	return tiles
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
