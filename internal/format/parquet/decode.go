package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"
)

// values holds those of a leaf, without the nulls. Bytes are kept as texts, which share the memory of their page.
// The rest are words: integers, booleans as 0 and 1, and the bits of a float64.
type values struct {
	words []int64
	texts []string
}

// extend adds n values to a slice, which may be stale, and returns them.
func extend[T any](s *[]T, n int) []T {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

func asText(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// decoder goes through the pages of a chunk.
type decoder struct {
	*column
	pages      pages
	buffer     []byte
	dictionary values
	// validText is true while every text has come from a dictionary that is all UTF-8.
	validText bool

	// The rest concerns the current page.
	left                     int // Its entries.
	defRuns, repRuns, others runs
	// next decodes n values, and n is at most step.
	next func(into *values, n int)
	step int
}

// turnPage moves to the next page of data.
func (d *decoder) turnPage() {
	header, stored := d.pages.next()
	size := int(header.UncompressedPageSize)
	switch header.Type {
	case format.DictionaryPage:
		page := cursor(expand(d.pages.codec, nil, stored, size))
		n := int(header.DictionaryPageHeader.V.NumValues)
		if n < 0 || n > len(page) && d.kind != boolKind || n > 8*len(page) {
			damaged("a dictionary of %d bytes has %d entries", len(page), n)
		}
		d.dictionary = values{}
		d.plain(page)(&d.dictionary, n)
		d.validText = d.validText && !slices.ContainsFunc(d.dictionary.texts, func(s string) bool { return !utf8.ValidString(s) })
	case format.DataPage:
		h := &header.DataPageHeader.V
		page := d.expand(d.pages.codec, stored, size, h.Encoding)
		startLevels(&d.repRuns, &page, d.repeats, h.RepetitionLevelEncoding)
		startLevels(&d.defRuns, &page, d.defined, h.DefinitionLevelEncoding)
		d.start(page, h.Encoding, int(h.NumValues))
	case format.DataPageV2:
		h, page, codec := &header.DataPageHeaderV2.V, cursor(stored), d.pages.codec
		d.repRuns.reset(page.take(int(h.RepetitionLevelsByteLength)), bits.Len8(d.repeats))
		d.defRuns.reset(page.take(int(h.DefinitionLevelsByteLength)), bits.Len8(d.defined))
		if h.IsCompressed.Valid && !h.IsCompressed.V {
			codec = format.Uncompressed
		}
		if size -= len(stored) - len(page); size < 0 {
			damaged("a page has a wrong size")
		}
		d.start(d.expand(codec, page, size, h.Encoding), h.Encoding, int(h.NumValues))
	default:
	}
}

//nolint:staticcheck // Files still have the deprecated encoding.
func indexes(e format.Encoding) bool { return e == format.RLEDictionary || e == format.PlainDictionary }

// expand reuses the memory of the last page unless texts will point into this one.
func (d *decoder) expand(codec format.CompressionCodec, stored []byte, size int, e format.Encoding) cursor {
	if d.holdsBytes() && !indexes(e) {
		d.validText = false
		return expand(codec, nil, stored, size)
	}
	d.buffer = expand(codec, d.buffer, stored, size)
	return d.buffer
}

func startLevels(r *runs, page *cursor, highest uint8, e format.Encoding) {
	if highest > 0 && e != format.RLE {
		refuse("its levels have the encoding %v, which is not supported", e)
	} else if highest > 0 {
		r.reset(page.prefixed(), bits.Len8(highest))
	}
}

var booleans = []int64{0, 1}

func (d *decoder) start(page cursor, e format.Encoding, entries int) {
	if entries < 0 || int64(entries) > d.pages.entries {
		damaged("a page has more values than its column")
	}
	d.left, d.step = entries, unpackAtOnce
	switch {
	case len(page) == 0: // All are null.
		d.next = d.plain(page)
	case indexes(e):
		d.others.reset(page[1:], int(page[0]))
		d.next = func(into *values, n int) {
			if d.holdsBytes() {
				lookUp(&d.others, extend(&into.texts, n), d.dictionary.texts)
			} else {
				lookUp(&d.others, extend(&into.words, n), d.dictionary.words)
			}
		}
	case e == format.Plain:
		d.next = d.plain(page)
	case e == format.RLE && d.physical == format.Boolean:
		d.others.reset(page.prefixed(), 1)
		d.next = d.nextBooleans
	case e == format.ByteStreamSplit && d.size > 0 && len(page)%d.size == 0:
		d.next = d.plain(interleave(page, d.size))
	case e == format.DeltaBinaryPacked && (d.physical == format.Int32 || d.physical == format.Int64):
		d.next = d.differences(newDeltas(page, entries))
	case (e == format.DeltaLengthByteArray || e == format.DeltaByteArray) && d.physical >= format.ByteArray:
		d.next = d.deltaTexts(page, e == format.DeltaByteArray)
	default:
		refuse("its encoding, %v of %v, is not supported", e, d.physical)
	}
}

func (d *decoder) nextBooleans(into *values, n int) {
	lookUp(&d.others, extend(&into.words, n), booleans)
}

func (d *decoder) plain(page cursor) func(*values, int) {
	switch {
	case d.physical == format.Boolean:
		d.others.reset(page, 1)
		d.others.packed = 8 * len(page)
		return d.nextBooleans
	case !d.holdsBytes():
		return func(into *values, n int) { d.plainWords(page.take(n*d.size), extend(&into.words, n)) }
	}
	return func(into *values, n int) {
		for i, texts := 0, extend(&into.texts, n); i < n; i++ {
			if d.size > 0 {
				texts[i] = asText(page.take(d.size))
			} else {
				texts[i] = asText(page.prefixed())
			}
		}
	}
}

func (d *decoder) plainWords(raw []byte, words []int64) {
	switch {
	case d.size == 8:
		for i := range words {
			words[i] = int64(binary.LittleEndian.Uint64(raw[8*i:]))
		}
	case d.physical == format.Float:
		for i := range words {
			words[i] = int64(math.Float64bits(float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))))
		}
	default:
		for i := range words {
			words[i] = int64(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		d.widen(words)
	}
}

// widen makes words of the integers in their lower halves.
func (d *decoder) widen(words []int64) {
	mask := int64(-1)
	if d.kind == uintKind {
		mask = math.MaxUint32
	}
	for i, w := range words {
		words[i] = int64(int32(w)) & mask
	}
}

func (d *decoder) differences(from *deltas) func(*values, int) {
	return func(into *values, n int) {
		words := extend(&into.words, n)
		if from.read(words); d.size == 4 {
			d.widen(words)
		}
	}
}

// interleave undoes BYTE_STREAM_SPLIT, which stores the first byte of every value, then the second, and so on.
func interleave(page []byte, size int) []byte {
	plain, n := make([]byte, len(page)), len(page)/size
	for b := range size {
		for i, x := range page[b*n : (b+1)*n] {
			plain[i*size+b] = x
		}
	}
	return plain
}

// deltaTexts decodes texts whose lengths come first, and which may each borrow a prefix from the one before.
func (d *decoder) deltaTexts(page cursor, borrow bool) func(*values, int) {
	var prefixes *deltas
	if borrow {
		var longest int
		prefixes, longest, page = splitLengths(page, d.left)
		d.step = min(d.step, 1+minBudget/max(longest, 1))
	}
	suffixes, _, page := splitLengths(page, d.left)
	own, borrowed := make([]int64, d.step), make([]int64, d.step)
	var last string
	return func(into *values, n int) {
		if suffixes.read(own[:n]); borrow {
			prefixes.read(borrowed[:n])
		}
		for i, texts := 0, extend(&into.texts, n); i < n; i++ {
			shared := int(uint32(borrowed[i]))
			if shared > len(last) {
				damaged("a text starts with more than the one before it")
			}
			if last = last[:shared] + asText(page.take(int(int32(own[i])))); d.size > 0 && len(last) != d.size {
				damaged("a value has %d bytes, not %d", len(last), d.size)
			}
			texts[i] = last
		}
	}
}
