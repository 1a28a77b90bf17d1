package graph

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// Table has a row for each vertex of a block.
type Table struct {
	// Values is a slice with Width elements for each row. Vectors are stored flat like this; anything else has a width
	// of one.
	Values any
	Width  int
	// Marks, unless it is nil, says which rows hold a message or belong to an active vertex.
	Marks []bool
}

func tableOf(rows batch.Batch) Table { return Table{Values: rows.Value().Interface(), Width: 1} }

func (t Table) batch() batch.Batch { return batch.Of(t.Values) }

func (t Table) slice(start, end int) Table {
	t.Values = t.batch().Slice(start*t.Width, end*t.Width).Value().Interface()
	if t.Marks != nil {
		t.Marks = t.Marks[start:end:end]
	}
	return t
}

func (t Table) gather(rows []int32) Table {
	from := t.batch()
	to := from.Type.Make(len(rows) * t.Width)
	if t.Width == 1 {
		from.Type.Copy(len(rows), to.Column(), batch.Pick(from.Column(), rows))
	} else { // Vectors hold numbers, so their bytes will do.
		src, dst, size := from.Bytes(), to.Bytes(), t.Width*int(from.Type.Size)
		for run := range batch.Runs(rows) {
			dst = dst[copy(dst[:len(run)*size], src[int(run[0])*size:]):]
		}
	}
	picked := Table{Values: to.Value().Interface(), Width: t.Width}
	if t.Marks != nil {
		picked.Marks = make([]bool, len(rows))
		for i, row := range rows {
			picked.Marks[i] = t.Marks[row]
		}
	}
	return picked
}

// concat puts the tables of some parcels end to end. There must be at least one.
func concat(parcels []parcel) Table {
	first, total := parcels[0].Table, 0
	for _, p := range parcels {
		total += cmp.Or(len(p.Rows)*p.Width, p.batch().Len)
	}
	all, start := first.batch().Type.Make(total), 0
	joined := Table{Values: all.Value().Interface(), Width: first.Width}
	for _, p := range parcels {
		p = p.Compact()
		part := p.batch()
		all.Slice(start, start+part.Len).CopyFrom(part)
		start += part.Len
		joined.Marks = append(joined.Marks, p.Marks...)
	}
	return joined
}

// marked returns the numbers of the marked rows. It is never nil, which a column would take for every row.
func (t Table) marked() []int32 {
	rows := []int32{}
	for row, mark := range t.Marks {
		if mark {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// repeat returns n deep copies of a batch's one row.
func repeat(value batch.Batch, n int) batch.Batch {
	copies := value.Type.Make(n)
	value.Type.Copy(n, copies.Column(), algo.Column{Base: value.Base})
	for i := 0; i < n && value.Type.Mutable; i++ {
		unshare(copies, i)
	}
	return copies
}

// unshare gives row i its own copy of all that it points to.
func unshare(rows batch.Batch, i int) {
	row := rows.Slice(i, i+1)
	row.CopyFrom(value.Clone(row))
}

var intType = batch.TypeOf(reflect.TypeFor[int]())

func columnOf(ids []int) algo.Column {
	return algo.Column{Base: unsafe.Pointer(unsafe.SliceData(ids)), Stride: intType.Size}
}

// intsOf copies out a field of type int.
func intsOf(rows batch.Batch, field int) []int {
	ids := make([]int, rows.Len)
	intType.Copy(rows.Len, columnOf(ids), fieldOf(rows, field))
	return ids
}

func fieldOf(rows batch.Batch, i int) algo.Column { return rows.Field(rows.Type.Field(i)) }

// setField assigns to field i of each row.
func setField(rows batch.Batch, i int, from algo.Column) {
	rows.Type.Field(i).Copy(rows.Len, fieldOf(rows, i), from)
}

// project copies out field i of each row.
func project(rows batch.Batch, i int) batch.Batch {
	values := rows.Type.Field(i).Make(rows.Len)
	values.Type.Copy(rows.Len, values.Column(), fieldOf(rows, i))
	return values
}
