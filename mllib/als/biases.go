package als

import "github.com/sluice/sluice/mllib/internal/vec"

// While a model with [Biases] is trained, each id's bias follows its factors. In the finished model there are two more
// features, laid out so that a plain dot product is the prediction. So whatever scores factors needs no other case,
// and neither does Spark.
const biasFeatures = 2

// Mean returns the mean of the training ratings if the model has [Biases], and otherwise zero.
func (m *Model) Mean() float64 { return m.mean }

// unknowns is how many numbers are fitted for each id.
func (s settings) unknowns() int {
	if s.biases {
		return s.rank + 1
	}
	return s.rank
}

// features is how many numbers a model holds for each id.
func (s settings) features() int {
	if s.biases {
		return s.rank + biasFeatures
	}
	return s.rank
}

// factors is the rank without any bias.
func (h halfStep) factors() int {
	if h.Biases {
		return h.Rank - 1
	}
	return h.Rank
}

// takeBiases returns the mean plus the bias of each padded row, and leaves in its place the 1 that multiplies the bias
// which is being solved for.
func (h halfStep) takeBiases(fixed []float32) []float32 {
	width := vec.Stride(h.Rank)
	offsets := make([]float32, len(fixed)/width)
	for row := range offsets {
		bias := &fixed[row*width+h.Rank-1]
		offsets[row], *bias = h.Mean+*bias, 1
	}
	return offsets
}

// withBiasFeatures turns rows of unknowns into rows of features.
func (f finisher) withBiasFeatures(unknowns []float32) []float32 {
	rows := len(unknowns) / (f.rank + 1)
	features := make([]float32, 0, rows*(f.rank+biasFeatures))
	for i := range rows {
		if row := vec.Row(unknowns, i, f.rank+1); f.product {
			features = append(append(features, row[:f.rank]...), 1, f.mean+row[f.rank])
		} else {
			features = append(append(features, row...), 1)
		}
	}
	return features
}

// appendUnknowns appends a product's unknowns, given its features. The mean stays in its bias.
func (s settings) appendUnknowns(dst, features []float32) []float32 {
	if dst = append(dst, features[:s.rank]...); s.biases {
		dst = append(dst, features[s.rank+1])
	}
	return dst
}
