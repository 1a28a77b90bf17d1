package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/format/record"
)

var (
	durationType = reflect.TypeFor[time.Duration]()

	errNotText = errors.New("the bytes are not UTF-8 text; make the field a []byte")
)

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}

func (b *builder) scalars(c *column, t reflect.Type, path string) filler {
	l := b.leaf(c, path)
	fill := b.convert(l, t)
	if fill == nil {
		return mismatch(c, t, path)
	}
	return func(to slots) {
		agree(l.batch.values, to.n)
		fill(to)
	}
}

// convert returns nil if no value of the leaf is of the type's kind.
func (b *builder) convert(l *leaf, t reflect.Type) filler {
	raw := l.kind == textKind || l.kind == bytesKind
	switch kind := t.Kind(); {
	case t == durationType && l.kind == durationKind:
		return each(l.duration)
	case t == durationType && l.kind == intervalKind:
		return each(l.interval)
	case t == durationType:
		return nil
	case kind >= reflect.Int && kind <= reflect.Uintptr:
		return l.integers(t)
	case kind == reflect.Float32 || kind == reflect.Float64:
		return l.floats(t)
	case kind == reflect.Bool && l.kind == boolKind:
		return func(to slots) { storeWords[uint8](to, l.words) }
	case kind == reflect.String && raw:
		return l.strings
	case kind == reflect.String && l.kind == uuidKind:
		return each(l.uuid)
	case kind == reflect.String && l.kind == decimalKind:
		return each(l.decimalText)
	case isBytes(t) && (raw || l.kind == uuidKind):
		return l.byteCopies(t)
	case record.IsTime(t) && l.kind == timeKind:
		return each(l.time)
	case record.IsTime(t) && raw:
		parse := record.TimeParser(b.format)
		return each(func(i int) (time.Time, error) { return parse(l.texts[i]) })
	}
	return nil
}

// each fills slots with what a function makes of each value.
func each[T any](get func(i int) (T, error)) filler {
	return func(to slots) {
		for i := range to.n {
			x, err := get(i)
			if *(*T)(to.at(i)) = x; err != nil {
				to.fault(i, err)
			}
		}
	}
}

func storeWords[T uint8 | uint16 | uint32 | uint64](to slots, words []int64) {
	for i, w := range words[:to.n] {
		*(*T)(to.at(i)) = T(w)
	}
}

func (l *leaf) strings(to slots) {
	for i, s := range l.texts[:to.n] {
		*(*string)(to.at(i)) = s
	}
	for i := 0; i < to.n && !l.validText; i++ {
		if !utf8.ValidString(l.texts[i]) {
			to.fault(i, errNotText)
		}
	}
}

func (l *leaf) byteCopies(t reflect.Type) filler {
	if t.Kind() == reflect.Slice {
		return each(func(i int) ([]byte, error) { return []byte(l.texts[i]), nil })
	}
	return func(to slots) {
		for i, s := range l.texts[:to.n] {
			if copy(unsafe.Slice((*byte)(to.at(i)), t.Len()), s); len(s) != t.Len() {
				to.fault(i, fmt.Errorf("%d bytes cannot be read as %v", len(s), t))
			}
		}
	}
}

func (l *leaf) uuid(i int) (string, error) {
	h := hex.EncodeToString([]byte(l.texts[i]))
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:], nil
}

const (
	secondsPerDay = 24 * 60 * 60
	// julianDay1970 is the day that INT96 gives to 1 January 1970.
	julianDay1970 = 2440588
	// maxSeconds is within what a time.Time can hold.
	maxSeconds = 1 << 55
)

func (l *leaf) time(i int) (time.Time, error) {
	var seconds, nanoseconds int64
	if l.holdsBytes() {
		raw := []byte(l.texts[i])
		seconds = (int64(int32(binary.LittleEndian.Uint32(raw[8:]))) - julianDay1970) * secondsPerDay
		nanoseconds = int64(binary.LittleEndian.Uint64(raw))
		return l.calendar.correct(time.Unix(seconds, nanoseconds).UTC())
	}
	w := l.words[i]
	if largest := int64(math.MaxInt64) >> (64 - 8*l.size); l.calendar == duckDB && (w == largest || w == -largest) {
		return time.Time{}, errors.New("the time is infinite")
	}
	switch l.unit {
	case time.Nanosecond:
		nanoseconds = w
	case time.Microsecond:
		seconds, nanoseconds = w/1e6, w%1e6*1e3
	case time.Millisecond:
		seconds, nanoseconds = w/1e3, w%1e3*1e6
	default:
		each := int64(l.unit / time.Second)
		if seconds = w * each; w > maxSeconds/each || w < -maxSeconds/each {
			return time.Time{}, fmt.Errorf("%d times %v from 1970 does not fit in a time.Time", w, l.unit)
		}
	}
	return l.calendar.correct(time.Unix(seconds, nanoseconds).UTC())
}

func (l *leaf) duration(i int) (time.Duration, error) { return scaled(l.words[i], l.unit) }

func scaled(n int64, unit time.Duration) (time.Duration, error) {
	d := time.Duration(n) * unit
	if int64(d/unit) != n {
		return 0, fmt.Errorf("%d times %v does not fit in a time.Duration", n, unit)
	}
	return d, nil
}

func (l *leaf) interval(i int) (time.Duration, error) {
	part := func(n int) int64 { return int64(int32(binary.LittleEndian.Uint32([]byte(l.texts[i][4*n:])))) }
	if months := part(0); months != 0 {
		return 0, fmt.Errorf("an interval of %d months is no fixed duration", months)
	}
	return scaled(part(1)*day.Milliseconds()+int64(uint32(part(2))), time.Millisecond)
}
