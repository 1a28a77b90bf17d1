package profile

import (
	"math"
	"slices"
)

// Sum keeps what rounding drops (Neumaier, 1974), so that its error does not grow with the number of terms.
type Sum struct{ sum, lost float64 }

// Add takes more terms.
func (s *Sum) Add(numbers []float64) {
	sum, lost := s.sum, s.lost
	for _, x := range numbers {
		next := sum + x
		if math.Abs(sum) >= math.Abs(x) {
			lost += (sum - next) + x
		} else {
			lost += (x - next) + sum
		}
		sum = next
	}
	s.sum, s.lost = sum, lost
}

// Merge takes the terms of another.
func (s *Sum) Merge(other Sum) {
	s.Add([]float64{other.sum})
	s.lost += other.lost
}

// Value returns the sum.
func (s *Sum) Value() float64 {
	if math.IsInf(s.sum, 0) {
		return s.sum
	}
	return s.sum + s.lost
}

// Figures has the fields of engine.Summary.
type Figures struct {
	Count                       int64
	Sum, Mean, Min, Max         float64
	Variance, Stdev             float64
	SampleVariance, SampleStdev float64
}

// Moments are merged by the formula of Chan, Golub and LeVeque (1979), which stays accurate far from zero.
type Moments struct {
	count    int64
	sum      Sum
	squares  float64 // Of the distances from the mean.
	min, max float64
}

func (m *Moments) mean() float64 { return m.sum.Value() / float64(m.count) }

// Add takes one number or more.
func (m *Moments) Add(numbers []float64) {
	run := Moments{count: int64(len(numbers)), min: slices.Min(numbers), max: slices.Max(numbers)}
	run.sum.Add(numbers)
	mean := run.mean()
	for _, x := range numbers {
		run.squares += (x - mean) * (x - mean)
	}
	m.Merge(run)
}

// AddOne is a quicker Add for one.
func (m *Moments) AddOne(x float64) {
	m.Merge(Moments{count: 1, sum: Sum{sum: x}, squares: 0 * x * x, min: x, max: x}) // The squares are NaN unless x is finite.
}

// Merge takes the numbers of another.
func (m *Moments) Merge(other Moments) {
	switch {
	case other.count == 0:
	case m.count == 0:
		*m = other
	default:
		gap, a, b := m.mean()-other.mean(), float64(m.count), float64(other.count)
		m.squares += other.squares + gap*gap*a*b/(a+b)
		m.sum.Merge(other.sum)
		m.count, m.min, m.max = m.count+other.count, min(m.min, other.min), max(m.max, other.max)
	}
}

// Summary gives the figures.
func (m *Moments) Summary() Figures {
	s := Figures{Count: m.count, Min: math.Inf(1), Max: math.Inf(-1), Variance: math.NaN(), SampleVariance: math.NaN()}
	if m.count > 0 {
		s.Sum, s.Mean, s.Min, s.Max, s.Variance = m.sum.Value(), m.mean(), m.min, m.max, m.squares/float64(m.count)
	}
	if m.count > 1 {
		s.SampleVariance = m.squares / float64(m.count-1)
	}
	s.Stdev, s.SampleStdev = math.Sqrt(s.Variance), math.Sqrt(s.SampleVariance)
	return s
}

// Quantile interpolates between the two of n sorted numbers that are nearest to a fraction: type 7 of Hyndman and Fan (1996).
func Quantile(fraction float64, n int64, at func(rank int64) float64) float64 {
	whole, part := math.Modf(fraction * float64(n-1))
	low := at(int64(whole))
	if part == 0 {
		return low
	}
	high := at(int64(whole) + 1)
	if math.IsInf(high-low, 0) || math.IsInf(low, 0) {
		return low*(1-part) + high*part
	}
	return low + (high-low)*part
}
