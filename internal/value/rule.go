// Package value holds the one rule for whether a Go value is copied, shared or refused, and the walks that follow it:
// copying, measuring, digesting and encoding.
//
// The rule is decided by type. A program's own types are data, unexported fields and all. The unexported fields of
// a library's type are rebuilt only where that is known to be safe, since they may point to things that the library
// compares by address.
package value

import (
	"cmp"
	"context"
	"io"
	"reflect"
	"sync"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Class says what becomes of a value that something points to.
type Class uint8

// Those before Constant are copied, and the rest are shared.
const (
	// Data is copied with all that it refers to.
	Data Class = iota
	// Guarded is data with a lock of its own, or an object of Sluice's. A function that captures it shares it.
	Guarded
	// Coded is a library's object that is copied through its own encoding.
	Coded
	// Constant is what nothing changes, and whose address may matter, such as an error or a regular expression.
	Constant
	// Sealed is a library's object that can be changed and cannot be copied.
	Sealed
	// Live stands for something of this process, such as a file or a lock.
	Live
)

// Rule is what has been decided for a type.
type Rule struct {
	Class Class
	// Local, unless it is "", says why tasks in other processes cannot share the value, and what to do about it.
	Local string

	// closed says that assignment is the only way to copy the unexported fields.
	closed bool
	// portable says that another process may rebuild them nonetheless.
	portable bool
}

// Copied reports whether a pointer to the type is followed when rows are copied.
func (r Rule) Copied() bool { return r.Class < Constant }

// Rebuildable reports whether another process may make a value from its fields.
func (r Rule) Rebuildable() bool { return !r.closed || r.portable }

var rules sync.Map

// RuleOf returns the rule for t.
func RuleOf(t reflect.Type) Rule {
	known, ok := rules.Load(t)
	if !ok {
		known, _ = rules.LoadOrStore(t, decide(t))
	}
	return known.(Rule)
}

func decide(t reflect.Type) Rule {
	var r Rule
	switch owner := ownerOf(t); {
	case t == batchLayout || hasMarker[udf.Driver](t):
		return Rule{Class: Live, closed: true}
	case IsShared(t):
		return Rule{Class: Constant}
	case owner == "" || isOwn(owner):
		r = ownRule(t, owner)
	default:
		r = libraryRule(t, owner)
	}
	if r.Class != Live && implements[error](t) && !t.Implements(errorType) {
		r.Class = Constant // It may be a sentinel.
	}
	return r
}

// ownRule is for a type with no hidden part, or whose hidden parts are the program's.
func ownRule(t reflect.Type, owner string) Rule {
	if t.Kind() == reflect.Struct && within(owner, sluiceModule) && t.Name() != "" && !isTest(owner) {
		return Rule{Class: max(Guarded, lockClass(t))}
	}
	if !isOwn(t.PkgPath()) && t.PkgPath() != "" && t.Kind() == reflect.Struct && owner == "" {
		return Rule{Class: lockClass(t), Local: whyLocal(t, t.PkgPath())}
	}
	return Rule{Class: lockClass(t)}
}

// lockClass is Guarded for a type that holds a lock or an atomic, and Sealed for one that holds more of package sync
// than assignment can copy.
func lockClass(t reflect.Type) (class Class) {
	switch owner := ownerOf(t); {
	case t.Kind() == reflect.Array && t.Len() > 0:
		return lockClass(t.Elem())
	case t.Kind() != reflect.Struct:
	case owner == "sync" && !batch.TypeOf(t).Flat:
		return Sealed
	case owner == "sync" || owner == "sync/atomic":
		return Guarded
	default:
		for f := range t.Fields() {
			class = max(class, lockClass(f.Type))
		}
	}
	return class
}

func libraryRule(t reflect.Type, owner string) Rule {
	local := whyLocal(t, owner)
	if r, ok := knownRule(t, owner); ok {
		r.Local = local
		return r
	}
	plain := hidesOnlyData(t, map[reflect.Type]bool{})
	r := Rule{Class: Sealed, Local: local, closed: !plain}
	switch mutable := isMutable(t); {
	case implements[io.Closer](t) || implements[context.Context](t) || holdsChannel(t):
		r.Class, r.closed = Live, true
	case lockClass(t) != Data, local != "" && !plain:
	case !mutable:
		r.Class = Constant
	case plain:
		r.Class = Data
	case codingOf(t, binaryCodings) != nil:
		r.Class = Coded
	}
	return r
}

func holdsChannel(t reflect.Type) bool {
	for f := range t.Fields() {
		if f.Type.Kind() == reflect.Chan {
			return true
		}
	}
	return false
}

// hidesOnlyData reports whether nothing in t's unexported fields can be compared by address.
func hidesOnlyData(t reflect.Type, seen map[reflect.Type]bool) bool {
	for f := range t.Fields() {
		if !f.IsExported() && !isPlain(f.Type, seen) {
			return false
		}
	}
	return true
}

func isPlain(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || batch.TypeOf(t).Flat || t.Kind() == reflect.String || t == errorType {
		return true
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return isPlain(t.Elem(), seen)
	case reflect.Map:
		return isPlain(t.Key(), seen) && isPlain(t.Elem(), seen)
	case reflect.Pointer:
		return isKnownData(t.Elem())
	case reflect.Struct:
		if isKnownData(t) {
			return true
		}
		for f := range t.Fields() {
			if !isPlain(f.Type, seen) {
				return false
			}
		}
		return true
	}
	return false
}

// ownerOf returns the package that declares a struct's unexported fields, or "" if it has none. That is not the
// package of a type defined as another's.
func ownerOf(t reflect.Type) (path string) {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Name != "_" || t.NumField() == 1 {
				path = cmp.Or(path, f.PkgPath)
			}
		}
	}
	return path
}

// IsOpaque reports whether t is a struct whose insides are the business of a library, or of Sluice.
func IsOpaque(t reflect.Type) bool {
	owner := ownerOf(t)
	return owner != "" && (!isOwn(owner) || within(owner, sluiceModule) && !isTest(owner))
}

// SharedByCapture reports whether a function that captures a variable of type t, or a slice of them, shares it with
// the code around it. A value that is used without its address, such as a time, is fixed instead.
func SharedByCapture(t reflect.Type) bool {
	switch class := RuleOf(t).Class; {
	case class == Data || class == Coded:
		return false
	case lockClass(t) != Data:
		return true
	}
	return IsOpaque(t) && !usedByValue(t)
}

// IsShared reports whether t is a struct marked by udf.Shared.
func IsShared(t reflect.Type) bool { return hasMarker[udf.Shared](t) }

// IsDriver reports whether t points to a struct marked by udf.Driver.
func IsDriver(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && hasMarker[udf.Driver](t.Elem())
}

func hasMarker[M any](t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).Type == reflect.TypeFor[M]()
}

// sharedRow is algo.SharedRow: the promise that nothing writes to a value once it is a row.
type sharedRow interface{ SharedRow() }

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

var (
	anyType     = reflect.TypeFor[any]()
	errorType   = reflect.TypeFor[error]()
	batchType   = reflect.TypeFor[batch.Batch]()
	batchLayout = reflect.TypeFor[batch.Type]()
)
