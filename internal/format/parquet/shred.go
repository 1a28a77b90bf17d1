package parquet

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/value/batch"
)

const listWrapper = "list"

// entries are some that a column is to get: each the address of a value, or else nil and the level that is defined.
type entries struct {
	at         []unsafe.Pointer
	defs, reps []uint8
}

func (e *entries) add(at unsafe.Pointer, def, rep uint8) {
	e.at, e.defs, e.reps = append(e.at, at), append(e.defs, def), append(e.reps, rep)
}

func (e *entries) slice(from, to int) entries {
	return entries{e.at[from:to], e.defs[from:to], e.reps[from:to]}
}

// shredder passes the values at an offset from the entries on to the leaves of a column.
type shredder func(e entries, offset uintptr)

// shredding takes rows apart.
type shredding struct {
	root   *column
	shred  shredder
	chunks []*chunkEncoder
	unit   time.Duration
	layout Layout
}

func (l Layout) shredding() shredding {
	s := shredding{root: &column{name: "schema"}, unit: time.Microsecond, layout: l}
	if l.Nanoseconds {
		s.unit = time.Nanosecond
	}
	columns, err := record.Columns(l.Row, "parquet", false)
	must(err)
	s.shred = s.fields(s.root, l.Row, columns, place{})
	s.root.number(0, 0)
	return s
}

// place is where a column stands.
type place struct {
	path  []string
	types []reflect.Type // Those that hold it.
	date  bool
}

func (p place) in(name string) place {
	p.path = append(slices.Clip(p.path), name)
	return p
}

func (p place) String() string { return strings.Join(p.path, ".") }

func (s *shredding) fields(c *column, t reflect.Type, fields []record.Column, p place) shredder {
	if len(fields) == 0 {
		refuse("the column %.60q is a struct with no fields", p)
	}
	c.spark, _ = reflect.Zero(t).Interface().(UserDefined)
	shredders, taken := make([]shredder, len(fields)), map[string]bool{}
	for i, f := range fields {
		if taken[f.Name] {
			refuse("there are two columns named %.60q", p.in(f.Name))
		}
		taken[f.Name], p.date = true, f.Date
		shred := s.child(c, f.Name, f.Type, p)
		if shredders[i] = func(e entries, offset uintptr) { shred(e, offset+f.Offset) }; f.Optional() {
			shredders[i] = nullable(c.children[i], shred, f.At)
		}
	}
	return func(e entries, offset uintptr) {
		for _, shred := range shredders {
			shred(e, offset)
		}
	}
}

func (s *shredding) child(parent *column, name string, t reflect.Type, p place) shredder {
	c := &column{name: name}
	parent.children = append(parent.children, c)
	return s.column(c, t, p.in(name))
}

// column makes c the column of a type.
func (s *shredding) column(c *column, t reflect.Type, p place) shredder {
	if slices.Contains(p.types, t) || len(p.path) > maxDepth {
		refuse("the column %.60q is nested without end, or more than %d deep", p, maxDepth)
	}
	p.types = append(slices.Clip(p.types), t)
	inner, optional := record.Required(t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return nullable(c, s.column(c, inner, p), func(at unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(at) })
	case optional:
		present := t.Field(1).Offset
		return nullable(c, s.column(c, inner, p), func(at unsafe.Pointer) unsafe.Pointer {
			if *(*bool)(unsafe.Add(at, present)) {
				return at
			}
			return nil
		})
	case kind == reflect.Slice || kind == reflect.Map: // Either starts with a pointer that is nil if it is.
		return nullable(c, s.nonNull(c, t, p), func(at unsafe.Pointer) unsafe.Pointer {
			if *(*unsafe.Pointer)(at) != nil {
				return at
			}
			return nil
		})
	}
	return s.nonNull(c, t, p)
}

