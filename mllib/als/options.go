package als

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sluice/sluice/engine"
)

// Option adjusts a call of [Fit]. Of two options that set the same thing, the later counts.
type Option interface{ apply(*settings) }

type optionFunc func(*settings)

func (f optionFunc) apply(s *settings) { f(s) }

// Implicit treats each rating as the strength of an observation, such as a number of plays, and every missing pair as
// weak evidence of no interest. Predictions are then preferences near 0 to 1, for ranking.
var Implicit Option = optionFunc(func(s *settings) { s.implicit = true })

// Nonnegative keeps every factor at zero or above.
var Nonnegative Option = optionFunc(func(s *settings) { s.nonnegative = true })

// Biases predicts a rating as the mean of all, plus a bias for the user and one for the product, plus the dot product of
// their factors. The biases bear the same ridge penalty as the factors, and may be negative even with [Nonnegative].
// It is for explicit ratings only. [Factor] says where they are kept.
var Biases Option = optionFunc(func(s *settings) { s.biases = true })

// Rank sets the length of the factor vectors, from 1 to 1,024. The default is 10.
func Rank(rank int) Option { return optionFunc(func(s *settings) { s.rank = rank }) }

// MaxIter sets the number of iterations, each of which solves for products and then users. The default is 10.
func MaxIter(n int) Option { return optionFunc(func(s *settings) { s.maxIter = n }) }

// RegParam sets the ridge penalty, which is multiplied by each user's or product's number of ratings.
// The default is 0.1.
func RegParam(lambda float64) Option { return optionFunc(func(s *settings) { s.regParam = lambda }) }

// Alpha sets the confidence 1 + alpha·|rating| that [Implicit] gives a rating. The default is 1.
func Alpha(alpha float64) Option { return optionFunc(func(s *settings) { s.alpha = alpha }) }

// Blocks sets how many blocks users and products are divided into, each from 1 to 1,024. The default is 10 and 10.
// [AnalyzeBlocks] shows the load that a choice gives.
func Blocks(users, products int) Option {
	return optionFunc(func(s *settings) { s.userBlocks, s.productBlocks = users, products })
}

// Partitioners sets which block each user and each product belongs to during training, and with that the numbers of
// blocks. Both take ids of type int. A call of [Blocks] after it, or the numbers given to [AnalyzeBlocks], must agree.
func Partitioners(users, products engine.Partitioner) Option {
	return optionFunc(func(s *settings) {
		s.userPartitioner, s.productPartitioner = &users, &products
		s.userBlocks, s.productBlocks = users.NumPartitions(), products.NumPartitions()
	})
}

// Seed sets the seed of the starting factors. The default is 0.
func Seed(seed int64) Option { return optionFunc(func(s *settings) { s.seed = seed }) }

const (
	maxRank   = 1024
	maxBlocks = 1024
)

type settings struct {
	rank, maxIter             int
	userBlocks, productBlocks int
	regParam, alpha           float64
	implicit, nonnegative     bool
	biases                    bool
	seed                      int64
	// popularity marks a model from [Popularity], for which the other settings mean nothing.
	popularity bool
	// direct rules out conjugate gradients, so that their loss can be compared with the exact one.
	direct bool
	// The partitioners are nil by default. They apply to training only: a model is always laid out by blockOf.
	userPartitioner, productPartitioner *engine.Partitioner
}

// newSettings applies the options over spark.ml's defaults.
func newSettings(options []Option) (settings, error) {
	s := settings{rank: 10, maxIter: 10, userBlocks: 10, productBlocks: 10, regParam: 0.1, alpha: 1}
	for _, option := range options {
		if option == nil {
			return s, errors.New("als: an option is nil")
		}
		option.apply(&s)
	}
	switch {
	case s.rank < 1 || s.rank > maxRank:
		return s, fmt.Errorf("als: rank is %d, but must be at least 1 and at most %d", s.rank, maxRank)
	case s.biases && s.implicit:
		return s, errors.New("als: Biases is for explicit ratings, and cannot go with Implicit")
	case s.maxIter < 1:
		return s, fmt.Errorf("als: MaxIter is %d, but must be at least 1", s.maxIter)
	case !(s.regParam >= 0) || math.IsInf(s.regParam, 1):
		return s, fmt.Errorf("als: RegParam is %v, but must be finite and not negative", s.regParam)
	case !(s.alpha >= 0) || math.IsInf(s.alpha, 1):
		return s, fmt.Errorf("als: Alpha is %v, but must be finite and not negative", s.alpha)
	}
	return s, cmp.Or(checkBlocks(s.userBlocks, s.productBlocks), s.userPlacement().check(), s.productPlacement().check())
}

func checkBlocks(users, products int) error {
	if min(users, products) < 1 || max(users, products) > maxBlocks {
		return fmt.Errorf("als: %d user blocks and %d product blocks: each must be at least 1 and at most %d",
			users, products, maxBlocks)
	}
	return nil
}
