package parquet

import (
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sluice/sluice/internal/value/batch"
)

// A row group is held in memory, compressed, until it has reached one of these.
const (
	groupRows  = 1 << 20
	groupBytes = 32 << 20
)

// Layout says what a file is to hold.
type Layout struct {
	// Row has the columns that record.Columns lists. A nil pointer, slice or map is a null, as is an absent
	// Optional. A time.Time is an instant in UTC, or a date if its tag has the option "date".
	Row reflect.Type
	// Nanoseconds stores times and durations in those, in place of microseconds. Spark cannot read such times, and
	// they span only the years 1678 to 2262.
	Nanoseconds bool
	// Deltas stores varied 64-bit integers by their differences, which is smaller and quicker. Spark reads that from 3.3.
	Deltas bool
	Codec  Codec
}

// ErrNanoseconds is why a time or a duration cannot be written without [Layout.Nanoseconds].
var ErrNanoseconds = errors.New("it is finer than a microsecond")

// RowGroup describes some encoded rows. It is plain data, so it can travel.
type RowGroup struct {
	description []byte // In Thrift, with offsets from the start of what its encoder wrote.
}

// counting knows the offset of the next byte.
type counting struct {
	to      io.Writer
	written int64
}

func (c *counting) write(data []byte) {
	n, err := c.to.Write(data)
	c.written += int64(n)
	must(err)
}

// Encoder makes row groups. After an error it cannot be used.
type Encoder struct {
	shredding
	// Groups are those written so far.
	Groups []RowGroup

	out   *counting
	file  *Writer // Nil for a piece.
	at    []unsafe.Pointer
	zeros []uint8
	rows  int64
}

// NewPiece returns an encoder of a piece for [Writer.Append]. Any number may work at once for one file.
func (l Layout) NewPiece(to io.Writer) (*Encoder, error) {
	e := &Encoder{out: &counting{to: to}, zeros: make([]uint8, batch.Rows)}
	return e, guard(func() { e.shredding = l.shredding() })
}

// NewFile returns an encoder of a whole file.
func (l Layout) NewFile(to io.Writer) (*Encoder, error) {
	e, err := l.NewPiece(to)
	if err == nil {
		e.file, err = l.NewWriter(to)
		e.out = &e.file.counting
	}
	return e, err
}

// Write adds rows of the layout's type, and keeps nothing that they refer to.
func (e *Encoder) Write(rows batch.Batch) error {
	return guard(func() {
		for from := 0; from < rows.Len; from += len(e.at) {
			e.at = e.at[:0]
			for i := from; i < min(from+batch.Rows, rows.Len); i++ {
				e.at = append(e.at, rows.At(i))
			}
			e.shred(entries{e.at, e.zeros[:len(e.at)], e.zeros[:len(e.at)]}, 0)
			if e.rows += int64(len(e.at)); e.rows >= groupRows || e.size() >= groupBytes {
				e.flush()
			}
		}
	})
}

func (e *Encoder) size() (n int) {
	for _, k := range e.chunks {
		n += k.stored + len(k.dictionary.plain) + k.pageSize()
	}
	return n
}

func (e *Encoder) flush() {
	if e.rows == 0 {
		return
	}
	group := format.RowGroup{NumRows: e.rows, FileOffset: e.out.written}
	for _, k := range e.chunks {
		described := k.finish(e.out)
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: described})
		group.TotalByteSize += described.TotalUncompressedSize
	}
	e.rows, group.TotalCompressedSize = 0, e.out.written-group.FileOffset
	e.Groups = append(e.Groups, RowGroup{marshal(&group)})
}

// Close writes the rows that it still holds, and the footer of a whole file.
func (e *Encoder) Close() error {
	return guard(func() {
		if e.flush(); e.file != nil {
			e.file.describe(e.Groups, 0)
			must(e.file.Close())
		}
	})
}

func marshal(structure any) []byte {
	raw, err := thrift.Marshal(new(thrift.CompactProtocol), structure)
	must(err)
	return raw
}

// Writer joins pieces into a file.
type Writer struct {
	counting
	footer format.FileMetaData
}

