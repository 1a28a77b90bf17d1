// Package parquet reads and writes Parquet files of structs. It is the only user of the Parquet library, whose field
// tags name the columns.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strings"

	library "github.com/parquet-go/parquet-go"
)

const (
	batchRows = 256
	// A row group is held in memory while it is written.
	groupRows = 1 << 16
)

// Write writes a file that Spark reads: Snappy, plain values, and Spark's own description of the columns.
func Write[T any](to io.Writer, rows iter.Seq2[T, error]) error {
	schema, err := sparkSchema(reflect.TypeFor[T]())
	if err != nil {
		return err
	}
	w := library.NewGenericWriter[T](to,
		library.Compression(&library.Snappy), library.DefaultEncoding(&library.Plain), library.DataPageVersion(1),
		library.MaxRowsPerRowGroup(groupRows), library.KeyValueMetadata(sparkSchemaKey, schema))
	batch := make([]T, 0, batchRows)
	for row, err := range rows {
		if err != nil {
			return err
		}
		if batch = append(batch, row); len(batch) == batchRows {
			if _, err := w.Write(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	if _, err := w.Write(batch); err != nil {
		return err
	}
	return w.Close()
}

// Read passes each row of a file to use, until that fails. The file must have every column of T, and may have more.
func Read[T any](from io.ReaderAt, size int64, use func(T) error) error {
	var r *library.GenericReader[T]
	var promised, found int64
	err := guard(func() error {
		file, err := library.OpenFile(from, size, library.SkipPageIndex(true), library.SkipBloomFilters(true))
		if err != nil {
			return err
		}
		if err := checkColumns(file.Schema(), library.SchemaOf(new(T))); err != nil {
			return err
		}
		if err := checkDictionaries(file); err != nil {
			return err
		}
		r, promised = library.NewGenericReader[T](file), file.NumRows()
		return nil
	})
	for err == nil {
		batch, n := make([]T, batchRows), 0 // The library would reuse the slices in an earlier batch.
		err = guard(func() (err error) {
			if n, err = r.Read(batch); n == 0 && err == nil {
				return io.ErrNoProgress
			}
			return err
		})
		if err != nil && !errors.Is(err, io.EOF) {
			break
		}
		for _, row := range batch[:n] {
			if err := use(row); err != nil {
				return err
			}
		}
		found += int64(n)
	}
	switch {
	case r == nil || !errors.Is(err, io.EOF):
		return err
	case found != promised:
		return fmt.Errorf("it has %d rows, and its footer says %d", found, promised)
	}
	return r.Close()
}

// guard turns the library's panics at malformed files into errors.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("malformed Parquet: %v", cause)
		}
	}()
	return f()
}

// checkColumns refuses what the library would fill with zeros or convert.
func checkColumns(file, wanted *library.Schema) error {
	for _, path := range wanted.Columns() {
		want, _ := wanted.Lookup(path...)
		got, ok := file.Lookup(path...)
		if !ok {
			return fmt.Errorf("it has no column %s", strings.Join(path, "."))
		}
		if got, want := got.Node.Type().Kind(), want.Node.Type().Kind(); got != want {
			return fmt.Errorf("its column %s holds %v, not %v", strings.Join(path, "."), got, want)
		}
	}
	return nil
}
