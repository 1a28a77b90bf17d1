package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// padding is how far past its input the unpacking of bits may read.
const padding = bitpack.PaddingInt64

// sized returns n bytes with padding behind them, in the memory of buffer if that suffices.
func sized(buffer []byte, n int) []byte { return slices.Grow(buffer[:0], n+padding)[:n] }

// pages reads what is left of a chunk.
type pages struct {
	from io.ReaderAt
	chunk
	stored []byte
}

// next returns a page as it is stored, which lasts until the next call.
func (p *pages) next() (format.PageHeader, []byte) {
	var header format.PageHeader
	for window := int64(1 << 10); ; window *= 16 { // Statistics can make a header long.
		p.stored = sized(p.stored, int(min(window, p.size)))
		readAt(p.from, p.stored, p.start)
		n, err := unmarshal(p.stored, &header)
		if err == nil {
			p.start, p.size = p.start+int64(n), p.size-int64(n)
			break
		} else if window >= p.size || !errors.Is(err, io.ErrUnexpectedEOF) {
			damaged("the header of a page cannot be read: %w", err)
		}
	}
	size := int64(header.CompressedPageSize)
	if size < 0 || size > p.size || header.UncompressedPageSize < 0 {
		damaged("a page has a wrong size")
	}
	p.stored = sized(p.stored, int(size))
	readAt(p.from, p.stored, p.start)
	p.start, p.size = p.start+size, p.size-size
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(p.stored) {
		if header.Type == format.DictionaryPage {
			damaged("the checksum of a dictionary is wrong")
		}
		damaged("the checksum of a page is wrong")
	}
	return header, p.stored
}

const (
	// Neither Snappy nor LZ4 can shrink data by more than maxBlockRatio.
	maxBlockRatio = 256
	// The other codecs can, so they get trustedBytes on a header's word and more as they fill it.
	trustedBytes = 4 << 20
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(math.MaxInt32))
})

// expand decompresses a page of a stated size, into the memory of buffer if that suffices.
func expand(codec format.CompressionCodec, buffer, stored []byte, size int) []byte {
	var page []byte
	var err error
	switch {
	case size == 0:
	case codec == format.Uncompressed:
		page = append(sized(buffer, len(stored))[:0], stored...)
	case codec == format.Zstd:
		page, err = expandZstd(sized(buffer, min(size, trustedBytes)), stored, size)
	case codec == format.Gzip:
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(stored)); err == nil {
			page, err = expandStream(buffer, r, size)
		}
	case codec == format.Brotli:
		page, err = expandStream(buffer, brotli.NewReader(bytes.NewReader(stored)), size)
	case codec != format.Snappy && codec != format.Lz4 && codec != format.Lz4Raw:
		refuse("its compression, %v, is not supported", codec)
	case size < 0 || size/maxBlockRatio > len(stored):
	case codec == format.Snappy:
		if n, _ := s2.DecodedLen(stored); n == size { // It is zero after an error.
			page, err = s2.Decode(sized(buffer, size), stored)
		}
	default:
		page, err = expandLZ4(sized(buffer, size), stored, codec == format.Lz4)
	}
	if err != nil {
		damaged("a page cannot be decompressed: %w", err)
	} else if len(page) != size {
		damaged("a page does not have the size that its header gives")
	}
	return slices.Grow(page, padding)
}

func expandStream(buffer []byte, r io.Reader, size int) ([]byte, error) {
	page := bytes.NewBuffer(sized(buffer, min(max(size, 0), trustedBytes)+bytes.MinRead)[:0])
	_, err := page.ReadFrom(io.LimitReader(r, int64(size)+1))
	return page.Bytes(), err
}

func expandZstd(buffer, stored []byte, size int) ([]byte, error) {
	var frame zstd.Header
	if err := frame.Decode(stored); err != nil || frame.FrameContentSize > uint64(size) {
		return nil, err
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(stored, buffer[:0])
}

// expandLZ4 reads one block, or Hadoop's frames of them: writers have meant either by the older codec.
func expandLZ4(page, stored []byte, mayBeFramed bool) ([]byte, error) {
	if mayBeFramed && expandFrames(page, stored) {
		return page, nil
	}
	n, err := lz4.UncompressBlock(stored, page)
	return page[:n], err
}

func expandFrames(page, stored []byte) bool {
	for owed := 0; len(stored) >= 4; {
		length := int(binary.BigEndian.Uint32(stored))
		if stored = stored[4:]; owed == 0 {
			owed = length
			continue
		} else if length > len(stored) {
			return false
		}
		n, err := lz4.UncompressBlock(stored[:length], page)
		if err != nil {
			return false
		}
		page, stored, owed = page[n:], stored[length:], owed-n
	}
	return len(page) == 0 && len(stored) == 0
}
