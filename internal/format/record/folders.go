package record

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// folderText returns the value of the key=value folder that a field's name matches, if there is one.
func folderText(folders map[string]string, name string) (string, bool) {
	keys := slices.Sorted(maps.Keys(folders))
	if i, err := textfile.FindColumn(keys, name); i >= 0 && err == nil {
		return folders[keys[i]], true
	}
	return "", false
}

// FromFolder returns what fills a field, given its address, from the key=value folder of its name above the split's
// file. It returns nil if there is none. A column of the file itself comes before a folder.
func FromFolder(split textfile.Split, name string, typ reflect.Type, format textfile.Format) (func(field unsafe.Pointer), error) {
	text, ok := folderText(split.Folders(), name)
	if !ok || !isScalar(required(typ)) {
		return nil, nil
	}
	format.Dates = nil
	s, value := newScalars(textfile.Numbers{Stated: true}, format), reflect.New(typ).Elem()
	err := s.setField(value, isOptional(typ), text)
	if s.dates.layout = ""; err != nil && format.DateLayout != "" {
		err = s.setField(value, isOptional(typ), text) // The layout is that of the files.
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the folder for %s: %w", split.Path, name, err)
	}
	return func(field unsafe.Pointer) {
		if v := reflect.NewAt(typ, field).Elem(); typ.Kind() == reflect.Pointer && !value.IsNil() {
			present(v).Set(value.Elem()) // Each row has its own.
		} else {
			v.Set(value)
		}
	}, nil
}