// NewWriter starts a file.
func (l Layout) NewWriter(to io.Writer) (*Writer, error) {
	w := &Writer{counting: counting{to: to}}
	return w, guard(func() {
		root := l.shredding().root
		w.footer = format.FileMetaData{
			Version: 1, CreatedBy: "Sluice", Schema: root.appendElements(nil), RowGroups: []format.RowGroup{},
			ColumnOrders: slices.Repeat([]format.ColumnOrder{{Value: &format.TypeDefinedOrder{}}}, len(root.leaves())),
		}
		w.footer.Schema[0].RepetitionType.Reset()
		if !l.Nanoseconds {
			w.note(sparkSchemaKey, sparkSchema(root))
		}
		if slices.ContainsFunc(root.leaves(), func(c *column) bool { return c.kind == durationKind }) {
			w.note(arrowSchemaKey, arrowSchema(root))
		}
		w.write([]byte(magic))
	})
}

func (w *Writer) note(key, value string) {
	w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, format.KeyValue{Key: key, Value: value})
}

// Append adds a piece of the same layout, given its content and its row groups.
func (w *Writer) Append(content io.Reader, groups []RowGroup) error {
	return guard(func() {
		size, err := io.Copy(w.to, content)
		if must(err); w.describe(groups, w.written) != size {
			refuse("a piece of %d bytes does not match its row groups", size)
		}
		w.written += size
	})
}

// describe adds row groups that have moved by so many bytes to the footer, and returns their size.
func (w *Writer) describe(groups []RowGroup, moved int64) (size int64) {
	for _, g := range groups {
		var group format.RowGroup
		_, err := unmarshal(g.description, &group)
		must(err)
		group.FileOffset, group.Ordinal = group.FileOffset+moved, int16(len(w.footer.RowGroups))
		for i := range group.Columns {
			m := &group.Columns[i].MetaData
			if slices.Contains(m.Encoding, format.RLEDictionary) {
				m.DictionaryPageOffset += moved
			}
			m.DataPageOffset += moved
		}
		w.footer.RowGroups, w.footer.NumRows = append(w.footer.RowGroups, group), w.footer.NumRows+group.NumRows
		size += group.TotalCompressedSize
	}
	return size
}

// Close writes the footer.
func (w *Writer) Close() error {
	return guard(func() {
		footer := marshal(&w.footer)
		w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	})
}

func (c *column) appendElements(to []format.SchemaElement) []format.SchemaElement {
	e := format.SchemaElement{Name: c.name, RepetitionType: thrift.New(format.Required)}
	if c.optional {
		e.RepetitionType.V = format.Optional
	}
	if c.isLeaf() {
		e.Type.Set(c.physical)
	} else {
		e.NumChildren.Set(int32(len(c.children)))
	}
	e.LogicalType.Value = c.annotation()
	for converted, logical := range convertedTypes {
		if converted != deprecated.MapKeyValue && reflect.DeepEqual(logical, e.LogicalType.Value) {
			e.ConvertedType.Set(converted)
		}
	}
	to = append(to, e)
	wrapper, children := listWrapper, c.children
	if c.kind == mapKind {
		wrapper, children = children[0].name, children[0].children
	}
	if c.kind == mapKind || c.kind == listKind {
		to = append(to, format.SchemaElement{
			Name: wrapper, RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New(int32(len(children))),
		})
	}
	for _, child := range children {
		to = child.appendElements(to)
	}
	return to
}

func (c *column) annotation() format.LogicalTypeValue {
	switch {
	case c.kind == listKind:
		return &format.ListType{}
	case c.kind == mapKind:
		return &format.MapType{}
	case c.kind == textKind:
		return &format.StringType{}
	case c.kind == uintKind || c.kind == intKind && c.bits < 32:
		return &format.IntType{BitWidth: int8(c.bits), IsSigned: c.kind == intKind}
	case c.kind == timeKind && c.unit == day:
		return &format.DateType{}
	case c.kind == timeKind && c.unit == time.Microsecond:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case c.kind == timeKind:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: nanos}
	}
	return nil // Parquet has no durations, so only the schemas of Arrow and Spark tell of them.
}
