package sparklog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Spark's lz4 and snappy are the block streams of lz4-java and snappy-java, not the formats' own frames.
const (
	lz4Magic    = "LZ4Block"
	snappyMagic = "\x82SNAPPY\x00"
	// largestBlock is lz4-java's limit. Spark writes 32 kB.
	largestBlock = 1 << 25
)

// unpack goes by a file's first bytes, since logs get renamed.
func unpack(file *bufio.Reader) (text io.Reader, done func(), err error) {
	start, _ := file.Peek(len(lz4Magic)) // The next read meets the error again.
	has := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	text, done = file, func() {}
	switch {
	case has("\x28\xb5\x2f\xfd"):
		z, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		return z, z.Close, err
	case has(lz4Magic):
		text = &blocks{from: file, next: (*blocks).lz4}
	case has(snappyMagic):
		text = &blocks{from: file, next: (*blocks).snappy}
	case has("\x1f\x8b"):
		text, err = gzip.NewReader(file)
	case has("ZV"):
		err = errors.New("the log is compressed with lzf; set spark.eventLog.compression.codec to zstd, lz4 or snappy")
	case has("PK\x03\x04"):
		err = errors.New("this is a zip archive, as the history server sends; unzip it and name the log inside")
	}
	return text, done, err
}

// blocks reads a stream of blocks that are compressed one by one.
type blocks struct {
	from                  *bufio.Reader
	next                  func(*blocks) error
	packed, plain, unread []byte
}

func (b *blocks) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		if _, err := b.from.Peek(1); err != nil {
			return 0, err
		}
		if err := b.next(b); err != nil {
			return 0, err
		}
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

var errBlock = errors.New("a compressed block is corrupt")

// take returns the next n bytes, which last until the next call.
func (b *blocks) take(n uint32) ([]byte, error) {
	if n > largestBlock {
		return nil, errBlock
	}
	b.packed = slices.Grow(b.packed[:0], int(n))[:n]
	_, err := io.ReadFull(b.from, b.packed)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return b.packed, err
}

// lz4 reads the magic, a method, the two lengths and a checksum, and then the block.
func (b *blocks) lz4() error {
	const headerSize, raw = 21, 0x10
	header, err := b.take(headerSize)
	if err != nil {
		return err
	}
	word := binary.LittleEndian.Uint32
	method, packedSize, size, sum := header[8]&0xf0, word(header[9:]), word(header[13:]), word(header[17:])
	if string(header[:8]) != lz4Magic || size > largestBlock || int(packedSize) > lz4.CompressBlockBound(int(size)) {
		return errBlock
	}
	block, err := b.take(packedSize)
	if err != nil || size == 0 {
		return err
	}
	if method != raw {
		b.plain = slices.Grow(b.plain[:0], int(size))[:size]
		if n, err := lz4.UncompressBlock(block, b.plain); err != nil || n != len(b.plain) {
			return errBlock
		}
		block = b.plain
	}
	if lz4Checksum(block) != sum {
		return errBlock
	}
	b.unread = block
	return nil
}

// snappy reads a length and a block, or the header with which each of several joined streams starts.
func (b *blocks) snappy() error {
	const restOfHeader = 12
	length, err := b.take(4)
	if err != nil {
		return err
	}
	if string(length) == snappyMagic[:4] {
		_, err := b.take(restOfHeader)
		return err
	}
	block, err := b.take(binary.BigEndian.Uint32(length))
	if err != nil {
		return err
	}
	if size, err := snappy.DecodedLen(block); err != nil || size > largestBlock {
		return errBlock
	}
	if b.plain, err = snappy.Decode(b.plain[:cap(b.plain)], block); err != nil {
		return errBlock
	}
	b.unread = b.plain
	return nil
}

// lz4Checksum is 28 bits of XXH32 with lz4-java's seed. The lz4 package keeps its own XXH32 private, with no seed.
func lz4Checksum(data []byte) uint32 {
	const p1, p2, p3, p4, p5 = 2654435761, 2246822519, 3266489917, 668265263, 374761393
	seed, size, rotate := uint32(0x9747b28c), uint32(len(data)), bits.RotateLeft32
	h := seed + p5
	if len(data) >= 16 {
		v := [4]uint32{seed + p1 + p2, seed + p2, seed, seed - p1}
		for ; len(data) >= 16; data = data[16:] {
			for i := range v {
				v[i] = rotate(v[i]+binary.LittleEndian.Uint32(data[4*i:])*p2, 13) * p1
			}
		}
		h = rotate(v[0], 1) + rotate(v[1], 7) + rotate(v[2], 12) + rotate(v[3], 18)
	}
	for h += size; len(data) >= 4; data = data[4:] {
		h = rotate(h+binary.LittleEndian.Uint32(data)*p3, 17) * p4
	}
	for _, c := range data {
		h = rotate(h+uint32(c)*p5, 11) * p1
	}
	h = (h ^ h>>15) * p2
	h = (h ^ h>>13) * p3
	return (h ^ h>>16) & (1<<28 - 1)
}
