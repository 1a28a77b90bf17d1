package parquet

import (
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// The columns of a batch share batchBytes, but each may take minBudget.
const (
	batchBytes = 2 << 20
	minBudget  = 64 << 10
)

// Target says what rows to make of a file.
type Target struct {
	Row *batch.Type
	// Fields are those of a row to fill. The others are zero.
	Fields []record.Field
	// Format says how to read text as a time.
	Format textfile.Format
}

// Fields lists those of a struct, under the names by which to look for their columns.
func (f *File) Fields(row reflect.Type) ([]record.Field, error) {
	return record.ParquetFields(row, f.root.names())
}

// Has reports whether the file has a column for a field's name, or several.
func (f *File) Has(name string) bool {
	i, _ := textfile.FindColumn(f.root.names(), name) // Select refuses several.
	return i >= 0
}

// Select checks that the file has a column for each field, and forgets the other columns.
func (f *File) Select(target Target) error {
	return guard(func() {
		b := builder{format: target.Format}
		b.fields(f.root, target.Fields, "")
		wanted := map[*column]bool{}
		for _, field := range target.Fields {
			wanted[f.root.find(field.Name, "")] = true
		}
		f.root.children = slices.DeleteFunc(f.root.children, func(c *column) bool { return !wanted[c] })
	})
}

// Reader makes rows from a row group.
type Reader struct {
	leaves    []*leaf
	fill      filler
	out       *batch.Buffer
	next, end int64 // Rows of the file.
	faults    []error
}

// NewReader starts on a row group.
func (f *File) NewReader(from io.ReaderAt, group int, target Target) (*Reader, error) {
	r := &Reader{out: target.Row.Buffer(), next: f.starts[group], end: f.starts[group+1]}
	return r, guard(func() {
		b := builder{format: target.Format}
		r.fill, r.leaves = b.fields(f.root, target.Fields, ""), b.leaves
		for _, l := range r.leaves {
			l.pages = pages{from: from, chunk: l.chunks[group]}
		}
	})
}

// Next returns some rows, which last until the next call, and whether more follow. It leaves out each row that has
// a value which its field cannot hold, unless skip returns an error for it.
func (r *Reader) Next(skip func(fault error) error) (rows batch.Batch, more bool, err error) {
	first := r.next
	if err := guard(func() { rows = r.read() }); err != nil {
		return batch.Batch{}, false, err
	}
	if r.faults != nil {
		var good []int32
		for i, fault := range r.faults {
			if fault == nil {
				good = append(good, int32(i))
			} else if err := skip(fmt.Errorf("row %d: %w", first+int64(i)+1, fault)); err != nil {
				return batch.Batch{}, false, err
			}
		}
		rows, r.faults = rows.Gather(good), nil
	}
	return rows, r.next < r.end, nil
}

func (r *Reader) read() batch.Batch {
	n := int(min(r.end-r.next, batch.Rows, 1+batchBytes/int64(r.out.Type.Size+1)))
	for _, l := range r.leaves {
		n = l.ready(n, max(batchBytes/len(r.leaves), minBudget))
	}
	for _, l := range r.leaves {
		l.take(n)
	}
	rows := r.out.Resize(n)
	rows.Value().Clear()
	r.fill(slots{base: rows.Base, stride: rows.Type.Size, n: n, fault: func(i int, err error) {
		if r.faults == nil {
			r.faults = make([]error, n)
		}
		if r.faults[i] == nil {
			r.faults[i] = err
		}
	}})
	r.next += int64(n)
	for _, l := range r.leaves {
		if l.drop(); r.next == r.end && (l.entries > 0 || l.pages.entries > 0) {
			damaged("the column %.60q has more rows than its footer says", l.path)
		}
	}
	return rows
}
