package parquet

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// A file ends with the length of its footer and the magic.
	tailBytes = 8
)

// File is what the footer of a file says. It holds nothing open, and can travel.
type File struct {
	root *column
	// starts holds the number of rows before each row group, and then the number in the file.
	starts []int64
}

// chunk is the run of pages that a leaf has in one row group.
type chunk struct {
	start, size, entries int64
	codec                format.CompressionCodec
}

// Open reads the footer.
func Open(from io.ReaderAt, size int64) (*File, error) {
	f := &File{starts: []int64{0}}
	if err := guard(func() { f.describe(readFooter(from, size), size) }); err != nil {
		return nil, err
	}
	return f, nil
}

// Groups returns the number of row groups that hold any rows.
func (f *File) Groups() int { return len(f.starts) - 1 }

func readFooter(from io.ReaderAt, size int64) *format.FileMetaData {
	var tail [tailBytes]byte
	if size > tailBytes {
		readAt(from, tail[:], size-tailBytes)
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch ending := string(tail[4:]); {
	case ending == encryptedMagic:
		refuse("it is encrypted")
	case ending != magic || length > size-tailBytes-int64(len(magic)):
		refuse("it is not a whole Parquet file, or is compressed from outside")
	}
	raw := make([]byte, length)
	readAt(from, raw, size-tailBytes-length)
	var footer format.FileMetaData
	if _, err := unmarshal(raw, &footer); err != nil {
		damaged("its footer cannot be read: %w", err)
	}
	if footer.EncryptionAlgorithm.Value != nil {
		refuse("it is encrypted")
	}
	return &footer
}

func readAt(from io.ReaderAt, into []byte, offset int64) {
	if n, err := from.ReadAt(into, offset); n < len(into) && errors.Is(err, io.EOF) {
		damaged("it ends too soon")
	} else if n < len(into) {
		must(err)
	}
}

// unmarshal decodes the Thrift structure at the start of some bytes, and returns its length.
func unmarshal(raw []byte, into any) (int, error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(raw)
	err := thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

func (f *File) describe(footer *format.FileMetaData, size int64) {
	f.root = parseSchema(footer.Schema)
	notes := map[string]string{}
	for _, note := range footer.KeyValueMetadata {
		notes[note.Key] = note.Value
	}
	applyArrowSchema(f.root, notes[arrowSchemaKey])
	applySparkSchema(f.root, notes[sparkSchemaKey])
	leaves := f.root.leaves()
	for _, c := range leaves {
		c.calendar = calendarOf(c, notes, footer.CreatedBy)
	}
	for _, group := range footer.RowGroups {
		if group.NumRows < 0 || len(group.Columns) != len(leaves) {
			damaged("a row group of %d rows has %d columns of %d", group.NumRows, len(group.Columns), len(leaves))
		} else if group.NumRows == 0 {
			continue
		}
		f.starts = append(f.starts, f.starts[f.Groups()]+group.NumRows)
		for i, c := range leaves {
			c.addChunk(&group.Columns[i], group.NumRows, size)
		}
	}
	if rows := f.starts[f.Groups()]; rows != footer.NumRows {
		damaged("it has %d rows, and its footer says %d", rows, footer.NumRows)
	}
}

func (c *column) addChunk(described *format.ColumnChunk, rows, fileSize int64) {
	if described.FilePath != "" {
		refuse("it only describes other files, such as %.60q", described.FilePath)
	}
	m := &described.MetaData
	k := chunk{m.DataPageOffset, m.TotalCompressedSize, m.NumValues, m.Codec}
	if m.DictionaryPageOffset > 0 {
		k.start = min(k.start, m.DictionaryPageOffset)
	}
	if m.Type != c.physical || k.start < 0 || k.size < 0 || k.size > fileSize-k.start || k.entries < rows {
		damaged("its footer is wrong about the column %.40q", c.name)
	}
	c.chunks = append(c.chunks, k)
	// A count that was left out reads as zero, but no writer gives bounds without it.
	s := &m.Statistics
	c.nulls = c.nulls || s.NullCount > 0 || !slices.ContainsFunc([][]byte{s.Max, s.MaxValue}, func(bound []byte) bool { return bound != nil })
}
