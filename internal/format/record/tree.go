package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// Tree fills rows from values as package json decodes them, with numbers as json.Number. A value may also be a
// time.Time or a []byte. It belongs to one task.
type Tree struct {
	scalars
	typ    reflect.Type
	tag    string
	fields map[reflect.Type][]field
}

// NewTree takes the names of columns from the tags with a key.
func NewTree(t reflect.Type, tag string, format textfile.Format) *Tree {
	return &Tree{
		scalars: scalars{textfile.Numbers{Stated: true}, dates{layout: format.DateLayout}},
		typ:     t, tag: tag, fields: map[reflect.Type][]field{},
	}
}

// Columns returns the names that a row type asks for.
func Columns(t reflect.Type, tag string) ([]string, error) {
	fields, err := rowFields(t, tag)
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names, err
}

// Fill overwrites the row at an address.
func (t *Tree) Fill(row unsafe.Pointer, value any) error {
	v := reflect.NewAt(t.typ, row).Elem()
	v.SetZero()
	return t.assign(v, value)
}

// JSON reads a line that holds one value, or is blank.
func (t *Tree) JSON(line string, row unsafe.Pointer) (bool, error) {
	if strings.TrimSpace(line) == "" {
		return false, nil
	}
	if !utf8.ValidString(line) {
		return false, errEncoding
	}
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	var value any
	err, at := decoder.Decode(&value), len(line)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at = max(0, int(syntax.Offset)-1)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the line ends too soon; each line must hold a whole JSON value")
	} else if rest := strings.TrimSpace(line[decoder.InputOffset():]); err == nil && rest != "" {
		err, at = errors.New("there is text after the JSON value"), strings.LastIndex(line, rest)
	}
	if err != nil {
		return false, textfile.InColumn(utf8.RuneCountInString(line[:min(at, len(line))]), "", err)
	}
	err = t.Fill(row, value)
	return err == nil, err
}

func (t *Tree) assign(v reflect.Value, value any) error {
	typ, kind := v.Type(), v.Kind()
	switch {
	case value == nil && (isOptional(typ) || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface):
		return nil
	case value == nil:
		return errMissing
	case isOptional(typ):
		return t.assign(present(v), value)
	case kind == reflect.Interface && typ.NumMethod() == 0:
		v.Set(reflect.ValueOf(value))
		return nil
	}
	var found string
	switch value := value.(type) {
	case json.Number:
		if found = "the number " + string(value); isNumber(typ) {
			return t.set(v, string(value))
		}
	case string:
		if kind == reflect.String || isTime(typ) {
			return t.set(v, value)
		}
		found = fmt.Sprintf("the string %.40q", value)
	case []byte:
		if found = "binary data"; kind == reflect.String {
			return t.set(v, string(value))
		} else if kind == reflect.Slice && typ.Elem().Kind() == reflect.Uint8 {
			v.SetBytes(value)
			return nil
		}
	case bool:
		if found = "a boolean"; kind == reflect.Bool {
			v.SetBool(value)
			return nil
		}
	case time.Time:
		if found = "a time"; isTime(typ) {
			setTime(v, value)
			return nil
		}
	case []any:
		if kind == reflect.Slice || kind == reflect.Array && v.Len() == len(value) {
			return t.assignList(v, value)
		}
		found = fmt.Sprintf("a list of %d", len(value))
	case map[string]any:
		if found = "an object"; isRecord(typ) {
			return t.assignStruct(v, value)
		} else if kind == reflect.Map && typ.Key().Kind() == reflect.String {
			return t.assignMap(v, value)
		}
	}
	return fmt.Errorf("%.60s cannot be read as %v", found, typ)
}

func (t *Tree) assignList(v reflect.Value, list []any) error {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
	}
	for i, item := range list {
		if err := t.assign(v.Index(i), item); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

func (t *Tree) assignMap(v reflect.Value, object map[string]any) error {
	v.Set(reflect.MakeMapWithSize(v.Type(), len(object)))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		item := reflect.New(v.Type().Elem()).Elem()
		if err := t.assign(item, object[key]); err != nil {
			return fmt.Errorf("key %.40q: %w", key, err)
		}
		v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), item)
	}
	return nil
}

func (t *Tree) assignStruct(v reflect.Value, object map[string]any) error {
	fields, known := t.fields[v.Type()]
	if !known {
		fields = fieldsOf(v.Type(), t.tag)
		t.fields[v.Type()] = fields
	}
	var keys []string
	for _, f := range fields {
		key := f.name
		if _, exact := object[key]; !exact {
			if keys == nil {
				keys = slices.Sorted(maps.Keys(object))
			}
			if i, err := textfile.FindColumn(keys, key); err != nil {
				return err
			} else if i >= 0 {
				key = keys[i]
			}
		}
		if err := t.assign(f.at(v.Addr().UnsafePointer()), object[key]); err != nil {
			return fmt.Errorf("column %.40q: %w", key, err)
		}
	}
	return nil
}
