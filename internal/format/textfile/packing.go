package textfile

import (
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice/sluice/internal/format/files"
)

// A packing is a way to store a file other than as plain text.
type packing struct {
	name string
	// A file has it if its first bytes, in hexadecimal, match magic, or else if its name has one of the extensions.
	magic      *regexp.Regexp
	extensions []string
	// unpack is nil if Sluice cannot read it.
	unpack func(io.Reader) (io.Reader, error)
}

func startsWith(hex string) *regexp.Regexp { return regexp.MustCompile("^(" + hex + ")") }

var packings = []packing{
	{"gzip", startsWith("1f8b"), nil, func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	// pzstd starts with a skippable frame. With a concurrency of 1 the decoder starts no goroutine, so it needs no Close.
	{"zstd", startsWith("28b52ffd|5.2a4d18"), nil, func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }},
	{"bzip2", startsWith("425a683.(314159265359|177245385090)"), nil, func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{"lz4", startsWith("04224d18"), nil, func(r io.Reader) (io.Reader, error) { return lz4.NewReader(r), nil }},
	{"snappy", startsWith("ff060000"), nil, func(r io.Reader) (io.Reader, error) { return s2.NewReader(r), nil }},
	{"deflate", startsWith("789c"), []string{".deflate", ".zz"}, func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }},
	{"UTF-32 text; save it as UTF-8", startsWith("fffe0000|0000feff"), nil, nil},
	{"UTF-16", startsWith("fffe|feff"), nil, func(r io.Reader) (io.Reader, error) {
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r), nil
	}},
	{"a Parquet file; read it with engine.ReadParquet", startsWith("5041523115"), nil, nil},
	{"a zip archive or a workbook; unpack it, or save the sheet as CSV", startsWith("504b0304"), nil, nil},
	{"compressed with xz or lzma" + repack, startsWith("fd377a585a00|5d0000"), nil, nil},
	{"compressed with Hadoop's snappy" + repack, nil, []string{".snappy"}, nil},
	{"compressed with Hadoop's lz4" + repack, nil, []string{".lz4"}, nil},
	{"compressed with lzo" + repack, startsWith("894c5a4f"), []string{".lzo", ".lzo_deflate"}, nil},
	{"compressed with brotli" + repack, nil, []string{".br"}, nil},
	{"compressed with compress" + repack, startsWith("1f9d"), nil, nil},
}

const repack = "; unpack it, or use gzip or zstd"

// packingOf returns nil for plain text. A name alone decides only if the content is no text.
func packingOf(name string, start []byte) *packing {
	hex := fmt.Sprintf("%.10x", start)
	i := slices.IndexFunc(packings, func(p packing) bool { return p.magic != nil && p.magic.MatchString(hex) })
	if i < 0 && (bytes.IndexByte(start, 0) >= 0 || !utf8.Valid(wholeRunes(start))) {
		i = slices.IndexFunc(packings, func(p packing) bool { return slices.Contains(p.extensions, strings.ToLower(path.Ext(name))) })
	}
	if i < 0 {
		return nil
	}
	return &packings[i]
}

// wholeRunes drops the last character of a text that may have been cut short.
func wholeRunes(text []byte) []byte {
	for n := len(text); n == sniffBytes && len(text) > n-utf8.UTFMax; {
		last := text[len(text)-1]
		if text = text[:len(text)-1]; utf8.RuneStart(last) {
			break
		}
	}
	return text
}

// isBinary tells what is no text in any encoding of single bytes. A few control characters can be separators.
func isBinary(start []byte) bool {
	controls := 0
	for _, c := range start {
		if c < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", rune(c)) {
			controls++
		}
	}
	zeros := bytes.Count(start, []byte{0})
	return zeros > 4 && 3*zeros > len(start) || (zeros > 0 || 20*controls > len(start)) && !utf8.Valid(wholeRunes(start))
}

// sniffBytes is how much of a file tells what kind it is.
const sniffBytes = 512

func sniff(file io.ReaderAt) []byte {
	start := make([]byte, sniffBytes)
	n, _ := file.ReadAt(start, 0) // A fault shows again when the file is read.
	return start[:n]
}

func (s Split) splittable() bool {
	file, err := files.Open(s.absolute)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return packingOf(s.Path, sniff(file)) == nil
}

// text returns the file's text from an offset, which is zero unless the file is plain.
func (s Split) text(file files.Reader, offset int64) (io.Reader, error) {
	const mostLayers = 3 // Such as UTF-16 in gzip, compressed again by a download.
	text, start, name := io.Reader(file), sniff(file), s.Path
	for range mostLayers {
		p := packingOf(name, start)
		if p == nil {
			break
		} else if p.unpack == nil {
			return nil, fmt.Errorf("the file is %s", p.name)
		}
		inner, err := p.unpack(text)
		if err == nil {
			start, err = io.ReadAll(io.LimitReader(inner, sniffBytes))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		if text, name = bytes.NewReader(start), ""; len(start) == sniffBytes {
			text = io.MultiReader(text, inner)
		}
	}
	if isBinary(start) {
		return nil, errBinary
	}
	if offset == 0 {
		return text, nil
	}
	_, err := file.Seek(offset, io.SeekStart)
	return text, err
}
