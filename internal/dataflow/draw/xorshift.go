package draw

import "math/bits"

// XORShift is Marsaglia's 64-bit generator with shifts 21, 35 and 4, seeded as Spark seeds it.
type XORShift struct{ state uint64 }

// NewXORShift returns a generator whose state is a hash of the seed, so that near seeds give unrelated numbers.
func NewXORShift(seed int64) *XORShift {
	const scalaArraySeed = 0x3c074a61
	low := murmur3(uint64(seed), scalaArraySeed)
	return &XORShift{uint64(murmur3(uint64(seed), low))<<32 | uint64(low)}
}

// murmur3 is the 32-bit MurmurHash3 of the big-endian bytes of v.
func murmur3(v uint64, h uint32) uint32 {
	for _, word := range [2]uint32{uint32(v >> 32), uint32(v)} {
		h ^= bits.RotateLeft32(bits.ReverseBytes32(word)*0xcc9e2d51, 15) * 0x1b873593
		h = bits.RotateLeft32(h, 13)*5 + 0xe6546b64
	}
	h ^= 8
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

func (x *XORShift) next() uint64 {
	s := x.state
	s ^= s << 21
	s ^= s >> 35
	s ^= s << 4
	x.state = s
	return s
}

// Float64 returns a number from 0 up to 1.
func (x *XORShift) Float64() float64 {
	high := x.next() & (1<<26 - 1)
	return float64(high<<27|x.next()&(1<<27-1)) / (1 << 53)
}
