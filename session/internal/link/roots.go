package link

import (
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// maxRootSteps keeps a huge structure from slowing every cell.
const maxRootSteps = 200_000

// rootFinder looks through the session's variables for data sets.
type rootFinder struct {
	mayHold map[reflect.Type]bool
	seen    map[typedPointer]bool
	steps   int

	roots    []scheduler.Root
	complete bool
}

// Roots returns the data sets that variables hold, and whether there can be no others. A variable that is itself an
// RDD comes before one that merely contains it.
func (l *Linker) Roots() (roots []scheduler.Root, complete bool) {
	f := &rootFinder{mayHold: l.mayHoldData, seen: map[typedPointer]bool{}, complete: true}
	// A goroutine of the user's may be changing a variable, and a torn value can point anywhere.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	err := l.locked(func() {
		for _, name := range slices.Sorted(maps.Keys(l.names)) {
			if v := l.names[name].variable; v != nil {
				f.visit(name, v.Type, v.Address)
			}
		}
	})
	depth := func(r scheduler.Root) int { return strings.Count(r.Name, ".") + strings.Count(r.Name, "[") }
	slices.SortStableFunc(f.roots, func(a, b scheduler.Root) int { return depth(a) - depth(b) })
	return f.roots, f.complete && err == nil
}

var (
	nodeType    = reflect.TypeFor[*lineage.Node]()
	datasetType = reflect.TypeFor[*lineage.Dataset]()
)

// isForeign reports whether t belongs to a package that knows nothing of data sets, or to the engine's insides.
// Reading its fields could collide with that package's own goroutines.
func isForeign(t reflect.Type) bool {
	path := t.PkgPath()
	if t.Kind() != reflect.Struct || path == "" || path == "main" {
		return false
	}
	if !strings.HasPrefix(path, bind.Module+"/") {
		return true
	}
	return t == reflect.TypeFor[engine.Context]() || t == reflect.TypeFor[scheduler.Runtime]()
}

// holds reports whether a value of type t can lead to a data set.
func (f *rootFinder) holds(t reflect.Type) bool {
	known, ok := f.mayHold[t]
	if !ok {
		known = leadsToData(t, map[reflect.Type]bool{})
		f.mayHold[t] = known
	}
	return known
}

func leadsToData(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || isForeign(t) {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface, reflect.Func:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return t == nodeType || t == datasetType || leadsToData(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if leadsToData(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

func (f *rootFinder) visit(name string, t reflect.Type, at unsafe.Pointer) {
	if !f.holds(t) {
		return
	}
	if f.steps++; f.steps > maxRootSteps {
		f.complete = false
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			f.visit(member(name, t, field), field.Type, unsafe.Add(at, field.Offset))
		}
	case reflect.Array:
		f.elements(name, t.Elem(), at, t.Len())
	case reflect.Slice:
		f.elements(name, t.Elem(), (*goruntime.Slice)(at).Data, (*goruntime.Slice)(at).Len)
	case reflect.Interface:
		f.dynamic(name, t, *(*goruntime.Iface)(at))
	default:
		f.reference(name, t, *(*unsafe.Pointer)(at))
	}
}

// member names a field as the user would, which stops at a package's own fields.
func member(name string, of reflect.Type, field reflect.StructField) string {
	if of.PkgPath() == "" || of.PkgPath() == "main" || field.IsExported() {
		return extend(name, "."+field.Name)
	}
	return name
}

func extend(name, more string) string {
	if len(name) > 60 {
		return name
	}
	return name + more
}

func (f *rootFinder) elements(name string, t reflect.Type, first unsafe.Pointer, n int) {
	for i := 0; i < n && f.complete; i++ {
		f.visit(extend(name, fmt.Sprintf("[%d]", i)), t, unsafe.Add(first, uintptr(i)*t.Size()))
	}
}

func (f *rootFinder) dynamic(name string, iface reflect.Type, v goruntime.Iface) {
	if v.Tab == nil {
		return
	}
	if t := goruntime.TypeAt(goruntime.Dynamic(iface, v.Tab)); goruntime.Direct(t) {
		f.visit(name, t, unsafe.Pointer(&v.Data))
	} else {
		f.visit(name, t, v.Data)
	}
}

// reference follows a pointer, a map or a function.
func (f *rootFinder) reference(name string, t reflect.Type, p unsafe.Pointer) {
	switch {
	case p == nil:
	case t == nodeType:
		f.reference(name, datasetType, unsafe.Pointer((*lineage.Node)(p).Dataset))
	case t == datasetType:
		f.roots = append(f.roots, scheduler.Root{Name: name, Dataset: (*lineage.Dataset)(p)})
	case f.seen[typedPointer{t, p}]:
	default:
		f.seen[typedPointer{t, p}] = true
		f.follow(name, t, p)
	}
}

func (f *rootFinder) follow(name string, t reflect.Type, p unsafe.Pointer) {
	switch t.Kind() {
	case reflect.Pointer:
		f.visit(name, t.Elem(), p)
	case reflect.Map:
		for key, elem := range goruntime.MapEntries(reflect.NewAt(t, unsafe.Pointer(&p)).Elem()) {
			if f.visit(extend(name, keyText(key)), t.Elem(), rtype.Spill(elem)); !f.complete {
				break
			}
		}
	case reflect.Func:
		if c := rt.ClosureOf(p); c != nil {
			origin := originOf(c.Code)
			for i, free := range c.Free {
				f.visit(name, origin.Type(origin.fn.FreeVars[i].Type()), rtype.Spill(free))
			}
		}
	}
}

// keyText calls none of the user's methods.
func keyText(key reflect.Value) string {
	switch {
	case key.Kind() == reflect.String:
		return fmt.Sprintf("[%.20q]", key.String())
	case key.CanInt():
		return fmt.Sprintf("[%d]", key.Int())
	}
	return "[…]"
}

type typedPointer struct {
	typ     reflect.Type
	address unsafe.Pointer
}
