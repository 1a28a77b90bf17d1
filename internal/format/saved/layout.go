package saved

import (
	"encoding"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// Layout is a row type that can be saved.
type Layout struct {
	fleeting error
	typ      reflect.Type
	kind     reflect.Kind
	self     marshalling
	key      *Layout
	elem     *Layout
	fields   []field
	// description spells the structure and leaves out the names of types, so it is the same for a cell's type and a
	// program's.
	description string
}

type field struct {
	*Layout
	offset uintptr
}

// marshalling says how a library's type, such as time.Time, writes itself.
type marshalling string

const (
	byFields marshalling = ""
	byBinary marshalling = "binary"
	byGob    marshalling = "gob"
)

type binaryValue interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

type gobValue interface {
	gob.GobEncoder
	gob.GobDecoder
}

func marshallingOf(t reflect.Type) marshalling {
	if t.Kind() != reflect.Struct || t.PkgPath() == "" || t.PkgPath() == "main" {
		return byFields
	}
	private := false
	for f := range t.Fields() {
		if f.Anonymous {
			return byFields // A promoted method would write the embedded field alone.
		}
		private = private || !f.IsExported()
	}
	switch p := reflect.PointerTo(t); {
	case private && p.Implements(reflect.TypeFor[binaryValue]()):
		return byBinary
	case private && p.Implements(reflect.TypeFor[gobValue]()):
		return byGob
	}
	return byFields
}

// Lasting fails if loading would rebuild fields of a library's type that only the library can make.
func (l *Layout) Lasting() error { return l.fleeting }

// LayoutOf fails if values of t cannot outlive the process.
func LayoutOf(t reflect.Type) (*Layout, error) { return layoutOf(t, "row", nil, false) }

// earlierLayoutOf leaves out the fields with the tag `saved:"added"`, which came after rows of the type had been saved.
func earlierLayoutOf(t reflect.Type) (*Layout, error) { return layoutOf(t, "row", nil, true) }

func layoutOf(t reflect.Type, path string, outer []*Layout, earlier bool) (l *Layout, err error) {
	l = &Layout{typ: t, kind: t.Kind(), self: marshallingOf(t)}
	outer = append(outer, l)
	if l.self == byFields && !batch.TypeOf(t).Flat && !value.RuleOf(t).Rebuildable() && outer[0].fleeting == nil {
		outer[0].fleeting = fmt.Errorf("%s has type %v, which only its own package can rebuild; map it to its content", path, t)
	}
	// part returns the layout and the description of a type within t.
	part := func(inner reflect.Type, path string) (*Layout, string) {
		if i := slices.IndexFunc(outer, func(o *Layout) bool { return o.typ == inner }); i >= 0 {
			return outer[i], fmt.Sprintf("^%d", len(outer)-i)
		}
		if err != nil {
			return nil, ""
		}
		var p *Layout
		p, err = layoutOf(inner, path, outer, earlier)
		return p, p.description
	}
	var key, elem string
	switch l.kind {
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		err = fmt.Errorf("%s has type %v, which cannot be saved; map the rows to numbers, strings, and structs, slices or maps of them", path, t)
	case reflect.Pointer:
		l.elem, elem = part(t.Elem(), path)
		l.description = "*" + elem
	case reflect.Slice:
		l.elem, elem = part(t.Elem(), path+"[i]")
		l.description = "[]" + elem
	case reflect.Array:
		l.elem, elem = part(t.Elem(), path+"[i]")
		l.description = fmt.Sprintf("[%d]%s", t.Len(), elem)
	case reflect.Map:
		l.key, key = part(t.Key(), "the key of "+path)
		l.elem, elem = part(t.Elem(), path+"[k]")
		l.description = fmt.Sprintf("map[%s]%s", key, elem)
	case reflect.Struct:
		if l.self != byFields {
			l.description = fmt.Sprintf("%s(%s.%s)", l.self, t.PkgPath(), t.Name())
			break
		}
		var fields []string
		for f := range t.Fields() {
			if f.Name != "_" && (!earlier || f.Tag.Get("saved") != "added") {
				p, description := part(f.Type, path+"."+f.Name)
				l.fields, fields = append(l.fields, field{p, f.Offset}), append(fields, f.Name+" "+description)
			}
		}
		l.description = "struct{" + strings.Join(fields, "; ") + "}"
	default:
		l.description = l.kind.String()
	}
	return l, err
}
