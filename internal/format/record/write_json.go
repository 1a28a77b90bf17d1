package record

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// JSONLines writes each row as an object. Package json cannot: it knows no Optional, no unexported field and no NaN.
func JSONLines(row reflect.Type) (Lines, error) {
	columns, err := Columns(row, "json", false)
	if err != nil {
		return Lines{}, err
	}
	object, err := newJSONSpellers("json").object(columns)
	return Lines{Append: func(to []byte, row unsafe.Pointer) ([]byte, error) {
		to, err := object(to, row)
		return append(to, '\n'), err
	}}, err
}

// jsonSpellers makes the spellers of one task.
type jsonSpellers struct {
	format string // Whose tags count.
	known  map[jsonKind]*speller
	depth  int // Of the value being written.
}

type jsonKind struct {
	reflect.Type
	date bool
}

func newJSONSpellers(format string) *jsonSpellers {
	return &jsonSpellers{format: format, known: map[jsonKind]*speller{}}
}

var errTooDeep = fmt.Errorf("the value holds itself, or is nested more than %d deep", maxDepth)

func (j *jsonSpellers) of(t reflect.Type, date bool) (_ speller, err error) {
	if plain := plainJSON(t, date); plain != nil {
		return plain, nil
	}
	spell := j.known[jsonKind{t, date}]
	if spell == nil {
		spell = new(speller)
		j.known[jsonKind{t, date}] = spell
		*spell, err = j.composite(t, date)
	}
	return func(to []byte, at unsafe.Pointer) (_ []byte, err error) {
		if j.depth++; j.depth > maxDepth {
			return to, errTooDeep
		}
		to, err = (*spell)(to, at)
		j.depth--
		return to, err
	}, err
}

func plainJSON(t reflect.Type, date bool) speller {
	switch plain := plainSpeller(t, date); {
	case t == reflect.TypeFor[json.Number]() || t == reflect.TypeFor[json.RawMessage]():
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			v := reflect.NewAt(t, at).Elem()
			if t.Kind() == reflect.String && isNonFinite(v.String()) {
				return appendJSONText(to, v.String())
			}
			text, err := json.Marshal(v.Interface())
			return append(to, text...), err
		}
	case t.Kind() == reflect.String:
		return func(to []byte, at unsafe.Pointer) ([]byte, error) { return appendJSONText(to, *(*string)(at)) }
	case isTime(t):
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			to, err := plain(append(to, '"'), at)
			return append(to, '"'), err
		}
	case isFloat(t):
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			if x := reflect.NewAt(t, at).Elem().Float(); math.IsNaN(x) || math.IsInf(x, 0) { // As Spark writes them.
				return appendJSONText(to, strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(x)))
			}
			return plain(to, at)
		}
	case IsText(t):
		return func(to []byte, at unsafe.Pointer) ([]byte, error) {
			text, err := Text(t, at)
			if err != nil {
				return to, err
			}
			return appendJSONText(to, string(text))
		}
	default:
		return plain
	}
}

func appendJSONText(to []byte, text string) ([]byte, error) {
	if !utf8.ValidString(text) {
		return to, fmt.Errorf("%.40q is %w", text, textfile.ErrEncoding)
	}
	to = append(to, '"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			to = append(to, '\\', c)
		case c == '\n':
			to = append(to, `\n`...)
		case c < ' ':
			to = fmt.Appendf(to, `\u%04x`, c)
		default:
			to = append(to, c)
		}
	}
	return append(to, '"'), nil
}

