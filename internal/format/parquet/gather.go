package parquet

import (
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/sluice/sluice/internal/format/record"
)

// gatherer appends the values at an offset from those addresses that are not nil.
type gatherer func(into *values, at []unsafe.Pointer, offset uintptr)

func (s *shredding) leaf(c *column, t reflect.Type, p place) shredder {
	is := func(k kind, physical format.Type, gather gatherer) shredder {
		c.kind, c.physical, c.size = k, physical, physicalTypes[physical].size
		encoder := &chunkEncoder{column: c, path: p.path, gather: gather, layout: s.layout}
		s.chunks = append(s.chunks, encoder)
		return encoder.write
	}
	switch kind := t.Kind(); {
	case t == durationType:
		c.unit = s.unit
		return is(durationKind, format.Int64, converted(p, s.unit, durationCount))
	case record.IsTime(t) && p.date:
		c.unit = day
		return is(timeKind, format.Int32, converted(p, day, dayCount))
	case record.IsTime(t):
		c.unit = s.unit
		return is(timeKind, format.Int64, converted(p, s.unit, timeCount))
	case kind == reflect.Bool:
		return is(boolKind, format.Boolean, integers[uint8])
	case kind >= reflect.Int && kind <= reflect.Uint64:
		k, physical := intKind, format.Int32
		if kind >= reflect.Uint {
			k = uintKind
		}
		if c.bits = t.Bits(); c.bits == 64 {
			physical = format.Int64
		}
		return is(k, physical, integerGatherers[kind])
	case kind == reflect.Float32:
		return is(floatKind, format.Float, converted(p, 0, func(x float32, _ time.Duration) (int64, error) {
			return int64(math.Float64bits(float64(x))), nil
		}))
	case kind == reflect.Float64:
		return is(floatKind, format.Double, integers[int64])
	case kind == reflect.String:
		return is(textKind, format.ByteArray, texts)
	case record.IsText(t):
		return is(textKind, format.ByteArray, marshalled(p, t))
	case isBytes(t):
		return is(bytesKind, format.ByteArray, byteStrings(items(t)))
	}
	refuse("the column %.60q is a %v, which Parquet cannot hold; leave it out with the tag `parquet:\"-\"`", p, t)
	return nil
}

var integerGatherers = map[reflect.Kind]gatherer{
	reflect.Int: integers[int], reflect.Int8: integers[int8], reflect.Int16: integers[int16], reflect.Int32: integers[int32],
	reflect.Int64: integers[int64], reflect.Uint: integers[uint], reflect.Uint8: integers[uint8], reflect.Uint16: integers[uint16],
	reflect.Uint32: integers[uint32], reflect.Uint64: integers[uint64],
}

func integers[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64](into *values, at []unsafe.Pointer, offset uintptr) {
	words := into.words
	for _, p := range at {
		if p != nil {
			words = append(words, int64(*(*T)(unsafe.Add(p, offset))))
		}
	}
	into.words = words
}

func texts(into *values, at []unsafe.Pointer, offset uintptr) {
	for _, p := range at {
		if p != nil {
			into.texts = append(into.texts, *(*string)(unsafe.Add(p, offset)))
		}
	}
}

func byteStrings(items func(unsafe.Pointer) (unsafe.Pointer, int)) gatherer {
	return func(into *values, at []unsafe.Pointer, offset uintptr) {
		for _, p := range at {
			if p != nil {
				first, n := items(unsafe.Add(p, offset))
				into.texts = append(into.texts, unsafe.String((*byte)(first), n))
			}
		}
	}
}

func marshalled(where place, t reflect.Type) gatherer {
	return func(into *values, at []unsafe.Pointer, offset uintptr) {
		for _, p := range at {
			if p == nil {
				continue
			}
			text, err := record.Text(t, unsafe.Add(p, offset))
			if into.texts = append(into.texts, string(text)); err != nil {
				refuse("column %.60q: %w", where, err)
			}
		}
	}
}

func converted[T any](where place, unit time.Duration, convert func(T, time.Duration) (int64, error)) gatherer {
	return func(into *values, at []unsafe.Pointer, offset uintptr) {
		for _, p := range at {
			if p == nil {
				continue
			}
			value := *(*T)(unsafe.Add(p, offset))
			w, err := convert(value, unit)
			if into.words = append(into.words, w); err != nil {
				refuse("column %.60q: %v cannot be written: %w", where, value, err)
			}
		}
	}
}

func durationCount(d, unit time.Duration) (int64, error) {
	if d%unit != 0 {
		return 0, ErrNanoseconds
	}
	return int64(d / unit), nil
}

func timeCount(t time.Time, unit time.Duration) (int64, error) {
	switch {
	case unit == time.Nanosecond && time.Unix(0, t.UnixNano()).Equal(t):
		return t.UnixNano(), nil
	case unit == time.Microsecond && t.Nanosecond()%1e3 != 0:
		return 0, ErrNanoseconds
	case unit == time.Microsecond && time.UnixMicro(t.UnixMicro()).Equal(t):
		return t.UnixMicro(), nil
	}
	return 0, fmt.Errorf("it is too far from 1970 to count in units of %v", unit)
}

// dayCount takes the date in the time's own zone.
func dayCount(t time.Time, _ time.Duration) (int64, error) {
	_, offset := t.Zone()
	seconds := t.Unix() + int64(offset)
	days := seconds / secondsPerDay
	if int64(int32(days))*secondsPerDay != seconds || t.Nanosecond() != 0 {
		return 0, record.ErrNotDate
	}
	return days, nil
}
