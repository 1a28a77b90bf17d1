package parquet

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// slots are the places for the values that a column has in a batch. They hold zeros.
type slots struct {
	base           unsafe.Pointer
	offset, stride uintptr
	index          []int32 // If not nil, it lists the places that are meant.
	n              int
	// fault makes the row that holds slot i a bad one.
	fault func(i int, err error)
}

func (s *slots) at(i int) unsafe.Pointer {
	if s.index != nil {
		i = int(s.index[i])
	}
	return unsafe.Add(s.base, uintptr(i)*s.stride+s.offset)
}

func (s *slots) value(t reflect.Type, i int) reflect.Value { return reflect.NewAt(t, s.at(i)).Elem() }

// filler puts the batch's values of a column in their slots.
type filler func(to slots)

// fresh returns a slice of n new values, which it has filled.
func (f filler) fresh(t reflect.Type, n int, fault func(int, error)) reflect.Value {
	made := reflect.MakeSlice(reflect.SliceOf(t), n, n)
	f(slots{base: made.UnsafePointer(), stride: t.Size(), n: n, fault: fault})
	return made
}

// builder makes the fillers of a row type, and collects the leaves that they need.
type builder struct {
	format textfile.Format
	leaves []*leaf
}

func (b *builder) leaf(c *column, path string) *leaf {
	l := &leaf{decoder: decoder{column: c, validText: true}, path: path}
	b.leaves = append(b.leaves, l)
	return l
}

