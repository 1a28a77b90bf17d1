package als

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Score says how well a model predicts a set of ratings.
type Score struct {
	// RMSE is the root mean squared error over the rows that are not cold.
	RMSE float64
	// Rows counts all the rows, cold ones included.
	Rows int
	// ColdRows counts the rows whose user or product was not in the training ratings.
	ColdRows int
}

// Evaluate compares the model's predictions with the ratings. It is an error if none of them can be predicted.
func (m *Model) Evaluate(ratings engine.RDD[Rating]) (Score, error) {
	rank, userBlocks, productBlocks := m.settings.rank, m.settings.userBlocks, m.settings.productBlocks
	sent := engine.ZipPartitions(linkUsers(ratings, userBlocks, productBlocks).SetName("testInLinks"), m.users.blocks,
		func(in []inLinks, users []factorBlock) []flow.Parcel[testTile] {
			return testTiles(in[0], users[0], rank)
		})
	parts, err := engine.TryZipPartitions(flow.Deliver(sent, productBlocks), m.products.blocks,
		func(ctx context.Context, _ int, tiles []testTile, products []factorBlock) ([]errorSum, error) {
			var sum errorSum
			for _, t := range tiles {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				sum.add(t, products[0], rank)
			}
			return []errorSum{sum}, nil
		}).Collect()
	if err != nil {
		return Score{}, err
	}
	return scoreOf(parts)
}

// testTile carries ratings, with the factors of their users, to their products' block.
type testTile struct {
	Tile tile
	// Users has the factors of each of the tile's columns, or nil for a cold user.
	Users [][]float32
}

func testTiles(in inLinks, users factorBlock, rank int) []flow.Parcel[testTile] {
	parcels := make([]flow.Parcel[testTile], len(in.Peers))
	for i, t := range in.transposedTiles() {
		parcels[i] = flow.Parcel[testTile]{Key: in.Peers[i].Block, Value: testTile{t, users.findAll(t.ColumnIDs, rank)}}
	}
	return parcels
}

func (f factorBlock) findAll(ids []int, rank int) [][]float32 {
	rows := make([][]float32, len(ids))
	for i, id := range ids {
		rows[i] = f.find(id, rank)
	}
	return rows
}

type errorSum struct {
	Squares    float64
	Rows, Cold int
}

func (s *errorSum) add(t testTile, block factorBlock, rank int) {
	products := block.findAll(t.Tile.RowIDs, rank)
	s.Rows += len(t.Tile.Ratings)
	for e, rating := range t.Tile.Ratings {
		user, product := t.Users[t.Tile.Columns[e]], products[t.Tile.Rows[e]]
		if len(user) == 0 || len(product) == 0 {
			s.Cold++
			continue
		}
		miss := float64(vec.Dot32(user, product)) - float64(rating)
		s.Squares += miss * miss
	}
}

func scoreOf(parts []errorSum) (Score, error) {
	var score Score
	squares := 0.0
	for _, part := range parts {
		squares += part.Squares
		score.Rows += part.Rows
		score.ColdRows += part.Cold
	}
	switch score.Rows {
	case 0:
		return score, errors.New("als: there are no ratings to evaluate")
	case score.ColdRows:
		return score, fmt.Errorf("als: all %d ratings are cold: their user or product was not in the training ratings", score.Rows)
	}
	score.RMSE = math.Sqrt(squares / float64(score.Rows-score.ColdRows))
	return score, nil
}
