package record

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/format/textfile"
)

// formats are the keys of the tags that name columns.
var formats = []string{"csv", "parquet", "json"}

const DateOption = "date"

// tag is what a field's tag says for one format: a name, then options, all separated by commas. A name in single quotes
// may be anything, even empty.
type tag struct {
	name                 string
	named, omitted, date bool
}

func parseTag(text string) tag {
	name, options, _ := strings.Cut(text, ",")
	t := tag{name: name, named: name != "" && name != "-", omitted: name == "-"}
	if end := strings.LastIndexByte(text, '\''); end > 0 && text[0] == '\'' && (end == len(text)-1 || text[end+1] == ',') {
		t, options = tag{name: text[1:end], named: true}, text[end+1:]
	}
	t.date = slices.Contains(strings.Split(options, ","), DateOption)
	return t
}

// Tag returns the tag that gives a column's name for a format, and says whether its times are dates.
func Tag(format, name string, date bool) reflect.StructTag {
	if name == "" || name == "-" || name[0] == '\'' || strings.Contains(name, ",") {
		name = "'" + name + "'"
	}
	if date {
		name += "," + DateOption
	}
	return reflect.StructTag(format + ":" + strconv.Quote(name))
}

// tagged makes the field of a struct that its format's tag does not omit.
func tagged(f reflect.StructField, own tag) field {
	found := field{name: f.Name, offset: f.Offset, typ: f.Type}
	chosen := own
	for _, format := range formats {
		t := parseTag(f.Tag.Get(format))
		if found.date = found.date || t.date; !chosen.named {
			chosen = t
		}
	}
	if own.named {
		found.name = own.name
	}
	if found.written = found.name; chosen.named {
		found.written = chosen.name
	}
	return found
}

// among returns the name under which to look for one of some fields in a header. That of another format's tag serves
// if the field's own finds nothing, or another field's column.
func (f field) among(header []string, all []field) string {
	if f.written == f.name || !slices.Contains(header, f.written) {
		return f.name
	}
	i, err := textfile.FindColumn(header, f.name)
	if i < 0 || err != nil || slices.ContainsFunc(all, func(other field) bool { return other.written == header[i] }) {
		return f.written
	}
	return f.name
}
