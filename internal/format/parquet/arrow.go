package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"time"

	flat "github.com/google/flatbuffers/go"
)

// arrowSchemaKey is where pandas, pyarrow and Polars say which integers are durations. It holds an Arrow message.
const arrowSchemaKey = "ARROW:schema"

// These are the places of fields in Arrow's tables, and its numbers for what a union holds.
const (
	messageVersion, messageHeaderType, messageHeader                  = 0, 1, 2
	schemaFields                                                      = 1
	fieldName, fieldNullable, fieldTypeType, fieldType, fieldChildren = 0, 1, 2, 3, 5

	arrowVersion5, arrowSchemaHeader                               = 4, 1
	arrowInt, arrowFloat, arrowBinary, arrowText, arrowBool        = 2, 3, 4, 5, 6
	arrowDate, arrowTime, arrowTimestamp                           = 8, 9, 10
	arrowList, arrowStruct, arrowMap, arrowDuration                = 12, 13, 17, 18
	arrowContinuation                                       uint32 = math.MaxUint32
)

var arrowUnits = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

type table struct{ *flat.Table }

func slot(field int) flat.VOffsetT { return flat.VOffsetT(4 + 2*field) }

// place is zero if a field is absent.
func (t table) place(field int) flat.UOffsetT { return flat.UOffsetT(t.Offset(slot(field))) }

func (t table) follow(at flat.UOffsetT) table {
	return table{&flat.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

func (t table) table(field int) table { return t.follow(t.Pos + t.place(field)) }

func (t table) tables(field int) (all []table) {
	for i, at := 0, t.place(field); at != 0 && i < t.VectorLen(at); i++ {
		all = append(all, t.follow(t.Vector(at)+flat.UOffsetT(4*i)))
	}
	return all
}

// applyArrowSchema leaves the integers bare if the schema is damaged, so that none is read as a duration.
func applyArrowSchema(root *column, text string) {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(raw) < 8 {
		return
	}
	if binary.LittleEndian.Uint32(raw) == arrowContinuation {
		raw = raw[4:]
	}
	_ = guard(func() {
		fields := table{&flat.Table{Bytes: raw[4:]}}.follow(0).table(messageHeader).tables(schemaFields)
		left := len(raw) // Tables that refer to one another must not be followed for ever.
		for i, field := range fields {
			root.refine(i, field.String(field.Pos+field.place(fieldName)), arrowMeanings(nil, field, 0, &left))
		}
	})
}

// arrowMeanings appends one for each leaf of a field.
func arrowMeanings(to []meaning, field table, depth int, left *int) []meaning {
	children := field.tables(fieldChildren)
	if *left -= len(children); *left < 0 || depth > maxDepth {
		must(errDamaged)
	}
	for _, child := range children {
		to = arrowMeanings(to, child, depth+1, left)
	}
	unit := func(usual int16) time.Duration {
		return arrowUnits[field.table(fieldType).GetInt16Slot(slot(0), usual)]
	}
	switch t := field.GetByteSlot(slot(fieldTypeType), 0); {
	case len(children) > 0:
		return to
	case t == arrowDuration || t == arrowTime:
		return append(to, meaning{durationKind, unit(1)})
	case t == arrowTimestamp:
		return append(to, meaning{timeKind, unit(0)})
	}
	return append(to, meaning{})
}

func arrowSchema(root *column) string {
	b := flat.NewBuilder(0)
	fields := arrowFields(b, root.children)
	b.StartObject(schemaFields + 1)
	b.PrependUOffsetTSlot(schemaFields, fields, 0)
	schema := b.EndObject()
	b.StartObject(messageHeader + 1)
	b.PrependInt16Slot(messageVersion, arrowVersion5, 0)
	b.PrependByteSlot(messageHeaderType, arrowSchemaHeader, 0)
	b.PrependUOffsetTSlot(messageHeader, schema, 0)
	message := b.EndObject()
	b.Prep(8, 4) // The message must fill whole words.
	b.Finish(message)
	framed := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, arrowContinuation), uint32(len(b.FinishedBytes())))
	return base64.StdEncoding.EncodeToString(append(framed, b.FinishedBytes()...))
}

func arrowFields(b *flat.Builder, columns []*column) flat.UOffsetT {
	fields := make([]flat.UOffsetT, len(columns))
	for i, c := range columns {
		name, children := b.CreateString(c.name), arrowFields(b, c.children)
		number, details := c.arrowType(b)
		b.StartObject(fieldChildren + 1)
		b.PrependUOffsetTSlot(fieldName, name, 0)
		b.PrependBoolSlot(fieldNullable, c.optional, false)
		b.PrependByteSlot(fieldTypeType, number, 0)
		b.PrependUOffsetTSlot(fieldType, details, 0)
		b.PrependUOffsetTSlot(fieldChildren, children, 0)
		fields[i] = b.EndObject()
	}
	b.StartVector(4, len(fields), 4)
	for _, field := range slices.Backward(fields) {
		b.PrependUOffsetT(field)
	}
	return b.EndVector(len(fields))
}

var arrowTypes = map[kind]byte{
	structKind: arrowStruct, listKind: arrowList, mapKind: arrowMap, boolKind: arrowBool, intKind: arrowInt, uintKind: arrowInt,
	floatKind: arrowFloat, textKind: arrowText, bytesKind: arrowBinary, timeKind: arrowTimestamp, durationKind: arrowDuration,
}

func (c *column) arrowType(b *flat.Builder) (number byte, details flat.UOffsetT) {
	const noDefault = -1
	number, zone := arrowTypes[c.kind], b.CreateSharedString("UTC")
	b.StartObject(2)
	switch {
	case c.unit == day:
		number = arrowDate
		b.PrependInt16Slot(0, 0, noDefault) // In days.
	case c.unit != 0:
		if b.PrependInt16Slot(0, int16(slices.Index(arrowUnits, c.unit)), noDefault); c.kind == timeKind {
			b.PrependUOffsetTSlot(1, zone, 0)
		}
	case number == arrowInt:
		b.PrependInt32Slot(0, int32(c.bits), noDefault)
		b.PrependBoolSlot(1, c.kind == intKind, false)
	case number == arrowFloat:
		b.PrependInt16Slot(0, int16(c.size/4), noDefault) // Single or double precision.
	}
	return number, b.EndObject()
}
