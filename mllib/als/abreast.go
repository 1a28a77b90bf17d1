package als

import (
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/sluice/sluice/mllib/internal/vec"
)

// solveAbreast solves a few neighbouring rows of an explicit step together, from first on. It returns a bit for each
// that it leaves to be solved alone, because that is long or needs more precision.
func (s *rowSolver) solveAbreast(in inLinks, first, n int, out *factorBlock) (left uint64) {
	var atZero [vec.AbreastProblems]float32
	ridge := func(p int) float64 { return s.RegParam * float64(in.Offsets[first+p+1]-in.Offsets[first+p]) }
	for p := range n {
		start, end := in.Offsets[first+p], in.Offsets[first+p+1]
		if end == start || end-start > vec.AbreastTerms {
			left |= 1 << p
			continue
		}
		targets := s.poseExplicit(in.Columns[start:end], in.Ratings[start:end])
		s.abreast.Pose(p, &s.terms, float32(ridge(p)))
		atZero[p] = blas32.Implementation().Sdot(len(targets), targets, 1, targets, 1)
	}
	s.abreast.Solve(n)
	for p := range n {
		if left&(1<<p) != 0 {
			continue
		}
		x := vec.Row(out.Values, first+p, s.Rank)
		gain, ok := s.abreast.Result(p, x)
		loss, penalty := float64(atZero[p])-gain, ridge(p)*squaredLength(x)
		if ok && loss >= cancelledShare*float64(atZero[p]) && finite([]float64{loss, penalty}) {
			out.Loss, out.Penalty = out.Loss+loss, out.Penalty+penalty
		} else {
			left |= 1 << p
		}
	}
	return left
}
