package graph

import (
	"fmt"
	"math"
	"slices"
)

// Option is a trailing setting of an algorithm.
type Option struct {
	name  string
	apply func(*settings) error
}

type settings struct {
	maxIter              int
	resetProb, tolerance float64
	active               Direction
}

func newSettings(operator string, options []Option, allowed ...string) (settings, error) {
	s := settings{maxIter: math.MaxInt, resetProb: 0.15, tolerance: 1e-6}
	for _, option := range options {
		if !slices.Contains(allowed, option.name) {
			return s, fmt.Errorf("graph: the option %q does not apply to %s", option.name, operator)
		}
		if err := option.apply(&s); err != nil {
			return s, fmt.Errorf("graph: %s %w", option.name, err)
		}
	}
	return s, nil
}

func require(ok bool, want string, got any) error {
	if ok {
		return nil
	}
	return fmt.Errorf("must be %s, not %v", want, got)
}

// MaxIter limits the rounds of messages.
func MaxIter(n int) Option {
	return Option{"MaxIter", func(s *settings) error { s.maxIter = n; return require(n >= 1, "at least 1", n) }}
}

// ResetProb sets PageRank's chance of a jump.
func ResetProb(p float64) Option {
	return Option{"ResetProb", func(s *settings) error {
		s.resetProb = p
		return require(p > 0 && p <= 1, "above 0 and at most 1", p)
	}}
}

// Tolerance sets the mean change of rank at which PageRank stops.
func Tolerance(change float64) Option {
	return Option{"Tolerance", func(s *settings) error { s.tolerance = change; return require(change >= 0, "at least 0", change) }}
}

// ActiveDirection picks the ends of an edge that must be active in Pregel.
func ActiveDirection(d Direction) Option {
	return Option{"ActiveDirection", func(s *settings) error {
		s.active = d
		return require(d >= Either && d <= Both, "Either, Out, In or Both", int(d))
	}}
}
