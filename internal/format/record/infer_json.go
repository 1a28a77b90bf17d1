package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// mapKeys is the most keys that a nested object has as fields. With more, they are taken for data.
const mapKeys = 200

// shape is what has been seen at one place in some JSON values.
type shape struct {
	guess
	// How many values of each kind. A NaN is a number, or as pandas writes it, any missing value.
	nulls, nans, booleans, numbers, texts, lists, objects int
	// nonFinite counts the texts that are how Spark writes numbers.
	nonFinite int
	item      *shape
	keys      []string
	members   map[string]*shape
}

// JSON infers the columns of files of objects.
func (s Sample) JSON() (in Inferred, _ error) {
	j := jsonSurvey{layout: s.Format.DateLayout, root: new(shape)}
	var misfit error
	for _, file := range s.Files {
		elements, err := file.StartsArray()
		if err == nil {
			err = s.read(file, textfile.Parser{Elements: elements, Row: j.parse}, &misfit)
		}
		if err != nil {
			return in, err
		}
	}
	if len(j.root.keys) == 0 {
		return in, cmp.Or(misfit, fmt.Errorf("%s: %w", s.Files[0].Path, errNoRows))
	}
	in.Fields = j.fields(&in, j.root)
	in.remarkOn(misfit)
	return in, nil
}

type jsonSurvey struct {
	layout string
	root   *shape
	all    []*guess
	// grown says that the last row had a new key.
	grown bool
}

func (j *jsonSurvey) parse(record string, _ unsafe.Pointer) (bool, error) {
	value, ok, err := decodeRow(record)
	if _, isObject := value.(map[string]any); !ok {
		return false, err
	} else if !isObject {
		return false, errors.New("the row is not an object, so it has no columns")
	}
	if j.see(j.root, value, 0); len(j.root.members) > MaxColumns {
		return false, errManyColumns
	} else if j.grown {
		j.grown = false
		j.root.listKeys(json.NewDecoder(strings.NewReader(stringOrNonFinite.ReplaceAllStringFunc(record, markNonFinite))))
	}
	return false, nil
}

func (j *jsonSurvey) see(s *shape, value any, depth int) {
	switch v := value.(type) {
	case nil:
		s.nulls++
	case bool:
		s.booleans++
	case json.Number:
		if v == "NaN" {
			s.nans++
		} else {
			s.numbers++
			s.seeNumber(string(v), textfile.Numbers{Stated: true})
		}
	case string:
		if s.texts++; isNonFinite(v) {
			s.nonFinite++
		}
		s.seeTime(v, j.layout)
	case []any:
		if s.lists++; s.item == nil {
			s.item = j.newShape()
		}
		for i := 0; i < len(v) && depth < maxDepth/4; i++ {
			j.see(s.item, v[i], depth+1)
		}
	case map[string]any:
		if s.objects++; s.members == nil {
			s.members = map[string]*shape{}
		}
		for key, member := range v {
			if depth > 0 && len(s.members) > mapKeys || depth >= maxDepth/4 {
				break
			} else if s.members[key] == nil {
				s.members[key], j.grown = j.newShape(), true
			}
			j.see(s.members[key], member, depth+1)
		}
	}
}

func (j *jsonSurvey) newShape() *shape {
	s := new(shape)
	j.all = append(j.all, &s.guess)
	return s
}

// listKeys lists the keys as a value spells them, which a decoded one has forgotten. The shape may be nil.
func (s *shape) listKeys(tokens *json.Decoder) {
	if s == nil {
		s = new(shape)
	}
	tokens.UseNumber()
	opening, _ := tokens.Token() // The text has been decoded once.
	if opening != json.Delim('[') && opening != json.Delim('{') {
		return
	}
	for tokens.More() {
		inner := s.item
		if opening == json.Delim('{') {
			token, _ := tokens.Token()
			key, _ := token.(string)
			if inner = s.members[key]; inner != nil && len(s.keys) < len(s.members) && !slices.Contains(s.keys, key) {
				s.keys = append(s.keys, key)
			}
		}
		inner.listKeys(tokens)
	}
	_, _ = tokens.Token()
}

func (s *shape) count() int {
	return s.nulls + s.nans + s.booleans + s.numbers + s.texts + s.lists + s.objects
}

func (j *jsonSurvey) fields(in *Inferred, object *shape) (fields []reflect.StructField) {
	for _, key := range object.keys {
		member := object.members[key]
		t, date := j.typeOf(in, key, member, member.count() < object.objects)
		fields = append(fields, reflect.StructField{Name: key, Type: t, Tag: Tag("json", key, date)})
	}
	return fields
}

var anyType = reflect.TypeFor[any]()

// typeOf gives any for values of several kinds, or of none that was seen.
func (j *jsonSurvey) typeOf(in *Inferred, name string, s *shape, absent bool) (t reflect.Type, date bool) {
	switch values := s.count() - s.nulls - s.nans; {
	case values == 0 && s.nans > 0 || values > 0 && values == s.numbers+s.nonFinite && s.numbers > 0:
		if t = reflect.TypeFor[int](); s.notInt || s.nonFinite > 0 || values == 0 {
			t, s.nans = reflect.TypeFor[float64](), 0
		}
		if t.Kind() == reflect.Float64 && s.notFloat {
			return anyType, false
		}
	case values == 0:
		t = stringType
	case values == s.booleans:
		t = reflect.TypeFor[bool]()
	case values == s.texts:
		var doubt error
		s.values, s.notBool, s.notInt, s.notFloat = true, true, true, true
		if t, doubt = s.choose(shownOrder(j.all)); doubt != nil {
			in.remark("The column %.60q is text, since %v", name, doubt)
		}
		date = t == timeType && !s.clock
	case values == s.lists && s.nans == 0 && s.item.count() == 0:
		return reflect.SliceOf(anyType), false
	case values == s.lists && s.nans == 0:
		t, date = j.typeOf(in, name, s.item, false)
		return reflect.SliceOf(t), date
	case values == s.objects && len(s.keys) > 0 && len(s.members) <= mapKeys:
		t = StructOf(j.fields(in, s))
	case values == s.objects && s.nans == 0:
		return reflect.TypeFor[map[string]any](), false
	default:
		return anyType, false
	}
	if absent || s.nulls+s.nans > 0 {
		t = OptionalOf(t)
	}
	return t, date
}

// unclaimed fails if an object has a value under a key that is not among those used.
func unclaimed(object map[string]any, used []string) error {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if object[key] != nil && !slices.Contains(used, key) {
			return fmt.Errorf("column %.40q: %w", key, errNoField)
		}
	}
	return nil
}
