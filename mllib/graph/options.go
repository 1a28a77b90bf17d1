package graph

import (
	"errors"
	"fmt"
	"math"
)

type (
	// PageRankOption is [MaxIter], [ResetProb] or [Tolerance].
	PageRankOption interface{ forPageRank(*settings) }
	// PregelOption is [MaxIter] or [ActiveDirection].
	PregelOption interface{ forPregel(*settings) }
	// Option fits both [PageRank] and [Pregel].
	Option interface {
		PageRankOption
		PregelOption
	}
)

// option belongs to every family. The type under which it is returned says where it fits.
type option func(*settings)

func (o option) forPageRank(s *settings) { o(s) }
func (o option) forPregel(s *settings)   { o(s) }

// MaxIter stops an algorithm after n rounds of messages. By default there is no limit.
func MaxIter(n int) Option { return option(func(s *settings) { s.maxIter = n }) }

// ResetProb is the chance that PageRank's walk jumps to a random vertex instead of following an edge. The default is 0.15.
func ResetProb(p float64) PageRankOption { return option(func(s *settings) { s.resetProb = p }) }

// Tolerance stops PageRank once a round changes the ranks by less than this on average. The default is 1e-6.
func Tolerance(change float64) PageRankOption {
	return option(func(s *settings) { s.tolerance = change })
}

// ActiveDirection says which ends of an edge must have just got a message for Pregel to call send. The default is [Either].
func ActiveDirection(d Direction) PregelOption { return option(func(s *settings) { s.active = d }) }

// Direction picks ends of an edge.
type Direction int

const (
	// Either is the source or the destination.
	Either Direction = iota
	// Out is the source.
	Out
	// In is the destination.
	In
	// Both is the source and the destination.
	Both
)

// holds reports whether an edge's ends are marked as the direction asks.
func (d Direction) holds(src, dst bool) bool {
	switch d {
	case Out:
		return src
	case In:
		return dst
	case Both:
		return src && dst
	default:
		return src || dst
	}
}

type settings struct {
	maxIter              int
	resetProb, tolerance float64
	active               Direction
}

func newSettings[O any](options []O, apply func(O, *settings)) (settings, error) {
	s := settings{maxIter: math.MaxInt, resetProb: 0.15, tolerance: 1e-6}
	for _, option := range options {
		if any(option) == nil {
			return s, errors.New("graph: an option is nil")
		}
		apply(option, &s)
	}
	switch {
	case s.maxIter < 1:
		return s, fmt.Errorf("graph: MaxIter must be at least 1, not %d", s.maxIter)
	case !(s.resetProb > 0 && s.resetProb <= 1):
		return s, fmt.Errorf("graph: ResetProb must be above 0 and at most 1, not %v", s.resetProb)
	case !(s.tolerance >= 0):
		return s, fmt.Errorf("graph: Tolerance must be at least 0, not %v", s.tolerance)
	case s.tolerance == 0 && s.maxIter == math.MaxInt:
		return s, errors.New("graph: PageRank with Tolerance(0) would never end without MaxIter")
	case s.active < Either || s.active > Both:
		return s, fmt.Errorf("graph: ActiveDirection must be Either, Out, In or Both, not %d", s.active)
	}
	return s, nil
}
