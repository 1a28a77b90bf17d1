package value

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Foreign does for an encoding that leaves the process what Kept does for one that stays.
type Foreign interface {
	// StandIn returns what is to be encoded in the place of a value that has only an identity, and is not zero.
	StandIn(v reflect.Value) (any, error)
	// Restore is its inverse. An invalid result stands for zero.
	Restore(standIn any, t reflect.Type) (reflect.Value, error)
	TypeName(t reflect.Type) (string, error)
	TypeNamed(name string) (reflect.Type, error)
}

// Export appends an encoding of the rows that another process of this program can import. Fields tagged `ship:"-"`
// are left out.
func Export(data []byte, rows batch.Batch, foreign Foreign) (extended []byte, err error) {
	defer catch(&err)
	e := encoder{data: data, foreign: foreign}
	e.run(shapeOf(rows.Type.Go, exported), rows.Base, rows.Len, 0)
	return e.data, nil
}

// Import rebuilds the n rows at the start of data, and returns what follows them.
func Import(t *batch.Type, n int, data []byte, foreign Foreign) (rows batch.Batch, rest []byte, err error) {
	defer catch(&err)
	rows = t.Make(n)
	d := decoder{data: data, foreign: foreign}
	d.run(shapeOf(t.Go, exported), rows.Base, n, 0)
	return rows, d.data, nil
}

// refusal is the panic by which a walk is abandoned.
type refusal struct{ error }

func must[T any](v T, err error) T {
	if err != nil {
		panic(refusal{err})
	}
	return v
}

func catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case refusal:
		*err = p.error
	default:
		panic(p)
	}
}

// HasContent reports whether Export writes a value of type t itself, and not a stand-in.
func HasContent(t reflect.Type) bool { return shapeOf(t, exported).kind != opaque }

var (
	timeType     = reflect.TypeFor[time.Time]()
	locationType = reflect.TypeFor[time.Location]()
)

// withoutClock drops a time's reading of this process's monotonic clock, which Sub and Before would prefer.
func withoutClock(p unsafe.Pointer) unsafe.Pointer {
	return unsafe.Pointer(new((*time.Time)(p).Round(0)))
}

func (e *encoder) standIn(s *shape, p unsafe.Pointer, depth int) {
	switch v := s.value(p); {
	case depth > maxDepth:
		panic(refusal{fmt.Errorf("a value is nested more than %d deep", maxDepth)})
	case v.Kind() == reflect.Pointer && !e.refer(reference{to: v.UnsafePointer(), as: s.typ}):
	case v.IsZero():
		e.number(null)
	default:
		e.exportBoxed(shapeOf(anyType, exported), unsafe.Pointer(new(must(e.foreign.StandIn(v)))), depth+1)
	}
}

func (d *decoder) restore(s *shape, p unsafe.Pointer, depth int) {
	slot := -1
	if s.typ.Kind() == reflect.Pointer {
		switch n := d.number(); {
		case n == null:
			return
		case n >= earlier:
			*(*unsafe.Pointer)(p) = d.seen[n-earlier]
			return
		}
		slot, d.seen = len(d.seen), append(d.seen, nil)
	}
	var standIn any
	if d.importBoxed(shapeOf(anyType, exported), unsafe.Pointer(&standIn), depth+1); standIn != nil {
		if v := must(d.foreign.Restore(standIn, s.typ)); v.IsValid() {
			s.value(p).Set(v)
		}
	}
	if slot >= 0 {
		d.seen[slot] = *(*unsafe.Pointer)(p)
	}
}

// A boxed value is written as null, as boxedError and a stand-in, or as firstType plus the number of its type. The
// type's name follows the first use of the number.
const (
	boxedError = iota + 1
	firstType
)

func (e *encoder) exportBoxed(s *shape, p unsafe.Pointer, depth int) {
	v := s.value(p).Elem()
	if !v.IsValid() {
		e.number(null)
		return
	}
	inner := shapeOf(v.Type(), exported)
	if inner.kind == opaque && v.Type().Implements(errorType) { // It may come back as another type of error.
		e.number(boxedError)
		e.standIn(shapeOf(errorType, exported), unsafe.Pointer(new(v.Interface().(error))), depth)
		return
	}
	if i := slices.Index(e.kept.shapes, inner); i >= 0 {
		e.number(firstType + i)
	} else {
		name := must(e.foreign.TypeName(inner.typ))
		e.number(firstType + len(e.kept.shapes))
		e.number(len(name))
		e.data, e.kept.shapes = append(e.data, name...), append(e.kept.shapes, inner)
	}
	held := reflect.New(inner.typ)
	held.Elem().Set(v)
	e.run(inner, held.UnsafePointer(), 1, depth)
}

func (d *decoder) importBoxed(s *shape, p unsafe.Pointer, depth int) {
	switch n := d.number(); n {
	case null:
	case boxedError:
		s.value(p).Set(d.make(shapeOf(errorType, exported), depth).Elem())
	default:
		if n-firstType == len(d.kept.shapes) {
			length := d.number()
			d.kept.shapes = append(d.kept.shapes, shapeOf(must(d.foreign.TypeNamed(string(d.data[:length]))), exported))
			d.data = d.data[length:]
		}
		s.value(p).Set(d.make(d.kept.shapes[n-firstType], depth))
	}
}
