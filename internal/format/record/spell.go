package record

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unsafe"
)

// speller appends the text of the value at an address.
type speller func(to []byte, at unsafe.Pointer) ([]byte, error)

// ErrNotDate is why a time cannot be written in a column of dates.
var ErrNotDate = errors.New(`it is not a date at midnight; take "date" from its tag`)

// plainSpeller returns that of a number, a boolean or a time, which CSV and JSON spell alike, or else nil.
func plainSpeller(t reflect.Type, date bool) speller {
	switch zero := reflect.Zero(t); {
	case zero.CanInt() && t.Size() == 8:
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			return strconv.AppendInt(to, *(*int64)(at), 10), nil
		}
	case zero.CanInt():
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			return strconv.AppendInt(to, reflect.NewAt(t, at).Elem().Int(), 10), nil
		}
	case zero.CanUint():
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			return strconv.AppendUint(to, reflect.NewAt(t, at).Elem().Uint(), 10), nil
		}
	case t.Kind() == reflect.Float64:
		return func(to []byte, at unsafe.Pointer) ([]byte, error) { return appendFloat(to, *(*float64)(at), 64), nil }
	case t.Kind() == reflect.Float32:
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			return appendFloat(to, float64(*(*float32)(at)), 32), nil
		}
	case t.Kind() == reflect.Bool:
		return func(to []byte, at unsafe.Pointer) ([]byte, error) { return strconv.AppendBool(to, *(*bool)(at)), nil }
	case isTime(t):
		return func(to []byte, at unsafe.Pointer) ([]byte, error) { return appendTime(to, *(*time.Time)(at), date) }
	}
	return nil
}

// appendFloat writes the fewest digits that give x back, and never an integer, so that a reader infers the right type.
func appendFloat(to []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(to, "Inf"...)
	case x != 0 && size < 1e-5 || size >= 1e15 || math.IsNaN(x):
		return strconv.AppendFloat(to, x, 'e', -1, bits)
	}
	start := len(to)
	if to = strconv.AppendFloat(to, x, 'f', -1, bits); bytes.IndexByte(to[start:], '.') < 0 {
		to = append(to, ".0"...)
	}
	return to
}

func appendTime(to []byte, t time.Time, date bool) ([]byte, error) {
	layout := time.RFC3339Nano
	if _, offset := t.Zone(); date {
		layout = time.DateOnly
	} else if offset%60 != 0 {
		t = t.UTC() // The layout would drop the seconds of the offset.
	}
	if hour, minute, second := t.Clock(); date && hour+minute+second+t.Nanosecond() != 0 {
		return to, fmt.Errorf("%v cannot be written: %w", t, ErrNotDate)
	} else if year := t.Year(); year < 0 || year > 9999 {
		return to, fmt.Errorf("%v cannot be written as text, since its year is not from 0 to 9999", t)
	}
	return t.AppendFormat(to, layout), nil
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func inColumn(name string, err error) error { return fmt.Errorf("column %.60q: %w", name, err) }
