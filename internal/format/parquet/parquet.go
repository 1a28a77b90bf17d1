// Package parquet reads and writes Parquet files of structs, a column at a time.
//
// Footers and page headers are parquet-go's, and so is the unpacking of bits. Pages are decoded here, a batch at a time
// and straight into the rows: docs/architecture.md gives the reason.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"runtime"

	"github.com/sluice/sluice/internal/value/batch"
)

const (
	// maxDepth limits the nesting of columns, so that a level fits in a byte.
	maxDepth = 100
	// maxRowBytes limits what one row holds in one column, counting wordBytes for each item besides its text.
	maxRowBytes = 2000 << 20
	wordBytes   = 8
)

var errHugeRow = fmt.Errorf("a row holds more than %d MB in one column", maxRowBytes>>20)

// Read passes each row of a file to use, until that fails. The file must have every column of T, and may have more.
func Read[T any](from io.ReaderAt, size int64, use func(T) error) error {
	file, err := Open(from, size)
	if err != nil {
		return err
	}
	fields, err := file.Fields(reflect.TypeFor[T]())
	if err != nil {
		return err
	}
	target := Target{Row: batch.TypeOf(reflect.TypeFor[T]()), Fields: fields}
	if err := file.Select(target); err != nil {
		return err
	}
	for group := range file.Groups() {
		r, err := file.NewReader(from, group, target)
		for more := true; more && err == nil; {
			var rows batch.Batch
			rows, more, err = r.Next(func(fault error) error { return fault })
			for i := 0; i < rows.Len && err == nil; i++ {
				err = use(batch.View[T](rows)[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Write writes a file of rows, with times in microseconds.
func Write[T any](to io.Writer, rows iter.Seq2[T, error]) error {
	e, err := Layout{Row: reflect.TypeFor[T]()}.NewFile(to)
	if err != nil {
		return err
	}
	pending := make([]T, 0, batch.Rows)
	for row, err := range rows {
		if err == nil && len(pending) == cap(pending) {
			err, pending = e.Write(batch.Of(pending)), pending[:0]
		}
		if err != nil {
			return err
		}
		pending = append(pending, row)
	}
	if err := e.Write(batch.Of(pending)); err != nil {
		return err
	}
	return e.Close()
}

// bailout ends the work on a file from any depth, and guard catches it.
type bailout struct{ error }

func must(err error) {
	if err != nil {
		panic(bailout{err})
	}
}

func refuse(format string, args ...any) { must(fmt.Errorf(format, args...)) }

var errDamaged = errors.New("malformed Parquet")

func damaged(format string, args ...any) { refuse("%w: %w", errDamaged, fmt.Errorf(format, args...)) }

// guard runs f. An index out of range there comes from a number in the file that no check has caught.
func guard(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case bailout:
			err = cause.error
		case runtime.Error:
			err = fmt.Errorf("%w: %w", errDamaged, cause)
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}
