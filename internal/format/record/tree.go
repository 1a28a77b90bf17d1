package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// Tree fills rows from values as package json decodes them, with numbers as json.Number. It belongs to one task.
type Tree struct {
	scalars
	typ    reflect.Type
	tag    string
	fields map[reflect.Type][]field
	// fromFolder fills the fields of a row that a key=value folder names.
	fromFolder map[string]func(field unsafe.Pointer) error
}

// NewTree takes the names of columns from the tags with a key.
func NewTree(t reflect.Type, tag string, format textfile.Format) *Tree {
	return &Tree{
		scalars: newScalars(textfile.Numbers{Stated: true}, format),
		typ:     t, tag: tag, fields: map[reflect.Type][]field{},
	}
}

// Fill overwrites the row at an address.
func (t *Tree) Fill(row unsafe.Pointer, value any) error {
	v := reflect.NewAt(t.typ, row).Elem()
	v.SetZero()
	if object, ok := value.(map[string]any); ok && t.fromFolder != nil {
		return t.assignStruct(v, object, t.fromFolder)
	}
	return t.assign(v, value)
}

func (t *Tree) assign(v reflect.Value, value any) error {
	typ, kind := v.Type(), v.Kind()
	switch {
	case value == nil && (isOptional(typ) || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface):
		return nil
	case value == nil:
		return errMissing
	case isOptional(typ) && value == json.Number("NaN") && !isFloat(required(typ)):
		return nil // It is how pandas marks any missing value.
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
		if kind == reflect.String || isTime(typ) || isFloat(typ) && isNonFinite(value) { // Spark writes those as strings.
			return t.set(v, value)
		}
		found = fmt.Sprintf("the string %.40q", value)
	case bool:
		if found = "a boolean"; kind == reflect.Bool {
			v.SetBool(value)
			return nil
		}
	case []any:
		if kind == reflect.Slice || kind == reflect.Array && v.Len() == len(value) {
			return t.assignList(v, value)
		}
		found = fmt.Sprintf("a list of %d", len(value))
	case map[string]any:
		if found = "an object"; isRecord(typ) {
			return t.assignStruct(v, value, nil)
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

func (t *Tree) assignStruct(v reflect.Value, object map[string]any, absent map[string]func(unsafe.Pointer) error) error {
	fields, known := t.fields[v.Type()]
	if !known {
		fields = fieldsOf(v.Type(), t.tag)
		t.fields[v.Type()] = fields
	}
	var keys, used []string
	for _, f := range fields {
		key := f.name
		if _, other := object[f.written]; other && f.written != key {
			if _, own := object[key]; !own || slices.ContainsFunc(fields, func(f field) bool { return f.written == key }) {
				key = f.written
			}
		}
		if _, exact := object[key]; !exact {
			if keys == nil {
				// A key that is the very name of one field is no other's.
				keys = slices.DeleteFunc(slices.Sorted(maps.Keys(object)), func(key string) bool {
					return slices.ContainsFunc(fields, func(f field) bool { return f.name == key })
				})
			}
			if i, err := textfile.FindColumn(keys, key); err != nil {
				return err
			} else if i >= 0 {
				key = keys[i]
			} else if fill := absent[key]; fill != nil {
				if err := fill(unsafe.Add(v.Addr().UnsafePointer(), f.offset)); err != nil {
					return err
				}
				continue
			}
		}
		if _, ok := object[key]; ok && t.lossless {
			used = append(used, key)
		}
		t.dates.column = f.name
		if err := t.assign(f.at(v.Addr().UnsafePointer()), object[key]); err != nil {
			return fmt.Errorf("column %.40q: %w", key, err)
		}
	}
	if t.lossless && len(used) < len(object) {
		return unclaimed(object, used)
	}
	return nil
}
