package keys

import (
	"math/bits"
	"slices"
)

// A ladder numbers integer keys that stand at even steps, as the ids in one partition do. It needs no hashing, and is
// a fraction of a table's size, so more of it stays in the processor's cache.
type ladder struct {
	least uint64
	// Multiplying by inverse and turning right by shift divides a multiple of the step exactly, and takes anything else
	// beyond the rungs: Granlund and Montgomery, "Division by invariant integers using multiplication" (1994).
	inverse uint64
	shift   int
	// rungs has the number of each key, and one more Absent for all that are not on the ladder. It is empty if unused.
	rungs []int32
}

// rungsPerKey bounds the gaps that a ladder may have.
const rungsPerKey = 8

// fitLadder takes distinct keys in the order of their numbers, if they are close enough together.
func fitLadder[K int64 | uint32](l *ladder, keys []K) {
	if len(keys) < 2 {
		return
	}
	least, step := slices.Min(keys), uint64(0)
	for i := 0; i < len(keys) && step != 1; i++ {
		gap := uint64(keys[i] - least)
		for step != 0 {
			gap, step = step, gap%step
		}
		step = gap
	}
	steps := uint64(slices.Max(keys)-least) / step
	if steps >= rungsPerKey*uint64(len(keys)) {
		return
	}
	l.least, l.shift = uint64(least), bits.TrailingZeros64(step)
	odd := step >> l.shift
	for l.inverse = odd; l.inverse*odd != 1; { // Each of Newton's steps doubles the bits that are right.
		l.inverse *= 2 - l.inverse*odd
	}
	l.rungs = slices.Grow(l.rungs[:0], int(steps)+2)[:steps+2]
	for i := range l.rungs {
		l.rungs[i] = Absent
	}
	for number, key := range keys {
		l.rungs[l.rung(uint64(key))] = int32(number)
	}
}

func (l *ladder) rung(key uint64) uint64 {
	return min(bits.RotateLeft64((key-l.least)*l.inverse, -l.shift), uint64(len(l.rungs)-1))
}

func (l *ladder) find(wanted []entry, slots []int32) {
	for i, w := range wanted {
		slots[i] = l.rungs[l.rung(w.word)]
	}
}
