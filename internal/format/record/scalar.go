package record

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/format/textfile"
)

// scalars reads single values from text. It belongs to one task.
type scalars struct {
	numbers textfile.Numbers
	dates   dates
	// lossless refuses a value that its field would change.
	lossless bool
}

var (
	errMissing  = errors.New("the value is missing; to allow that, make the field a pointer or an engine.Optional")
	errEncoding = textfile.ErrFileEncoding

	truths = map[string]bool{
		"true": true, "t": true, "yes": true, "y": true, "1": true, "false": false, "f": false, "no": false, "n": false, "0": false,
	}
)

func newScalars(numbers textfile.Numbers, format textfile.Format) scalars {
	return scalars{numbers, dates{layout: format.DateLayout, input: format.Dates}, format.Lossless}
}

// setField is set for a field of a table, which may be optional. In a string, a word such as NA is text.
func (s *scalars) setField(v reflect.Value, optional bool, text string) error {
	switch {
	case !optional && text == "" && v.Kind() != reflect.String:
		return errMissing
	case !optional:
		return s.set(v, text)
	case text == "" || required(v.Type()).Kind() != reflect.String && textfile.IsMissing(text):
		v.SetZero()
		return nil
	}
	return s.set(present(v), text)
}

func (s *scalars) set(v reflect.Value, text string) error {
	switch {
	case v.CanInt():
		i, err := s.integer(text, v.Type().Bits())
		v.SetInt(i)
		return err
	case v.CanUint():
		i, err := s.numbers.Uint(text, v.Type().Bits())
		v.SetUint(i)
		return err
	case v.CanFloat():
		x, err := s.float(text, v.Type().Bits())
		v.SetFloat(x)
		return err
	case v.Kind() == reflect.String:
		if v.SetString(text); !utf8.ValidString(text) {
			return errEncoding
		}
		return nil
	case v.Kind() == reflect.Bool:
		truth, ok := truths[strings.ToLower(strings.TrimSpace(text))]
		if v.SetBool(truth); !ok || s.lossless && !isTruth(text) {
			return fmt.Errorf("%.40q is not true or false", text)
		}
		return nil
	}
	when, err := s.dates.parse(strings.TrimSpace(text))
	setTime(v, when)
	return err
}

func (s *scalars) integer(text string, bits int) (int64, error) {
	i, err := s.numbers.Int(text, bits)
	if s.lossless && err == nil && text[0] <= '0' {
		err = keptWhole(text)
	}
	return i, err
}

func (s *scalars) float(text string, bits int) (float64, error) {
	x, err := s.numbers.Float(text, bits)
	if s.lossless && err == nil && bits == 64 {
		err = keptFraction(text, x)
	}
	return x, err
}

func setTime(v reflect.Value, when time.Time) { *(*time.Time)(v.Addr().UnsafePointer()) = when }
