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
	// Row is a struct, whose fields are named as for reading. A nil pointer, slice or map is a null, as is an absent
	// Optional. A time.Time is an instant in UTC, or a date if its tag has the option "date".
	Row reflect.Type
	// Nanoseconds stores times and durations in those, in place of microseconds. Spark cannot read such times, and
	// they span only the years 1678 to 2262.
	Nanoseconds bool
}

// ErrNanoseconds is why a time or a duration cannot be written without [Layout.Nanoseconds].
var ErrNanoseconds = errors.New("it is finer than a microsecond")

// RowGroup is some encoded rows. It is plain data, so it can travel.
type RowGroup struct {
	// Data may be put aside until the group is appended.
	Data []byte
	// description is in Thrift, with offsets from the start of Data.
	description []byte
}

// Encoder makes row groups. Any number may work at once for one file. After an error it cannot be used.
type Encoder struct {
	shredding
	emit  func(RowGroup) error
	at    []unsafe.Pointer
	zeros []uint8
	rows  int64
}

// NewEncoder returns an encoder that passes each row group to emit, which may keep it.
func (l Layout) NewEncoder(emit func(RowGroup) error) (*Encoder, error) {
	e := &Encoder{emit: emit, zeros: make([]uint8, batch.Rows)}
	return e, guard(func() { e.shredding = l.shredding() })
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
				must(e.Flush())
			}
		}
	})
}

func (e *Encoder) size() (n int) {
	for _, k := range e.chunks {
		n += len(k.pages) + len(k.dictionary.plain) + k.pageSize()
	}
	return n
}

// Flush emits the rows that it still holds.
func (e *Encoder) Flush() error {
	if e.rows == 0 {
		return nil
	}
	return guard(func() {
		group := format.RowGroup{NumRows: e.rows}
		data := make([]byte, 0, e.size())
		for _, k := range e.chunks {
			var described format.ColumnMetaData
			data, described = k.finish(data)
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: described})
			group.TotalByteSize += described.TotalUncompressedSize
		}
		e.rows, group.TotalCompressedSize = 0, int64(len(data))
		must(e.emit(RowGroup{data, marshal(&group)}))
	})
}

func marshal(structure any) []byte {
	raw, err := thrift.Marshal(new(thrift.CompactProtocol), structure)
	must(err)
	return raw
}

// Writer joins row groups into a file.
type Writer struct {
	to      io.Writer
	written int64
	footer  format.FileMetaData
}

// NewWriter starts a file.
func (l Layout) NewWriter(to io.Writer) (*Writer, error) {
	w := &Writer{to: to}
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

func (w *Writer) write(data []byte) {
	n, err := w.to.Write(data)
	w.written += int64(n)
	must(err)
}

// Append adds a row group of the same layout.
func (w *Writer) Append(g RowGroup) error {
	return guard(func() {
		var group format.RowGroup
		_, err := unmarshal(g.description, &group)
		if must(err); group.TotalCompressedSize != int64(len(g.Data)) {
			refuse("a row group of %d bytes has come with %d", group.TotalCompressedSize, len(g.Data))
		}
		group.FileOffset, group.Ordinal = w.written, int16(len(w.footer.RowGroups))
		for i := range group.Columns {
			m := &group.Columns[i].MetaData
			if slices.Contains(m.Encoding, format.RLEDictionary) {
				m.DictionaryPageOffset += w.written
			}
			m.DataPageOffset += w.written
		}
		w.write(g.Data)
		w.footer.RowGroups, w.footer.NumRows = append(w.footer.RowGroups, group), w.footer.NumRows+group.NumRows
	})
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
