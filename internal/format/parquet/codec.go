package parquet

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

// Codec is how the pages that are written are compressed.
type Codec uint8

// The codecs.
const (
	Snappy Codec = iota
	Gzip
	Zstd
)

func (c Codec) stored() format.CompressionCodec {
	return [...]format.CompressionCodec{format.Snappy, format.Gzip, format.Zstd}[c]
}

var (
	zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil, zstd.WithZeroFrames(true)) })
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

// compress reuses the memory of buffer.
func (c Codec) compress(buffer, page []byte) []byte {
	switch c {
	case Zstd:
		encoder, err := zstdEncoder()
		must(err)
		return encoder.EncodeAll(page, buffer[:0])
	case Gzip:
		out, w := bytes.NewBuffer(buffer[:0]), gzipWriters.Get().(*gzip.Writer)
		defer gzipWriters.Put(w)
		w.Reset(out)
		_, err := w.Write(page)
		must(err)
		must(w.Close())
		return out.Bytes()
	default:
		return s2.EncodeSnappy(buffer[:cap(buffer)], page)
	}
}
