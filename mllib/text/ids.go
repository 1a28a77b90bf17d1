package text

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/mllib/als"
)

// IDs numbers string ids from 0. It is held in memory and never changes, so the functions of a data set may use it.
type IDs struct {
	_   udf.Shared
	ids numbering
}

// IndexIDs numbers the distinct ids in the order of their bytes, so no two share a number and the order of the rows
// does not matter. Ids are compared exactly.
func IndexIDs(ids engine.RDD[string]) (*IDs, error) {
	distinct, err := engine.Distinct(ids).Collect()
	if err != nil {
		return nil, fmt.Errorf("text: %w", err)
	}
	if len(distinct) == 0 {
		return nil, errors.New("text: there are no ids")
	}
	for i, id := range distinct {
		distinct[i] = strings.Clone(id) // It would keep its whole line alive.
	}
	slices.Sort(distinct)
	numbered, err := number(distinct)
	return &IDs{ids: numbered}, err
}

// Len returns the number of ids.
func (x *IDs) Len() int { return len(x.ids.names) }

// Index returns the number of an id, or -1 if it has none. A model counts a rating with that number as cold.
func (x *IDs) Index(id string) int { return x.ids.index(id) }

// ID returns the id that has a number.
func (x *IDs) ID(index int) (string, error) {
	if index < 0 || index >= x.Len() {
		return "", fmt.Errorf("text: no id has the number %d; they run from 0 to %d", index, x.Len()-1)
	}
	return x.ids.names[index], nil
}

// String returns a one-line summary.
func (x *IDs) String() string { return fmt.Sprintf("%d ids: %v", x.Len(), x.ids) }

// Rating is an [als.Rating] with string ids.
type Rating struct {
	User, Product string
	Rating        float64
}

// IndexRatings numbers users and products as [IndexIDs] does, and returns the ratings with those numbers.
//
// The ratings are read once, so they need not be cached. They wait in temporary files, and nothing is persisted.
func IndexRatings(ratings engine.RDD[Rating]) (indexed engine.RDD[als.Rating], users, products *IDs, err error) {
	defer algo.Begin("text.IndexRatings").End(&err)
	kept := engine.Map(ratings, func(r Rating) Rating { return r }) // A checkpoint changes its data set.
	if _, err := algo.Checkpoint(kept); err != nil {
		return indexed, nil, nil, fmt.Errorf("text: %w", err)
	}
	u, err := IndexIDs(engine.Map(kept, func(r Rating) string { return r.User }))
	if err != nil {
		return indexed, nil, nil, err
	}
	p, err := IndexIDs(engine.Map(kept, func(r Rating) string { return r.Product }))
	if err != nil {
		return indexed, nil, nil, err
	}
	return engine.TryMap(algo.Detach(kept), indexer{u, p}.index), u, p, nil
}

type indexer struct{ users, products *IDs }

func (x indexer) index(r Rating) (als.Rating, error) {
	indexed := als.Rating{User: x.users.Index(r.User), Product: x.products.Index(r.Product), Rating: r.Rating}
	if min(indexed.User, indexed.Product) < 0 { // There was nowhere to keep a checkpoint.
		return indexed, fmt.Errorf("text: the ratings gave other rows when they were computed again, such as %v; persist them first", r)
	}
	return indexed, nil
}
