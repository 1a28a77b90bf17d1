package graph

import (
	"errors"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// parcel is what one block sends to another. The key is the block that it goes to.
type parcel = engine.Pair[int, contents]

type contents struct {
	From int
	// Digest is that of the route that the rows follow.
	Digest uint64
	// IDs is nil unless the rows follow no route.
	IDs []int
	Table
}

func (contents) SharedRow() {}

// homeward addresses a row for each of the block's vertices to that vertex's home.
func homeward(b EdgeBlock, rows Table) []parcel {
	parcels := make([]parcel, len(b.Homes))
	for i, home := range b.Homes {
		parcels[i] = parcel{Key: home.Block, Value: contents{From: b.Index, Digest: home.Digest, Table: rows.slice(home.Start, home.End)}}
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
		if p := inbox[i].Value; p.From != route.Block || p.Digest != route.Digest {
			t.Must(errUnsteady)
		}
	}
}
