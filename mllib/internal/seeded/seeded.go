// Package seeded gives each row of a data set a random stream of its own, so that results depend on the seed and the
// data, and not on how the work was divided or how often a task ran.
package seeded

import "math/rand/v2"

// Stream is a reusable generator. It belongs to one task.
type Stream struct {
	*rand.Rand
	source *rand.PCG
	seed   uint64
}

// New returns a generator for the seed. Call Select before drawing from it.
func New(seed int64) Stream {
	source := new(rand.PCG)
	return Stream{Rand: rand.New(source), source: source, seed: mix(uint64(seed))}
}

// Select starts the stream that belongs to a row in a round.
func (s Stream) Select(round, row int) {
	high := mix(s.seed + uint64(round))
	low := mix(high + uint64(row))
	s.source.Seed(mix(high^low), low)
}

// Uint64 is that of Rand, without its call through an interface.
func (s Stream) Uint64() uint64 { return s.source.Uint64() }

// mix is the SplitMix64 step: neighbouring inputs give unrelated outputs.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Hash returns one random number for a pair of ids.
func Hash(seed int64, a, b int) int64 {
	return int64(mix(mix(mix(uint64(seed))+uint64(a)) + uint64(b)))
}
