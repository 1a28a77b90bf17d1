package graph

import (
	"errors"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// parcel is what one block sends to another.
type parcel struct {
	From int
	// Digest is that of the route that the rows follow.
	Digest uint64
	// IDs is nil unless the rows follow no route.
	IDs []int
	Table
	// Rows, unless it is empty, lists the rows of the table that are meant.
	Rows []int32
}

// addressed is a parcel under the number of the block that it goes to.
type addressed = engine.Pair[int, parcel]

func (parcel) SharedRow() {}

// Compact returns the parcel with only the rows that are meant.
func (p parcel) Compact() parcel {
	if len(p.Rows) > 0 {
		p.Table, p.Rows = p.gather(p.Rows), nil
	}
	return p
}

// homeward addresses a row for each of the block's vertices to that vertex's home.
func homeward(b EdgeBlock, rows Table) []addressed {
	parcels := make([]addressed, len(b.Homes))
	for i, home := range b.Homes {
		parcels[i] = addressed{Key: home.Block, Value: parcel{From: b.Index, Digest: home.Digest, Table: rows.slice(home.Start, home.End)}}
	}
	return parcels
}

var errUnsteady = errors.New("the graph's edges were different when they were computed again; persist the graph before using it")

// checkRoutes ends the task unless each parcel is for the vertices on its route.
func checkRoutes(t *algo.Task, routes []Route, inbox []parcel) {
	if len(routes) != len(inbox) {
		t.Must(errUnsteady)
	}
	for i, route := range routes {
		if p := inbox[i]; p.From != route.Block || p.Digest != route.Digest {
			t.Must(errUnsteady)
		}
	}
}
