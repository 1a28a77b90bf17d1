package als

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/numbering"
)

// A ratedBlock lists the products that each user of a block has rated, in a byte or two each.
type ratedBlock struct {
	// Users ascend.
	Users    []int
	Products []int
	// User i's products are at the positions whose differences are the varints of Steps[Offsets[i]:Offsets[i+1]].
	Offsets []int
	Steps   []byte
}

func (b *ratedBlock) addUser(positions []int32) {
	last := int32(0)
	for _, position := range positions {
		b.Steps, last = binary.AppendVarint(b.Steps, int64(position-last)), position
	}
	b.Offsets = append(b.Offsets, len(b.Steps))
}

func ratedOf(in inLinks) ratedBlock {
	b := ratedBlock{Users: in.RowIDs, Products: in.ColumnIDs, Offsets: []int{0}, Steps: make([]byte, 0, 3*len(in.Columns)/2)}
	for row := range in.RowIDs {
		b.addUser(in.Columns[in.Offsets[row]:in.Offsets[row+1]])
	}
	return b
}

// appendProducts appends the products that a user has rated.
func (b ratedBlock) appendProducts(dst []int, user int) []int {
	row, ok := slices.BinarySearch(b.Users, user)
	if !ok {
		return dst
	}
	for steps, position := b.Steps[b.Offsets[row]:b.Offsets[row+1]], int64(0); len(steps) > 0; {
		step, size := binary.Varint(steps)
		steps, position = steps[size:], position+step
		dst = append(dst, b.Products[position])
	}
	return dst
}

// keepRated records who rated what. The record is a checkpoint, and is held like the factors, so that
// the model outlasts a cleaning of the temporary folder.
// A cluster that has nowhere to keep checkpoints persists it on disk.
func keepRated(blocks engine.RDD[ratedBlock]) (_ engine.RDD[ratedBlock], release func(), _ error) {
	algo.Own("als.Model", blocks.SetName("rated"))
	release = algo.Hold(blocks)
	cut, err := algo.Checkpoint(blocks)
	if !cut && err == nil {
		release()
		release = func() { blocks.Unpersist() }
		_, err = blocks.Persist(engine.DiskOnly).Count()
	}
	return algo.Detach(blocks), release, err
}

// ratedIn returns the record of the ratings in the users' in-links.
func (s settings) ratedIn(users engine.RDD[inLinks]) engine.RDD[ratedBlock] {
	blocks := engine.Map(users, ratedOf)
	if s.userPartitioner == nil {
		return blocks
	}
	return packRated(engine.FlatMap(blocks, ratedBlock.lists), s.userBlocks)
}

func (to router) blockOfList(list ratedList) int { return blockOf(list.Key, to.blocks) }

// packRated lays out the lists as a model's n user blocks are. A user may have several.
func packRated(lists engine.RDD[ratedList], n int) engine.RDD[ratedBlock] {
	parcels := engine.KeyBy(lists, router{n}.blockOfList)
	return algo.Gather(algo.Deliver(parcels, n), func(_ context.Context, _ int, lists []ratedList) (ratedBlock, error) {
		byUser := map[int][]int{}
		for _, list := range lists {
			byUser[list.Key] = append(byUser[list.Key], list.Value...)
		}
		b, products := ratedBlock{Users: slices.Sorted(maps.Keys(byUser)), Offsets: []int{0}}, new(numbering.Numbering)
		for _, user := range b.Users {
			positions := make([]int32, len(byUser[user]))
			for i, product := range byUser[user] {
				positions[i] = products.Position(product)
			}
			slices.Sort(positions)
			b.addUser(positions)
		}
		b.Products = products.IDs
		return b, nil
	})
}

// ratedPairs returns the training ratings without their values.
func (m *Model) ratedPairs() engine.RDD[Rating] {
	return engine.FlatMap(engine.FlatMap(m.rated.blocks, ratedBlock.lists), func(list ratedList) []Rating {
		rows := make([]Rating, len(list.Value))
		for i, product := range list.Value {
			rows[i] = Rating{User: list.Key, Product: product}
		}
		return rows
	})
}

// A ratedList is a user and the products that they have rated.
type ratedList = engine.Pair[int, []int]

func (b ratedBlock) lists() []ratedList {
	lists := make([]ratedList, len(b.Users))
	for i, user := range b.Users {
		lists[i] = ratedList{Key: user, Value: b.appendProducts(nil, user)}
	}
	return lists
}

func (b ratedBlock) userCounts() []entry {
	var products []int
	counts := make([]entry, len(b.Users))
	for i, user := range b.Users {
		products = b.appendProducts(products[:0], user)
		counts[i] = entry{Factor{ID: user}, len(products)}
	}
	return counts
}

func (b ratedBlock) productCounts() (counts []entry) {
	tally := map[int]int{}
	for _, list := range b.lists() {
		for _, product := range list.Value {
			tally[product]++
		}
	}
	for _, product := range b.Products {
		counts = append(counts, entry{Factor{ID: product}, tally[product]})
	}
	return counts
}
