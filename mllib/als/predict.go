package als

import (
	"context"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Predict returns the rating that the model expects the user to give the product; it is not clamped to the range of
// the training ratings. A user or product that was not among them is an error.
//
// The first call that needs a block of factors brings it to the driver, and later calls run no job.
func (m *Model) Predict(user, product int) (float64, error) {
	u, err := m.users.lookUp("user", user, m.Rank())
	if err != nil {
		return 0, err
	}
	return m.predictFor(u, product)
}

func (m *Model) predictFor(user []float32, product int) (float64, error) {
	p, err := m.products.lookUp("product", product, m.Rank())
	if err != nil {
		return 0, err
	}
	return float64(vec.Dot32(user, p)), nil
}

// PredictAll is [Model.Predict] for each pair of a user, the key, and a product, the value. As in Spark, a pair whose
// user or product was not in the training ratings gives no row, and the rows come in another order.
func (m *Model) PredictAll(pairs engine.RDD[engine.Pair[int, int]]) engine.RDD[Rating] {
	ratings := engine.Map(pairs, func(p engine.Pair[int, int]) Rating { return Rating{User: p.Key, Product: p.Value} })
	return withPredictor(m, queriesOf(&m.users), ratings, func(ctx context.Context, p predictor, rows []Rating) ([]Rating, error) {
		predictions := make([]Rating, 0, len(rows))
		for _, r := range rows {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if prediction, ok := p.predict(r.User, r.Product); ok {
				predictions = append(predictions, Rating{r.User, r.Product, prediction})
			}
		}
		return predictions, nil
	})
}

// A predictor knows one block of users and all the products.
type predictor struct {
	users    queryBlock
	products []factorBlock
	locate   func(product int) int
	rank     int
}

func (p predictor) predict(user, product int) (prediction float64, ok bool) {
	u, v := p.users.Factors.find(user, p.rank), p.products[p.locate(product)].find(product, p.rank)
	if u == nil || v == nil {
		return 0, false
	}
	return float64(vec.Dot32(u, v)), true
}

// withPredictor calls f once for each user block, with the rows of its users.
func withPredictor[T any](
	m *Model, users engine.RDD[queryBlock], rows engine.RDD[Rating], f func(context.Context, predictor, []Rating) ([]T, error),
) engine.RDD[T] {
	locate, rank := m.products.locator(), m.Rank()
	routed := route(rows, &m.users)
	return engine.TryZipPartitions(routed, engine.Cartesian(users, m.products.whole()),
		func(ctx context.Context, _ int, bundles [][]Rating, known []engine.Pair[queryBlock, []factorBlock]) ([]T, error) {
			return f(ctx, predictor{known[0].Key, known[0].Value, locate, rank}, slices.Concat(bundles...))
		})
}

// failing returns a data set on which every action gives err.
func failing[T any](m *Model, err error) engine.RDD[T] {
	return flow.Map(m.users.blocks, func(context.Context, factorBlock) (row T, _ error) { return row, err })
}
