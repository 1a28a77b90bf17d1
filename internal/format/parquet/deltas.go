package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// appendDeltas encodes plain 64-bit integers, of which there are some, as DELTA_BINARY_PACKED. It gives up if they
// differ so much that little would be gained.
func appendDeltas(to, plain []byte) (_ []byte, ok bool) {
	const (
		blockSize, parts = 256, 4
		widest           = 31
	)
	start, previous := len(to), int64(binary.LittleEndian.Uint64(plain))
	to = binary.AppendUvarint(append(binary.AppendUvarint(to, blockSize), parts), uint64(len(plain)/8))
	to = binary.AppendVarint(to, previous)
	var differences [blockSize]int64
	var packed [blockSize]int32
	for block := range slices.Chunk(plain[8:], 8*blockSize) {
		n, least := len(block)/8, int64(1<<63-1)
		for i := range n {
			next := int64(binary.LittleEndian.Uint64(block[8*i:]))
			differences[i], previous = next-previous, next
			least = min(least, differences[i])
		}
		var all uint64
		for i, d := range differences[:n] {
			all, packed[i] = all|uint64(d-least), int32(d-least)
		}
		width := bits.Len64(all)
		if width > widest {
			return to[:start], false
		}
		clear(packed[n:])
		const partSize = blockSize / parts
		used := (n + partSize - 1) / partSize
		to = binary.AppendVarint(to, least)
		for part := range parts {
			if to = append(to, 0); part < used {
				to[len(to)-1] = byte(width)
			}
		}
		to = appendBits(to, packed[:used*partSize], width)
	}
	return to, true
}
