package als

import (
	"context"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Predict returns the rating that the model expects the user to give the product; it is not clamped to the range of
// the training ratings. A user or product that was not among them is an error.
//
// The first call that needs a block of factors brings it to the driver, and later calls run no job.
func (m *Model) Predict(user, product int) (float64, error) {
	u, err := m.users.lookUp("user", user, m.width())
	if err != nil {
		return 0, err
	}
	return m.predictFor(u, product)
}

func (m *Model) predictFor(user []float32, product int) (float64, error) {
	p, err := m.products.lookUp("product", product, m.width())
	if err != nil {
		return 0, err
	}
	return float64(vec.Dot32(user, p)), nil
}

// PredictAll is [Model.Predict] for each pair of a user, the key, and a product, the value. As in Spark, a pair whose
// user or product was not in the training ratings gives no row, and the rows come in another order.
func (m *Model) PredictAll(pairs engine.RDD[engine.Pair[int, int]]) engine.RDD[Rating] {
	ratings := engine.Map(pairs, func(p engine.Pair[int, int]) Rating { return Rating{User: p.Key, Product: p.Value} })
	return withFactors(m, queriesOf(&m.users), ratings, query{rank: m.width()}.predictAll)
}

// A query is what a task needs of a model and of a call, besides the factors.
type query struct {
	rank int
	// k is the length of the lists of recommendations, if any are wanted.
	k int
	// toProduct means that they are lists of users.
	toProduct bool
	sieve     sieve
	orPopular bool
}

// known is what a task knows of the factors: one block of a side, and all those of the other side.
type known = engine.Pair[queryBlock, []factorBlock]

// withFactors calls f once for each user block, with bundles of the rows of its users.
func withFactors[T any](
	m *Model, users engine.RDD[queryBlock], rows engine.RDD[Rating], f func(context.Context, int, []bundle, []known) ([]T, error),
) engine.RDD[T] {
	return engine.TryZipPartitions(route(rows, m.users.blocks.NumPartitions()), engine.Cartesian(users, m.products.whole()), f)
}

func (q query) predictAll(ctx context.Context, _ int, bundles []bundle, factors []known) ([]Rating, error) {
	p, rows := q.predictor(factors[0]), slices.Concat(bundles...)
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
}

// A predictor knows one block of users and all the products.
type predictor struct {
	users    queryBlock
	products []factorBlock
	rank     int
}

func (q query) predictor(factors known) predictor {
	return predictor{factors.Key, factors.Value, q.rank}
}

func (p predictor) predict(user, product int) (prediction float64, ok bool) {
	u, v := p.users.Factors.find(user, p.rank), p.products[blockOf(product, len(p.products))].find(product, p.rank)
	if u == nil || v == nil {
		return 0, false
	}
	return float64(vec.Dot32(u, v)), true
}
