package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
)

const (
	// A page ends with the row that fills it.
	pageBytes = 256 << 10
	// A chunk goes on in plain values once its dictionary has passed a limit. Numbers gain less from one than text.
	// A few texts stay in it however long they are.
	dictionaryBytes   = 1 << 20
	dictionaryTexts   = 16
	dictionaryNumbers = 1 << 12
)

// chunkEncoder makes the chunks of a leaf, one after another.
type chunkEncoder struct {
	*column
	path     []string
	gather   gatherer
	gathered values
	layout   Layout

	// The page being filled has indices or plain values. Booleans are a byte each until it ends.
	defs, reps []uint8
	indices    []int32
	plain      []byte
	page       []byte // For putting it together.
	compressed []byte

	chunkState
}

// chunkState starts from zero with each chunk.
type chunkState struct {
	pages      [][]byte
	stored     int // Their bytes.
	dictionary struct {
		table *keys.Table
		plain []byte
		count int32
		full  bool
	}
	bounds                                bounds
	pageEntries, pageValues, indexedBytes int
	entries, nullCount, plainBytes        int64
	hasDeltas                             bool
}

// pageSize counts indexed texts too, in part, since the page may yet have to hold them.
func (k *chunkEncoder) pageSize() int {
	return len(k.plain) + 4*len(k.indices) + k.indexedBytes/16 + len(k.defs)
}

func (k *chunkEncoder) write(e entries, offset uintptr) {
	if k.pageSize() >= pageBytes {
		if next := bytes.IndexByte(e.reps, 0); next > 0 {
			k.add(e.slice(0, next), offset)
			e = e.slice(next, len(e.at))
		}
		if e.reps[0] == 0 {
			k.endPage()
		}
	}
	k.add(e, offset)
}

func (k *chunkEncoder) add(e entries, offset uintptr) {
	v := &k.gathered
	v.words, v.texts = v.words[:0], v.texts[:0]
	k.gather(v, e.at, offset)
	size := textBytes(v.texts)
	if n := len(e.at); size > pageBytes && n > 1 {
		k.write(e.slice(0, n/2), offset)
		k.write(e.slice(n/2, n), offset)
		return
	} else if size+k.pageSize()+k.indexedBytes > maxRowBytes {
		refuse("column %.60q: %w", strings.Join(k.path, "."), errHugeRow)
	}
	if k.repeats > 0 {
		k.reps = append(k.reps, e.reps...)
	}
	if k.defined > 0 {
		defs := extend(&k.defs, len(e.at))
		for i, at := range e.at {
			if defs[i] = k.defined; at == nil {
				defs[i] = e.defs[i]
			}
		}
	}
	k.pageEntries, k.pageValues = k.pageEntries+len(e.at), k.pageValues+len(v.words)+len(v.texts)
	if k.dictionary.full || k.kind == boolKind {
		k.plain = k.appendPlain(k.plain, *v)
	} else {
		k.indexedBytes += size
		k.index(*v)
	}
}

// index adds values through the dictionary.
func (k *chunkEncoder) index(v values) {
	d := &k.dictionary
	added := batch.Of(v.words)
	if k.holdsBytes() {
		added = batch.Of(v.texts)
	}
	if d.table == nil {
		key, err := keys.TypeOf(added.Type.Go)
		must(err)
		d.table = key.NewTable()
	}
	d.table.Add(added.Column(), extend(&k.indices, added.Len))
	if known := d.table.Keys(); k.holdsBytes() {
		d.plain = k.appendPlain(d.plain, values{texts: batch.View[string](known)[d.count:]})
	} else {
		d.plain = k.appendPlain(d.plain, values{words: batch.View[int64](known)[d.count:]})
	}
	d.count = int32(d.table.Keys().Len)
	if !k.holdsBytes() && d.count > dictionaryNumbers || len(d.plain) > dictionaryBytes && d.count > dictionaryTexts {
		k.abandonDictionary()
	}
}

// abandonDictionary makes plain values of the page's indices, since a page may not end within a row.
func (k *chunkEncoder) abandonDictionary() {
	d := &k.dictionary
	var known values
	(&decoder{column: k.column}).plain(d.plain)(&known, int(d.count))
	for _, i := range k.indices {
		if k.holdsBytes() {
			k.plain = k.appendPlain(k.plain, values{texts: known.texts[i : i+1]})
		} else {
			k.plain = k.appendPlain(k.plain, values{words: known.words[i : i+1]})
		}
	}
	if k.indices, k.indexedBytes, d.full, d.table = k.indices[:0], 0, true, nil; len(k.pages) == 0 {
		d.plain, d.count = nil, 0
	}
}