func (c *column) find(name, path string) *column {
	names := c.names()
	i, err := textfile.FindColumn(names, name)
	if must(err); i < 0 {
		refuse("there is no column %q among %.30q: tag the field `parquet:\"name\"`", join(path, name), names[:min(len(names), 30)])
	}
	return c.children[i]
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func within(fault func(int, error), name string) func(int, error) {
	return func(i int, err error) { fault(i, fmt.Errorf("column %.40q: %w", name, err)) }
}

func (b *builder) fields(c *column, fields []record.Field, path string) filler {
	fillers, names := make([]filler, len(fields)), make([]string, len(fields))
	for i, f := range fields {
		child := c.find(f.Name, path)
		fillers[i], names[i] = b.column(child, f.Type, join(path, child.name)), child.name
	}
	return func(to slots) {
		for i, fill := range fillers {
			field := to
			field.offset, field.fault = to.offset+fields[i].Offset, within(to.fault, names[i])
			fill(field)
		}
	}
}

// column leaves the slots of nulls as they are.
func (b *builder) column(c *column, t reflect.Type, path string) filler {
	first := len(b.leaves)
	fill := b.nonNull(c, t, path)
	if !c.optional {
		return fill
	}
	l := b.leaves[first]
	_, nullable := record.Required(t)
	nullable = nullable || t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Interface
	kept, index := []int32{}, []int32{}
	return func(to slots) {
		if l.batch.values == l.batch.entries {
			fill(to)
			return
		}
		var null func(int)
		if !nullable {
			null = func(i int) { to.fault(i, record.ErrMissing) }
		}
		kept = l.nonNull(kept[:0], c, to.n, null)
		some := to
		some.index, some.n, some.fault = kept, len(kept), func(i int, err error) { to.fault(int(kept[i]), err) }
		if to.index != nil {
			index = index[:0]
			for _, i := range kept {
				index = append(index, to.index[i])
			}
			some.index = index
		}
		fill(some)
	}
}

func (b *builder) nonNull(c *column, t reflect.Type, path string) filler {
	inner, optional := record.Required(t)
	switch kind := t.Kind(); {
	case optional && kind == reflect.Pointer:
		return pointers(b.nonNull(c, inner, path), inner)
	case optional:
		return optionals(b.nonNull(c, inner, path), t)
	case len(c.leaves()) == 0:
		refuse("the column %.60q is a struct with no fields", path)
	case kind == reflect.Interface && t.NumMethod() == 0:
		return b.boxes(c, t, path)
	case c.isLeaf():
		return b.scalars(c, t, path)
	case c.kind == structKind && record.IsRecord(t):
		fields, err := record.ParquetFields(t, c.names())
		must(err)
		return b.fields(c, fields, path)
	case c.kind == structKind && kind == reflect.Map && t.Key().Kind() == reflect.String:
		return b.fieldMaps(c, t, path)
	case c.kind != structKind && (kind == reflect.Slice || kind == reflect.Array):
		return b.lists(c, t, path)
	case c.kind == mapKind && kind == reflect.Map && c.children[0].children[0].isLeaf() && t.Key().Kind() != reflect.Interface:
		return b.maps(c, t, path)
	}
	b.leaf(c.leaves()[0], path)
	return mismatch(c, t, path)
}

// mismatch accepts only nulls, since writers give any type to a column that has no value in one file.
func mismatch(c *column, t reflect.Type, path string) filler {
	return func(to slots) {
		if to.n == 0 {
			return
		}
		what, advice := kindNames[c.kind], ""
		if t == durationType && c.kind == intKind {
			what += " of no stated unit"
		}
		if c.isLeaf() {
			advice = fmt.Sprintf(": make the field %v", c.scalarType())
		}
		refuse("the column %.60q holds %s, which cannot be read as %v%s", path, what, t, advice)
	}
}

func pointers(fill filler, t reflect.Type) filler {
	return func(to slots) {
		base, size := fill.fresh(t, to.n, to.fault).UnsafePointer(), t.Size()
		for i := range to.n {
			*(*unsafe.Pointer)(to.at(i)) = unsafe.Add(base, uintptr(i)*size)
		}
	}
}

func optionals(fill filler, t reflect.Type) filler {
	present := t.Field(1).Offset
	return func(to slots) {
		fill(to)
		for i := range to.n {
			*(*bool)(unsafe.Add(to.at(i), present)) = true
		}
	}
}

// boxes fills interfaces.
func (b *builder) boxes(c *column, t reflect.Type, path string) filler {
	held := reflect.TypeFor[[]any]()
	if c.isLeaf() {
		held = c.scalarType()
	} else if c.kind == structKind || c.keyedSimply() {
		held = reflect.TypeFor[map[string]any]()
	}
	fill := b.nonNull(c, held, path)
	return func(to slots) {
		made := fill.fresh(held, to.n, to.fault)
		for i := range to.n {
			to.value(t, i).Set(made.Index(i))
		}
	}
}

// owner returns the list that holds an item.
func owner(starts []int, item int) int {
	i, _ := slices.BinarySearch(starts, item+1)
	return max(i-1, 0)
}

func (b *builder) lists(c *column, t reflect.Type, path string) filler {
	first := len(b.leaves)
	fill := b.column(c.children[0], t.Elem(), path)
	l := b.leaves[first]
	var starts []int
	return func(to slots) {
		starts = l.listStarts(starts[:0], c)
		agree(len(starts)-1, to.n)
		items := fill.fresh(t.Elem(), starts[to.n], func(item int, err error) {
			i := owner(starts, item)
			to.fault(i, fmt.Errorf("item %d: %w", item-starts[i]+1, err))
		})
		base, size, isSlice := items.UnsafePointer(), int(t.Elem().Size()), t.Kind() == reflect.Slice
		for i := range to.n {
			switch n := starts[i+1] - starts[i]; {
			case isSlice && n == 0:
				*(*[]struct{})(to.at(i)) = []struct{}{}
			case isSlice:
				*(*batch.Header)(to.at(i)) = batch.Header{Base: unsafe.Add(base, starts[i]*size), Len: n, Cap: n}
			case n == t.Len():
				reflect.Copy(to.value(t, i), items.Slice(starts[i], starts[i+1]))
			default:
				to.fault(i, fmt.Errorf("a list of %d cannot be read as %v", n, t))
			}
		}
	}
}

func (b *builder) maps(c *column, t reflect.Type, path string) filler {
	first, entry := len(b.leaves), c.children[0]
	key := entry.children[0]
	keyType := t.Key()
	if keyType.Kind() == reflect.String && (key.kind == intKind || key.kind == uintKind) {
		keyType = key.scalarType() // They are spelled afterwards, as JSON would have them.
	}
	fillKeys, fillValues := b.column(key, keyType, path), b.column(entry.children[1], t.Elem(), path)
	l := b.leaves[first]
	var starts []int
	return func(to slots) {
		starts = l.listStarts(starts[:0], c)
		agree(len(starts)-1, to.n)
		keys := fillKeys.fresh(keyType, starts[to.n], func(item int, err error) {
			to.fault(owner(starts, item), fmt.Errorf("a key: %w", err))
		})
		fault := func(item int, err error) {
			to.fault(owner(starts, item), fmt.Errorf("key %.40q: %w", fmt.Sprint(keys.Index(item)), err))
		}
		items := fillValues.fresh(t.Elem(), starts[to.n], fault)
		for i := range to.n {
			m := reflect.MakeMapWithSize(t, starts[i+1]-starts[i])
			for item := starts[i]; item < starts[i+1]; item++ {
				k := keys.Index(item)
				if keyType != t.Key() {
					k = reflect.ValueOf(fmt.Sprint(k)).Convert(t.Key())
				}
				if m.SetMapIndex(k, items.Index(item)); m.Len() <= item-starts[i] {
					fault(item, errRepeatedKey)
				}
			}
			to.value(t, i).Set(m)
		}
	}
}

var errRepeatedKey = errors.New("it occurs twice; read the map as a slice of structs with the fields Key and Value")

// fieldMaps reads structs as maps from the names of their fields.
func (b *builder) fieldMaps(c *column, t reflect.Type, path string) filler {
	var fillers []filler
	for _, child := range c.children {
		fillers = append(fillers, b.column(child, t.Elem(), join(path, child.name)))
	}
	return func(to slots) {
		for i := range to.n {
			to.value(t, i).Set(reflect.MakeMapWithSize(t, len(fillers)))
		}
		for f, fill := range fillers {
			name := c.children[f].name
			key, made := reflect.ValueOf(name).Convert(t.Key()), fill.fresh(t.Elem(), to.n, within(to.fault, name))
			for i := range to.n {
				to.value(t, i).SetMapIndex(key, made.Index(i))
			}
		}
	}
}
