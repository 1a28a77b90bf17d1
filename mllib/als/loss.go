package als

import "slices"

// Loss returns what training minimises, after each iteration: the squared errors plus the ridge penalty, divided by
// the number of ratings. With [Implicit], the errors are those of all pairs, weighted by their confidence.
func (m *Model) Loss() []float64 { return slices.Clone(m.loss) }
