package value

import (
	"context"
	"encoding"
	"encoding/gob"
	"io"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// sluiceModule is the module that this package is internal to.
var sluiceModule, _, _ = strings.Cut(reflect.TypeFor[Rule]().PkgPath(), "/internal/")

var mainModule = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path != "" {
		return info.Main.Path
	}
	return "command-line-arguments"
})

func within(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

func isTest(path string) bool { return strings.HasSuffix(path, "_test") }

// isOwn reports whether a package is a cell, a part of the running program's module, or a part of Sluice.
func isOwn(path string) bool {
	return path == "main" || isTest(path) || within(path, mainModule()) || within(path, sluiceModule)
}

var (
	rebuilt  = Rule{Class: Data}
	assigned = Rule{Class: Data, closed: true}
	constant = Rule{Class: Constant, closed: true, portable: true}
	live     = Rule{Class: Live, closed: true}
)

// known has the rules that cannot be read off a type: for a type by name, or else for a package and those below it.
var known = map[string]Rule{
	"bytes": rebuilt, "container": rebuilt, "math/big": rebuilt, "math/rand": rebuilt, "strings": rebuilt, "time": rebuilt,
	"gonum.org/v1/gonum": rebuilt,

	"net/netip": assigned, "unique": assigned, "weak": assigned, "log/slog.Value": assigned, "reflect.Value": assigned,

	"regexp": constant, "strings.Replacer": constant, "time.Location": {Class: Constant, closed: true},

	"context": live, "errors": live, "expvar": live, "fmt": live, "internal": live, "os": live, "reflect": live,
	"runtime": live, "sync": live, "time.Ticker": live, "time.Timer": live,
}

func knownRule(t reflect.Type, owner string) (Rule, bool) {
	r, ok := known[owner+"."+t.Name()]
	for path := owner; !ok && path != ""; path = path[:max(0, strings.LastIndexByte(path, '/'))] {
		r, ok = known[path]
	}
	return r, ok
}

func isKnownData(t reflect.Type) bool {
	r, ok := knownRule(t, ownerOf(t))
	return ok && r.Class != Live
}

const (
	openInside = "Open it inside the function, or once for each partition with MapPartitions"
	giveBack   = "Return the value, or use an engine.Accumulator"
)

// whyLocal returns "" for a library's struct that means the same in every process.
func whyLocal(t reflect.Type, owner string) string {
	switch name := t.Name(); {
	case within(owner, "sync") || owner == "expvar":
		return "is not shared between processes. " + giveBack
	case owner == "hash/maphash":
		return "hashes differently in each process. Use hash/fnv or hash/crc32"
	case within(owner, "math/rand"):
		return "would give each worker the same numbers. Make one for each partition with MapPartitionsWithIndex"
	case implements[io.Closer](t):
		return "is open only in this process. " + openInside
	case implements[context.Context](t):
		return "belongs to this process. Make one inside the function"
	case implements[io.Writer](t) || name == "Writer" || name == "Encoder" || name == "Logger":
		return "would be written in a copy, and the writes lost. " + giveBack
	case implements[io.Reader](t) || name == "Reader" || name == "Decoder" || name == "Scanner":
		return "would be read again by each worker. " + openInside
	}
	return ""
}

// LocalPart returns the part of t that keeps a function which captures it from running in other processes, and the
// reason. It returns nil if there is none.
func LocalPart(t reflect.Type) (part reflect.Type, reason string) {
	seen := map[reflect.Type]bool{}
	for todo := []reflect.Type{t}; len(todo) > 0; {
		if t, todo = todo[0], todo[1:]; seen[t] {
			continue
		}
		switch seen[t] = true; {
		case t.Kind() == reflect.Chan:
			return t, "does not reach other processes. " + giveBack
		case RuleOf(t).Local != "":
			return t, RuleOf(t).Local
		case !IsOpaque(t):
			todo = append(todo, partsOf(t)...)
		}
	}
	return nil, ""
}

// partsOf returns the types that a value of type t holds or points to directly.
func partsOf(t reflect.Type) (parts []reflect.Type) {
	switch t.Kind() {
	case reflect.Map:
		return []reflect.Type{t.Key(), t.Elem()}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return []reflect.Type{t.Elem()}
	case reflect.Struct:
		for f := range t.Fields() {
			parts = append(parts, f.Type)
		}
	}
	return parts
}

// usedByValue reports whether most of a type's methods are on the value, as those of time.Time are.
func usedByValue(t reflect.Type) bool { return 2*t.NumMethod() > reflect.PointerTo(t).NumMethod() }

var (
	mutatorName = regexp.MustCompile(`^(Set|Add|Append|Push|Pop|Insert|Remove|Delete|Move|Put|Store|Reset|Init|Merge|Update|Write|Read|Next)(\p{Lu}|$)`)
	decoderName = regexp.MustCompile(`^(Unmarshal|Scan$|GobDecode$)`)
)

// isMutable reports whether a library lets its callers change a t in place, going by its fields and by the names and
// signatures of its methods. Even an enumeration can decode itself, so that does not count.
func isMutable(t reflect.Type) bool {
	if slices.ContainsFunc(slices.Collect(t.Fields()), reflect.StructField.IsExported) {
		return true
	}
	for m := range reflect.PointerTo(t).Methods() {
		if _, onValue := t.MethodByName(m.Name); onValue || decoderName.MatchString(m.Name) {
			continue
		}
		if results := m.Type.NumOut(); results == 0 || results == 1 && m.Type.Out(0) == errorType || mutatorName.MatchString(m.Name) {
			return true
		}
	}
	return false
}

// coding is a pair of methods by which a type encodes and decodes itself.
type coding struct {
	fits   func(reflect.Type) bool
	encode func(pointer any) ([]byte, error)
	decode func(pointer any, data []byte) error
}

func codingBy[E, D any](encode func(E) ([]byte, error), decode func(D, []byte) error) *coding {
	return &coding{
		fits:   func(t reflect.Type) bool { return implements[E](t) && implements[D](t) },
		encode: func(pointer any) ([]byte, error) { return encode(pointer.(E)) },
		decode: func(pointer any, data []byte) error { return decode(pointer.(D), data) },
	}
}

var (
	binaryCodings = []*coding{
		codingBy(encoding.BinaryMarshaler.MarshalBinary, encoding.BinaryUnmarshaler.UnmarshalBinary),
		codingBy(gob.GobEncoder.GobEncode, gob.GobDecoder.GobDecode),
	}
	allCodings = append(slices.Clip(binaryCodings), codingBy(encoding.TextMarshaler.MarshalText, encoding.TextUnmarshaler.UnmarshalText))
)

// codingOf returns nil for a struct with an embedded field, whose methods may be those of the field alone.
func codingOf(t reflect.Type, codings []*coding) *coding {
	i := slices.IndexFunc(codings, func(c *coding) bool { return c.fits(t) })
	if i < 0 || slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous }) {
		return nil
	}
	return codings[i]
}

func (s *shape) marshal(p unsafe.Pointer) ([]byte, error) {
	return s.coding.encode(reflect.NewAt(s.typ, p).Interface())
}

func (s *shape) unmarshal(p unsafe.Pointer, data []byte) error {
	s.value(p).SetZero()
	return s.coding.decode(reflect.NewAt(s.typ, p).Interface(), slices.Clone(data))
}
