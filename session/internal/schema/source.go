package schema

import (
	"fmt"
	"go/format"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/format/record"
)

// TypeName returns the name of the rows of a data set.
func TypeName(dataSet string) string { return record.Identifier(dataSet) + "Row" }

// NameOf returns what to call the data set at a path: the last file or folder that is no pattern, without extensions.
func NameOf(path string) string {
	for strings.ContainsAny(filepath.Base(path), "*?[=") && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}

// Declaration returns that of the row type, under a comment with any remarks. The structs within it get names too, so
// that functions can take them.
func (t *Table) Declaration(name string) (string, error) {
	d := declarer{taken: map[string]bool{}}
	for _, remark := range t.Remarks {
		fmt.Fprintf(&d.text, "// %s.\n", strings.Map(printable, remark))
	}
	d.declare(name, record.StructOf(t.Fields))
	for i := 0; i < len(d.names); i++ {
		fmt.Fprintf(&d.text, "type %s struct {\n", d.names[i])
		for f := range d.types[i].Fields() {
			tag := "`" + string(f.Tag) + "`"
			if !strconv.CanBackquote(string(f.Tag)) {
				tag = strconv.Quote(string(f.Tag))
			}
			fmt.Fprintf(&d.text, "%s %s %s\n", f.Name, d.spell(f.Type, d.names[i]+f.Name), tag)
		}
		d.text.WriteString("}\n\n")
	}
	source, err := format.Source([]byte(d.text.String()))
	return strings.TrimSpace(string(source)), err
}

// printable keeps a file's name or text from ending a comment.
func printable(r rune) rune {
	if !unicode.IsPrint(r) {
		return ' '
	}
	return r
}

// Call returns the expression that reads the files into rows of the named type.
func (t *Table) Call(name string) string {
	arguments := []string{"sc", strconv.Quote(t.path)}
	for _, option := range t.Options {
		arguments = append(arguments, "engine."+option)
	}
	return fmt.Sprintf("engine.%s[%s](%s)", t.reader, name, strings.Join(arguments, ", "))
}

type declarer struct {
	text  strings.Builder
	names []string
	types []reflect.Type
	taken map[string]bool
}

func (d *declarer) declare(name string, t reflect.Type) string {
	for d.taken[name] {
		name += "_"
	}
	d.names, d.types, d.taken[name] = append(d.names, name), append(d.types, t), true
	return name
}

func (d *declarer) spell(t reflect.Type, name string) string {
	switch inner, optional := record.Required(t); {
	case optional:
		return "engine.Optional[" + d.spell(inner, name) + "]"
	case record.IsRecord(t):
		return d.declare(name, t)
	case t == reflect.TypeFor[[]byte]():
		return "[]byte"
	case t.Kind() == reflect.Interface:
		return "any"
	case t.Kind() == reflect.Slice:
		return "[]" + d.spell(t.Elem(), name)
	case t.Kind() == reflect.Map:
		return "map[" + t.Key().String() + "]" + d.spell(t.Elem(), name)
	}
	return t.String()
}
