package vec

import "math"

// SolveNonnegative is like Solve, but finds the best x that has no negative entry.
//
// It is block principal pivoting (Kim and Park, "Fast nonnegative matrix factorization", 2011): guess which entries
// are free, solve for those, and move the ones that break the conditions of an optimum to the other set.
func (n *Normal) SolveNonnegative(x []float32, ridge float64) bool {
	k := n.k
	clear(n.held)
	fewest, patience := k+1, 0
	for range 20 * (k + 5) {
		if !n.solveFree(ridge) {
			return false
		}
		wrong := n.misplaced()
		switch {
		case len(wrong) == 0:
			for i, v := range n.solution {
				x[i] = float32(v)
			}
			return true
		case len(wrong) < fewest:
			fewest, patience = len(wrong), 3
		case patience > 0:
			patience--
		default:
			wrong = wrong[len(wrong)-1:] // Moving only the last one cannot cycle.
		}
		for _, i := range wrong {
			n.held[i] = !n.held[i]
		}
	}
	return false
}

// solveFree solves the equations with the held entries at zero.
func (n *Normal) solveFree(ridge float64) bool {
	free := n.indices[:0]
	for i, held := range n.held {
		if !held {
			free = append(free, i)
		}
	}
	return n.solveFor(free, ridge)
}

// misplaced lists the free entries that are negative, and the held ones whose growth would lower the loss.
func (n *Normal) misplaced() []int {
	wrong := n.indices[:0]
	for i, held := range n.held[:n.k-n.Unbounded] {
		if held && n.wantsToGrow(i) || !held && n.solution[i] < 0 {
			wrong = append(wrong, i)
		}
	}
	return wrong
}

func (n *Normal) wantsToGrow(i int) bool {
	gradient, size := -n.B[i], math.Abs(n.B[i])
	for j, v := range n.solution {
		term := n.A[min(i, j)*n.k+max(i, j)] * v
		gradient, size = gradient+term, size+math.Abs(term)
	}
	return gradient < -1e-10*size
}
