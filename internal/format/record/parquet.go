package record

import (
	"reflect"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/format/textfile"
)

// What follows lets package parquet, which fills a column at a time, see structs as the other readers do.

// Field is a field of a struct, or of one that it embeds.
type Field struct {
	Name   string // Of its column.
	Offset uintptr
	Type   reflect.Type
}

// ParquetFields lists the fields of a struct, which must have some, for reading columns of the given names.
func ParquetFields(t reflect.Type, columns []string) ([]Field, error) {
	found, err := rowFields(t, "parquet")
	fields := make([]Field, len(found))
	for i, f := range found {
		fields[i] = Field{f.among(columns, found), f.offset, f.typ}
	}
	return fields, err
}

// ErrMissing is the fault of a null in a field that cannot hold one.
var ErrMissing = errMissing

// Required returns what a pointer or an Optional holds, or else t and false.
func Required(t reflect.Type) (reflect.Type, bool) { return required(t), isOptional(t) }

// IsRecord tells a struct whose fields are columns.
func IsRecord(t reflect.Type) bool { return isRecord(t) }

// IsTime tells time.Time and the types that are declared as it.
func IsTime(t reflect.Type) bool { return isTime(t) }

// TimeParser returns a function, for one task, that reads text as a time.
func TimeParser(format textfile.Format) func(string) (time.Time, error) {
	d := dates{layout: format.DateLayout}
	return func(text string) (time.Time, error) { return d.parse(strings.TrimSpace(text)) }
}
