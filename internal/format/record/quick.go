package record

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// This file reads the commonest records in one pass. It gives up at anything unusual, which table.parse then judges.

// step is what to do with a column.
type step struct {
	kind  reflect.Kind // Int64, Float64 or String if it is stored directly.
	field *boundField  // Nil if the column is passed over.
}

// quickParser returns parse, with the quick way before it if the table allows.
func (t *table) quickParser() func(string, unsafe.Pointer) (bool, error) {
	steps := make([]step, t.maxWidth)
	for i := range t.bound {
		f := &t.bound[i]
		if steps[f.column].field != nil {
			return t.parse
		}
		steps[f.column].field = f
		switch {
		case f.kind == reflect.Int64 || f.kind == reflect.Int && strconv.IntSize == 64:
			steps[f.column].kind = reflect.Int64
		case f.kind == reflect.String || f.kind == reflect.Float64:
			steps[f.column].kind = f.kind
		}
	}
	separator := t.dialect.Separator
	if len(separator) != 1 || !strings.Contains(",;|\t", separator) || len(steps) > textfile.MaxFields {
		return t.parse
	}
	// A repeated header must not pass for a row.
	if t.typed() && t.header != nil && t.quick(steps, strings.Join(t.header, separator), reflect.New(t.typ).UnsafePointer()) {
		return t.parse
	}
	return func(record string, row unsafe.Pointer) (bool, error) {
		if t.quick(steps, record, row) {
			return true, nil
		}
		return t.parse(record, row)
	}
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// quick reports whether it has filled the row.
func (t *table) quick(steps []step, record string, row unsafe.Pointer) bool {
	separator, at, filled := t.dialect.Separator[0], 0, false
	for _, s := range steps {
		if at > len(record) {
			return false
		}
		if s.kind == reflect.Int64 || s.kind == reflect.Float64 {
			if end := t.quickNumber(s, record, at, row); end > at && (end == len(record) || record[end] == separator) {
				at, filled = end+1, true
				continue
			}
		}
		end, ascii := cellEnd(record, at, separator)
		if end < len(record) && record[end] == '"' {
			return false
		}
		cell := record[at:end]
		plain := cell != "" && ascii && cell[0] > ' ' && cell[len(cell)-1] > ' '
		if at = end + 1; !plain {
			cell = strings.TrimSpace(cell)
		}
		switch filled = filled || cell != ""; {
		case s.kind == reflect.String && plain:
			*(*string)(unsafe.Add(row, s.field.offset)) = cell
		case s.field == nil && t.lossless && cell != "", s.field != nil && t.store(s.field, row, cell) != nil:
			return false
		}
	}
	return filled && at == len(record)+1
}

// Text is read eight bytes at a time, which spares the branch that cannot be predicted at the end of each cell.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// wordAt returns the bytes from a place, with zeros for those past the end.
func wordAt(text string, at int) (word uint64) {
	if from := min(at, len(text)-8); from >= 0 {
		return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text), len(text))[from:]) >> (8 * uint(at-from))
	}
	for i := len(text) - 1; i >= at; i-- {
		word = word<<8 | uint64(text[i])
	}
	return word
}

// cellEnd finds the next separator or quote, or else the end. It says whether the text before that is ASCII.
func cellEnd(record string, at int, separator byte) (end int, ascii bool) {
	var all uint64
	for ; at < len(record); at += 8 {
		word := wordAt(record, at)
		a, b := word^eachByte*uint64(separator), word^eachByte*'"'
		if found := ((a-eachByte)&^a | (b-eachByte)&^b) & highBits; found != 0 {
			return at + bits.TrailingZeros64(found)/8, (all|word&(found^(found-1)))&highBits == 0
		}
		all |= word
	}
	return len(record), all&highBits == 0
}

// digitsAt returns the value and the count of up to eight digits.
func digitsAt(record string, at int) (value uint64, count int) {
	word := wordAt(record, at) ^ '0'*eachByte
	count = bits.TrailingZeros64(((word+0x76*eachByte)|word)&highBits) / 8
	word <<= uint(64 - 8*count)
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return (word*10000 + word>>32) & 0xffffffff, count
}

// quickNumber stores the number at a place in a record and returns its end, or else returns that place. With at most 15
// digits, both terms of a fraction's quotient are exact, so it is rounded rightly.
func (t *table) quickNumber(s step, record string, start int, row unsafe.Pointer) int {
	n, digits := digitsAt(record, start)
	if digits == 0 || digits > 1 && record[start] == '0' {
		return start
	} else if digits == 8 {
		rest, more := digitsAt(record, start+8)
		n, digits = n*powersOfTen[more]+rest, digits+more
	}
	end, decimals := start+digits, 0
	if s.kind == reflect.Float64 && end < len(record) && record[end] == '.' && !t.numbers.Comma {
		var fraction uint64
		fraction, decimals = digitsAt(record, end+1)
		n, end = n*powersOfTen[decimals]+fraction, end+1+decimals
	}
	switch place := unsafe.Add(row, s.field.offset); {
	case digits+decimals > 15:
		return start
	case s.kind == reflect.Float64:
		*(*float64)(place) = float64(int64(n)) / float64(int64(powersOfTen[decimals]))
	default:
		*(*uint64)(place) = n
	}
	return end
}