// appendPlain also checks the values and takes them into the bounds, which every distinct one thus reaches.
func (k *chunkEncoder) appendPlain(to []byte, v values) []byte {
	k.bounds.include(k.kind, v)
	for _, s := range v.texts {
		if k.kind == textKind && !utf8.ValidString(s) {
			refuse("column %.60q: %.40q: %w", strings.Join(k.path, "."), s, errNotText)
		}
		to = append(binary.LittleEndian.AppendUint32(to, uint32(len(s))), s...)
	}
	return k.appendWords(to, v.words...)
}

func (c *column) appendWords(to []byte, words ...int64) []byte {
	switch raw := extend(&to, len(words)*max(c.size, 1)); {
	case c.size == 8:
		for i, w := range words {
			binary.LittleEndian.PutUint64(raw[8*i:], uint64(w))
		}
	case c.physical == format.Float:
		for i, w := range words {
			binary.LittleEndian.PutUint32(raw[4*i:], math.Float32bits(float32(math.Float64frombits(uint64(w)))))
		}
	case c.size == 4:
		for i, w := range words {
			binary.LittleEndian.PutUint32(raw[4*i:], uint32(w))
		}
	default:
		for i, w := range words {
			raw[i] = byte(w)
		}
	}
	return to
}

func appendLevels(to []byte, levels []uint8, highest uint8) []byte {
	if highest == 0 {
		return to
	}
	start := len(to) + 4
	to = appendRuns(append(to, 0, 0, 0, 0), levels, bits.Len8(highest))
	binary.LittleEndian.PutUint32(to[start-4:], uint32(len(to)-start))
	return to
}

func (k *chunkEncoder) endPage() {
	if k.pageEntries == 0 {
		return
	}
	nulls := int64(k.pageEntries - k.pageValues)
	h := format.DataPageHeader{
		NumValues: int32(k.pageEntries), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: nulls},
	}
	k.page = appendLevels(appendLevels(k.page[:0], k.reps, k.repeats), k.defs, k.defined)
	switch {
	case len(k.indices) > 0:
		width := max(bits.Len32(uint32(k.dictionary.count-1)), 1)
		h.Encoding, k.page = format.RLEDictionary, appendRuns(append(k.page, byte(width)), k.indices, width)
	case k.kind == boolKind:
		k.page = appendBits(k.page, k.plain, 1)
	case k.layout.Deltas && k.kind == intKind && k.size == 8 && len(k.plain) > 0 && k.tryDeltas():
		h.Encoding = format.DeltaBinaryPacked
	default:
		k.page = append(k.page, k.plain...)
	}
	page := k.pack(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(h)}, k.page)
	k.pages, k.stored = append(k.pages, page), k.stored+len(page)
	k.entries, k.nullCount = k.entries+int64(k.pageEntries), k.nullCount+nulls
	k.defs, k.reps, k.indices, k.plain = k.defs[:0], k.reps[:0], k.indices[:0], k.plain[:0]
	k.pageEntries, k.pageValues, k.indexedBytes = 0, 0, 0
}

func (k *chunkEncoder) tryDeltas() (ok bool) {
	k.page, ok = appendDeltas(k.page, k.plain)
	k.hasDeltas = k.hasDeltas || ok
	return ok
}

func (k *chunkEncoder) pack(h format.PageHeader, page []byte) []byte {
	k.compressed = k.layout.Codec.compress(k.compressed, page)
	h.UncompressedPageSize, h.CompressedPageSize, h.CRC = int32(len(page)), int32(len(k.compressed)), int32(crc32.ChecksumIEEE(k.compressed))
	header := marshal(&h)
	k.plainBytes += int64(len(header) + len(page))
	return append(header, k.compressed...)
}

// finish writes the chunk, and starts another.
func (k *chunkEncoder) finish(to *counting) format.ColumnMetaData {
	k.endPage()
	start := to.written
	m := format.ColumnMetaData{
		Type: k.physical, PathInSchema: k.path, Codec: k.layout.Codec.stored(), NumValues: k.entries,
		Encoding: []format.Encoding{format.Plain, format.RLE}, Statistics: format.Statistics{NullCount: k.nullCount},
	}
	if k.hasDeltas {
		m.Encoding = append(m.Encoding, format.DeltaBinaryPacked)
	}
	if d := &k.dictionary; d.count > 0 {
		m.Encoding, m.DictionaryPageOffset = append(m.Encoding, format.RLEDictionary), start
		h := format.DictionaryPageHeader{NumValues: d.count}
		to.write(k.pack(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(h)}, d.plain))
	}
	m.DataPageOffset = to.written
	for _, page := range k.pages {
		to.write(page)
	}
	m.TotalCompressedSize, m.TotalUncompressedSize = to.written-start, k.plainBytes
	m.Statistics.MinValue, m.Statistics.MaxValue = k.bounds.encode(k.column)
	k.chunkState = chunkState{}
	return m
}
