package draw

import "math"

// Rule says how many copies of the next row a sample takes.
type Rule func() int

// Up to this fraction, a rule draws the gap to the next kept row instead of a number for each row.
const gapFraction = 0.4

// Bernoulli keeps each row with the given probability.
func Bernoulli(fraction float64, seed int64) Rule {
	x := NewXORShift(seed)
	switch {
	case fraction <= 0:
		return func() int { return 0 }
	case fraction <= gapFraction:
		return gaps(x, math.Log1p(-fraction), func() int { return 1 })
	}
	return func() int { return count(x.Float64() <= fraction) }
}

// Poisson takes each row a number of times whose mean is given.
func Poisson(mean float64, seed int64) Rule {
	x := NewXORShift(seed)
	if mean <= 0 {
		return func() int { return 0 }
	}
	if mean <= gapFraction {
		none := math.Exp(-mean)
		// The conversion forbids a fused multiply-add, which rounds differently on some processors.
		return gaps(x, -mean, func() int { return 1 + x.arrivals(none+float64((1-none)*x.Float64()), none) })
	}
	// A large mean is taken in parts, since its exponential would underflow.
	parts := math.Ceil(mean / 500)
	none := math.Exp(-mean / parts)
	return func() (copies int) {
		for range int(parts) {
			copies += x.arrivals(1, none)
		}
		return copies
	}
}

// Between keeps the rows whose number falls from low up to high. With one seed, adjacent ranges share no row.
func Between(low, high float64, seed int64) Rule {
	x := NewXORShift(seed)
	return func() int {
		u := x.Float64()
		return count(low <= u && u < high)
	}
}

// arrivals counts the uniform factors that keep a product above a limit (Knuth, TAOCP 3.4.1).
func (x *XORShift) arrivals(product, limit float64) (n int) {
	for product *= x.Float64(); product > limit; product *= x.Float64() {
		n++
	}
	return n
}

// gaps skips geometric runs of rows. logSkip is the logarithm of the chance that a row is skipped.
func gaps(x *XORShift, logSkip float64, copies Rule) Rule {
	gap := func() int64 { return int64(min(math.Log(max(x.Float64(), 5e-11))/logSkip, 1<<62)) }
	skip := gap()
	return func() int {
		if skip > 0 {
			skip--
			return 0
		}
		n := copies()
		skip = gap()
		return n
	}
}

func count(kept bool) int {
	if kept {
		return 1
	}
	return 0
}

// Oversample returns a fraction at which a sample of total rows has fewer than wanted about once in 10,000 times.
func Oversample(wanted int, total int64, replace bool) float64 {
	s, n := float64(wanted), float64(total)
	if !replace {
		gamma := -math.Log(1e-4) / n
		return min(1, max(1e-10, s/n+gamma+math.Sqrt(gamma*gamma+2*gamma*(s/n))))
	}
	deviations := 6.0
	if s < 6 {
		deviations = 12
	} else if s < 16 {
		deviations = 9
	}
	return (s + deviations*math.Sqrt(s)) / n
}