func (j *jsonSpellers) composite(t reflect.Type, date bool) (speller, error) {
	switch kind := t.Kind(); {
	case isOptional(t):
		return j.column(Column{}.within(field{typ: t, date: date}))
	case HasColumns(t):
		return j.object(Members(t, j.format))
	case isBytes(t):
		return orNull(t, func(to []byte, v reflect.Value) ([]byte, error) {
			return append(base64.StdEncoding.AppendEncode(append(to, '"'), v.Bytes()), '"'), nil
		}), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return j.list(t, date)
	case kind == reflect.Map && (t.Key().Kind() == reflect.String || isNumber(t.Key())):
		return j.entries(t, date)
	case kind == reflect.Interface:
		return orNull(t, func(to []byte, v reflect.Value) ([]byte, error) {
			spell, err := j.of(v.Elem().Type(), date)
			if err != nil {
				return to, err
			}
			return spell(to, addressOf(v.Elem()))
		}), nil
	}
	return nil, fmt.Errorf("a %v cannot be written; leave it out with the tag `%s:\"-\"`", t, j.format)
}

// addressOf returns that of a copy.
func addressOf(v reflect.Value) unsafe.Pointer {
	place := reflect.New(v.Type())
	place.Elem().Set(v)
	return place.UnsafePointer()
}

func orNull(t reflect.Type, spell func([]byte, reflect.Value) ([]byte, error)) speller {
	return func(to []byte, at unsafe.Pointer) ([]byte, error) {
		if v := reflect.NewAt(t, at).Elem(); t.Kind() == reflect.Array || !v.IsNil() {
			return spell(to, v)
		}
		return append(to, "null"...), nil
	}
}

func (j *jsonSpellers) column(c Column) (speller, error) {
	spell, err := j.of(c.Type, c.Date)
	return func(to []byte, row unsafe.Pointer) ([]byte, error) {
		if at := c.At(row); at != nil {
			return spell(to, at)
		}
		return append(to, "null"...), nil
	}, err
}

// closed ends a list or an object, each of whose items is followed by a comma.
func closed(to []byte, bracket byte) []byte {
	if to[len(to)-1] == ',' {
		to = to[:len(to)-1]
	}
	return append(to, bracket)
}

func (j *jsonSpellers) object(columns []Column) (_ speller, err error) {
	names, spellers := make([][]byte, len(columns)), make([]speller, len(columns))
	for i, c := range columns {
		if names[i], err = appendJSONText(nil, c.Name); err == nil {
			spellers[i], err = j.column(c)
		}
		if names[i] = append(names[i], ':'); err != nil {
			return nil, inColumn(c.Name, err)
		}
	}
	return func(to []byte, row unsafe.Pointer) (_ []byte, err error) {
		to = append(to, '{')
		for i, spell := range spellers {
			depth := j.depth
			if to, err = spell(append(to, names[i]...), row); err != nil && depth == 0 {
				return to, inColumn(columns[i].Name, err)
			} else if err != nil {
				return to, err
			}
			to = append(to, ',')
		}
		return closed(to, '}'), nil
	}, nil
}

func (j *jsonSpellers) list(t reflect.Type, date bool) (speller, error) {
	spell, err := j.of(t.Elem(), date)
	return orNull(t, func(to []byte, v reflect.Value) (_ []byte, err error) {
		to = append(to, '[')
		for i := 0; i < v.Len() && err == nil; i++ {
			to, err = spell(to, v.Index(i).Addr().UnsafePointer())
			to = append(to, ',')
		}
		return closed(to, ']'), err
	}), err
}

// entries are in the order of their keys' text, so that equal rows give equal files.
func (j *jsonSpellers) entries(t reflect.Type, date bool) (speller, error) {
	type entry struct {
		key   string
		value unsafe.Pointer
	}
	spell, err := j.of(t.Elem(), date)
	number := plainSpeller(t.Key(), false)
	return orNull(t, func(to []byte, v reflect.Value) (_ []byte, err error) {
		var all []entry
		for key, item := range v.Seq2() {
			if all = append(all, entry{key.String(), addressOf(item)}); number != nil {
				text, _ := number(nil, addressOf(key)) // Any number can be spelled.
				all[len(all)-1].key = string(text)
			}
		}
		slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		to = append(to, '{')
		for i := 0; i < len(all) && err == nil; i++ {
			if to, err = appendJSONText(to, all[i].key); err == nil {
				to, err = spell(append(to, ':'), all[i].value)
			}
			to = append(to, ',')
		}
		return closed(to, '}'), err
	}), err
}