// nullable passes on what held finds at each address, which is nil for a null.
func nullable(c *column, shred shredder, held func(unsafe.Pointer) unsafe.Pointer) shredder {
	c.optional = true
	var at []unsafe.Pointer
	var defs []uint8
	return func(e entries, offset uintptr) {
		at, defs = append(at[:0], e.at...), append(defs[:0], e.defs...)
		for i := range at {
			if at[i] != nil {
				at[i], defs[i] = held(unsafe.Add(at[i], offset)), c.defined-1
			}
		}
		shred(entries{at, defs, e.reps}, 0)
	}
}

func (s *shredding) nonNull(c *column, t reflect.Type, p place) shredder {
	switch kind := t.Kind(); {
	case record.HasColumns(t):
		return s.fields(c, t, record.Members(t, "parquet"), p)
	case record.IsText(t):
		return s.leaf(c, t, p)
	case kind == reflect.Map:
		return s.maps(c, t, p)
	case kind != reflect.Slice && kind != reflect.Array || isBytes(t):
		return s.leaf(c, t, p)
	}
	c.kind = listKind
	return lists(c, s.child(c, "element", t.Elem(), p.in(listWrapper)), t.Elem().Size(), items(t))
}

// items returns a function that locates those of a slice or an array.
func items(t reflect.Type) func(unsafe.Pointer) (unsafe.Pointer, int) {
	if t.Kind() == reflect.Array {
		return func(at unsafe.Pointer) (unsafe.Pointer, int) { return at, t.Len() }
	}
	return func(at unsafe.Pointer) (unsafe.Pointer, int) {
		return (*batch.Header)(at).Base, (*batch.Header)(at).Len
	}
}

func lists(c *column, shred shredder, size uintptr, items func(unsafe.Pointer) (unsafe.Pointer, int)) shredder {
	var out entries
	add := func(at unsafe.Pointer, def, rep uint8) {
		if len(out.at) == batch.Rows {
			shred(out, 0)
			out = out.slice(0, 0)
		}
		out.add(at, def, rep)
	}
	return func(e entries, offset uintptr) {
		out = out.slice(0, 0)
		for i, at := range e.at {
			if at == nil {
				add(nil, e.defs[i], e.reps[i])
				continue
			}
			first, n := items(unsafe.Add(at, offset))
			if n == 0 {
				first = nil
			}
			add(first, c.defined, e.reps[i])
			for item := 1; item < n; item++ {
				add(unsafe.Add(first, uintptr(item)*size), 0, c.repeats+1)
			}
		}
		shred(out, 0)
	}
}

// maps writes each as a list of pairs in the order of the keys, so that equal rows give equal files.
func (s *shredding) maps(c *column, t reflect.Type, p place) shredder {
	var order func(a, b reflect.Value) int
	switch key := reflect.Zero(t.Key()); {
	case key.CanInt():
		order = func(a, b reflect.Value) int { return cmp.Compare(a.Int(), b.Int()) }
	case key.CanUint():
		order = func(a, b reflect.Value) int { return cmp.Compare(a.Uint(), b.Uint()) }
	case key.Kind() == reflect.String:
		order = func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }
	default:
		refuse("the column %.60q is a %v, and the keys of a map must be strings or integers", p, t)
	}
	pair := reflect.StructOf([]reflect.StructField{
		{Name: "Key", Type: t.Key(), Tag: `parquet:"key"`}, {Name: "Value", Type: t.Elem(), Tag: `parquet:"value"`},
	})
	c.kind = mapKind
	return lists(c, s.child(c, "key_value", pair, p), pair.Size(), func(at unsafe.Pointer) (unsafe.Pointer, int) {
		m := reflect.NewAt(t, at).Elem()
		keys := m.MapKeys()
		slices.SortFunc(keys, order)
		pairs := reflect.MakeSlice(reflect.SliceOf(pair), len(keys), len(keys))
		for i, key := range keys {
			pairs.Index(i).Field(0).Set(key)
			pairs.Index(i).Field(1).Set(m.MapIndex(key))
		}
		return pairs.UnsafePointer(), len(keys)
	})
}
