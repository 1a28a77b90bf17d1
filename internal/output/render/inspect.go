package render

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/output/numeral"
)

var timeType, anyType = reflect.TypeFor[time.Time](), reflect.TypeFor[any]()

// maxSorted is how many map entries are read, for one displayed value, in order to find the smallest keys.
const maxSorted = 200_000

// addressable returns v, or a copy of it whose address can be taken.
func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	duplicate := reflect.New(v.Type()).Elem()
	duplicate.Set(v)
	return duplicate
}

// field returns a field of the struct v. Its methods can be called even if it is unexported.
func field(v reflect.Value, i int) reflect.Value {
	if f := v.Field(i); f.CanInterface() {
		return f
	}
	f := addressable(v).Field(i)
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

func isNilPointer(v reflect.Value) bool { return v.Kind() == reflect.Pointer && v.IsNil() }

// formatsItself reports whether fmt would print a t through one of its methods.
func formatsItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[fmt.Stringer]()) ||
		t.Implements(reflect.TypeFor[error]()) ||
		t.Implements(reflect.TypeFor[fmt.Formatter]())
}

// holdsLock reports whether t is a struct with a mutex in it.
func holdsLock(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		if inner := pointee(f.Type); inner == reflect.TypeFor[sync.Mutex]() || inner == reflect.TypeFor[sync.RWMutex]() || holdsLock(f.Type) {
			return true
		}
	}
	return false
}

// pointee returns what t points to, or t if it is not a pointer.
func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func number(v reflect.Value) (float64, bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return Float(v), true
	}
	return 0, false
}

// Float returns a floating-point value as it is written, whatever its size.
func Float(v reflect.Value) float64 {
	if v.Kind() == reflect.Float32 {
		return numeral.Widen(float32(v.Float()))
	}
	return v.Float()
}

// IsEnumeration tells an integer that prints as a name, such as time.Month, from one that prints with its unit.
func IsEnumeration(t reflect.Type) bool {
	zero := reflect.Zero(t)
	if !zero.CanInt() && !zero.CanUint() || !formatsItself(t) {
		return false
	}
	text := strings.TrimLeftFunc(fmt.Sprint(zero), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return text == "" || text[0] < '0' || text[0] > '9'
}

// Entries returns all the keys of a map in order, and their values.
func Entries(m reflect.Value) (keys, values []reflect.Value) {
	entries, _ := (&sorter{}).entries(m, m.Len())
	for _, e := range entries {
		keys, values = append(keys, e.key), append(values, e.value)
	}
	return keys, values
}

type entry struct{ key, value reflect.Value }

// A sorter puts maps in key order, until it has read its budget of entries.
type sorter struct{ budget int }

// entries returns up to n entries of m in key order, and whether they are the first ones rather than a sample.
func (s *sorter) entries(m reflect.Value, n int) (entries []entry, first bool) {
	read := m.Len()
	if first = read <= s.budget || read <= n; !first {
		read = n
	}
	s.budget -= read
	for key, value := range goruntime.MapEntries(m) {
		if len(entries) == read {
			break
		}
		entries = append(entries, entry{key, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return CompareKeys(a.key, b.key) })
	return entries[:min(n, len(entries))], first
}

// CompareKeys orders two keys of one type. An absent one comes last.
func CompareKeys(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		x, y := a.Complex(), b.Complex()
		return cmp.Or(cmp.Compare(real(x), real(y)), cmp.Compare(imag(x), imag(y)))
	}
	switch a.Kind() {
	case reflect.String:
		return cmp.Compare(a.String(), b.String())
	case reflect.Bool:
		return falseFirst(a.Bool(), b.Bool())
	case reflect.Struct:
		return compareStructs(a, b)
	case reflect.Array:
		return compareParts(a.Len(), a.Index, b.Index)
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return falseFirst(!a.IsNil(), !b.IsNil())
		}
		if x, y := a.Elem().Type(), b.Elem().Type(); x != y {
			return cmp.Compare(x.String(), y.String())
		}
		return CompareKeys(a.Elem(), b.Elem())
	}
	return cmp.Compare(a.Pointer(), b.Pointer())
}

func compareStructs(a, b reflect.Value) int {
	switch {
	case a.Type() == timeType:
		return a.Interface().(time.Time).Compare(b.Interface().(time.Time))
	case IsOptional(a.Type()) && a.Field(1).Bool() != b.Field(1).Bool():
		return falseFirst(b.Field(1).Bool(), a.Field(1).Bool())
	}
	return compareParts(a.NumField(), func(i int) reflect.Value { return field(a, i) }, func(i int) reflect.Value { return field(b, i) })
}

func compareParts(n int, a, b func(int) reflect.Value) int {
	for i := range n {
		if order := CompareKeys(a(i), b(i)); order != 0 {
			return order
		}
	}
	return 0
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
