package display

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// topicDistances returns the Jensen-Shannon divergence between each two topics, whose weights it normalises.
func topicDistances(topics [][]float64) *mat.SymDense {
	distances, entropies, middle := mat.NewSymDense(len(topics), nil), make([]float64, len(topics)), make([]float64, len(topics[0]))
	for i, p := range topics {
		if total := floats.Sum(p); total > 0 {
			floats.Scale(1/total, p)
		}
		entropies[i] = stat.Entropy(p)
		for j, q := range topics[:i] {
			floats.Scale(0.5, floats.AddTo(middle, p, q))
			distances.SetSym(i, j, max(0, stat.Entropy(middle)-(entropies[i]+entropies[j])/2))
		}
	}
	return distances
}

// flatten places points in a plane so that their distances are near those given, by stress majorisation from a circle.
// Classical scaling, which LDAvis uses, heaps most topics together when all are about equally far apart, as is usual.
func flatten(distances *mat.SymDense) []xy {
	n := distances.SymmetricDim()
	points := make([]xy, n)
	for i := range points {
		points[i].y, points[i].x = math.Sincos(2 * math.Pi * float64(i) / float64(n))
	}
	for range 300 {
		next := make([]xy, n)
		for i, a := range points {
			for j, b := range points {
				if apart := math.Hypot(a.x-b.x, a.y-b.y); apart > 0 {
					pull := math.Pow(distances.At(i, j), 2) / apart / float64(n) // Squaring spreads the few near pairs from the many far ones.
					next[i] = xy{next[i].x + pull*(a.x-b.x), next[i].y + pull*(a.y-b.y)}
				}
			}
		}
		points = next
	}
	return alongX(points)
}

// alongX turns points that are centred on the origin so that they are spread most widely from left to right.
func alongX(points []xy) []xy {
	var product, difference float64
	for _, q := range points {
		product, difference = product+q.x*q.y, difference+q.x*q.x-q.y*q.y
	}
	sin, cos := math.Sincos(math.Atan2(2*product, difference) / 2)
	for i, q := range points {
		points[i] = xy{q.x*cos + q.y*sin, q.y*cos - q.x*sin}
	}
	return points
}

// circleRoom is the space between circles, for their labels.
const circleRoom = 26

// separate stretches the points over an area, and pushes circles about them apart until none hides another.
func separate(points []xy, radii []float64, area box) []xy {
	var reach float64
	for _, q := range points {
		reach = max(reach, math.Abs(q.x), math.Abs(q.y), 1e-9)
	}
	width, height := area.right-area.left, area.bottom-area.top
	for i, q := range points {
		points[i] = xy{area.left + width*(0.5+0.42*q.x/reach), area.top + height*(0.5+0.42*q.y/reach)}
	}
	for range 200 {
		for i := range points {
			a := &points[i]
			for j := range points[:i] {
				b := &points[j]
				angle, apart := math.Atan2(a.y-b.y, a.x-b.x), math.Hypot(a.x-b.x, a.y-b.y)
				if apart < 1e-6 {
					angle = float64(i) // Any direction will do, if it is not the same for all.
				}
				sin, cos := math.Sincos(angle)
				push := max(0, radii[i]+radii[j]+circleRoom-apart) / 2
				*a, *b = xy{a.x + push*cos, a.y + push*sin}, xy{b.x - push*cos, b.y - push*sin}
			}
		}
		for i, q := range points {
			points[i] = xy{max(area.left+radii[i], min(q.x, area.right-radii[i])), max(area.top+radii[i], min(q.y, area.bottom-radii[i]))}
		}
	}
	return points
}
