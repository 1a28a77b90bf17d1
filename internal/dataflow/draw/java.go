// Package draw holds the random generators and sampling rules that make a seed choose the rows that it does in Spark.
package draw

import "math"

// Java is the linear congruential generator that the documentation of java.util.Random specifies.
type Java struct{ state uint64 }

const (
	javaMultiplier = 0x5DEECE66D
	javaMask       = 1<<48 - 1
)

// NewJava returns a seeded generator.
func NewJava(seed int64) *Java { return &Java{(uint64(seed) ^ javaMultiplier) & javaMask} }

// Int32 is nextInt().
func (j *Java) Int32() int32 {
	j.state = (j.state*javaMultiplier + 11) & javaMask
	return int32(j.state >> 16)
}

// Int64 is nextLong().
func (j *Java) Int64() int64 {
	high := int64(j.Int32())
	return high<<32 + int64(j.Int32())
}

// Below is nextInt(n), for n from 1 to 2³¹-1.
func (j *Java) Below(n int32) int32 {
	for bound := int64(n); ; {
		u := int64(uint32(j.Int32()) >> 1)
		if n&(n-1) == 0 {
			return int32(bound * u >> 31)
		}
		if u-u%bound+bound-1 <= math.MaxInt32 {
			return int32(u % bound)
		}
	}
}

// PartitionSeeds returns a seed for each of n partitions.
func PartitionSeeds(seed int64, n int) []int64 {
	seeds, j := make([]int64, n), NewJava(seed)
	for i := range seeds {
		seeds[i] = j.Int64()
	}
	return seeds
}
