package record

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// JSON returns the parser for a file with a value on each line, or with one array of rows.
func JSON(row reflect.Type, split textfile.Split, format textfile.Format) (p textfile.Parser, err error) {
	t := NewTree(row, "json", format)
	if p.Row = t.parse; isRecord(row) && len(split.Folders()) > 0 {
		t.fromFolder = map[string]func(unsafe.Pointer) error{}
		for _, f := range fieldsOf(row, t.tag) {
			// A folder that does not fit the field is a fault only if a row needs it.
			if set, err := FromFolder(split, f.name, f.typ, format); err != nil {
				t.fromFolder[f.name] = func(unsafe.Pointer) error { return err }
			} else if set != nil {
				t.fromFolder[f.name] = func(field unsafe.Pointer) error { set(field); return nil }
			}
		}
	}
	if kind := required(row).Kind(); kind != reflect.Slice && kind != reflect.Array && kind != reflect.Interface {
		p.Elements, err = split.StartsArray()
	}
	return p, err
}

// parse reads a record that holds one value, or is blank.
func (t *Tree) parse(text string, row unsafe.Pointer) (bool, error) {
	value, ok, err := decodeRow(text)
	if ok {
		err = t.withMend(t.Fill(row, value))
	}
	return ok && err == nil, err
}

func decodeRow(text string) (value any, ok bool, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, false, nil
	}
	if !utf8.ValidString(text) {
		return nil, false, errEncoding
	}
	value, err = decode(text)
	if err != nil && (strings.Contains(text, "NaN") || strings.Contains(text, "Infinity")) {
		if marked, fault := decode(stringOrNonFinite.ReplaceAllStringFunc(text, markNonFinite)); fault == nil {
			value, err = unmark(marked), nil
		}
	}
	return value, err == nil, err
}

func decode(text string) (value any, _ error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err, at := decoder.Decode(&value), len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at = max(0, int(syntax.Offset)-1)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the line ends too soon; each line must hold a whole JSON value, or the file one array")
	} else if rest := strings.TrimSpace(text[decoder.InputOffset():]); err == nil && rest != "" {
		err, at = errors.New("there is text after the JSON value"), strings.LastIndex(text, rest)
	}
	if err != nil {
		return nil, textfile.InColumn(utf8.RuneCountInString(text[:min(at, len(text))]), "", err)
	}
	return value, nil
}

// Python writes NaN and Infinity bare, which package json refuses. So they pass through it as marked strings.
var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

const nonFiniteMark = "\uFFFF" // Unicode keeps this code for a program's own use.

func markNonFinite(token string) string {
	if token[0] == '"' {
		return token
	}
	return `"` + nonFiniteMark + token + `"`
}

func unmark(value any) any {
	switch v := value.(type) {
	case string:
		if number, ok := strings.CutPrefix(v, nonFiniteMark); ok && isNonFinite(number) {
			return json.Number(number)
		}
	case []any:
		for i := range v {
			v[i] = unmark(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = unmark(v[key])
		}
	}
	return value
}

func isNonFinite(s string) bool { return s == "NaN" || s == "Infinity" || s == "-Infinity" }
