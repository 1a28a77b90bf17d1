package randprog

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	signed kind = iota
	unsigned
	float
	text
	complexNumber
	boolean
	array
	slice
	mapping
	pointer
	structure
	callable
	iface
)

type typ struct {
	name      string
	kind      kind
	bits      int
	length    int
	key, elem *typ
	fields    []field

	// large says that the type holds a long array, of which one level is enough.
	large bool
	// opaque says that fmt may print an address or a cycle, and loose that == may not compile or may panic.
	opaque, loose bool
	// dynamic says that the type holds an interface.
	dynamic bool
	// methods says that the type has Get, and its pointer has set.
	methods, isError bool
	// parameter marks a type parameter, which stands for several types of its kind.
	parameter bool
}

type field struct {
	name string
	typ  *typ
}

func (t *typ) String() string { return t.name }

func (t *typ) isInteger() bool    { return t.kind <= unsigned }
func (t *typ) isReal() bool       { return t.kind <= float }
func (t *typ) isOrdered() bool    { return t.kind <= text }
func (t *typ) isComparable() bool { return !t.loose }

// isPlain reports whether an interface may hold the type and still be printed.
func (t *typ) isPlain() bool { return !t.opaque && !t.dynamic }

func (t *typ) holds(part *typ) *typ {
	t.large, t.opaque = t.large || part.large, t.opaque || part.opaque
	t.loose, t.dynamic = t.loose || part.loose, t.dynamic || part.dynamic
	return t
}

var (
	intType     = &typ{name: "int", kind: signed, bits: 64}
	runeType    = &typ{name: "int32", kind: signed, bits: 32}
	byteType    = &typ{name: "uint8", kind: unsigned, bits: 8}
	boolType    = &typ{name: "bool", kind: boolean}
	stringType  = &typ{name: "string", kind: text}
	float32Type = &typ{name: "float32", kind: float, bits: 32}
	float64Type = &typ{name: "float64", kind: float, bits: 64}
	anyType     = &typ{name: "any", kind: iface, loose: true, dynamic: true}
	getterType  = &typ{name: "Getter", kind: iface, loose: true, dynamic: true, opaque: true}
	pairType    = (&typ{
		name: "Pair[int, string]", kind: structure, methods: true, fields: []field{{"First", intType}, {"second", stringType}},
	})
)

func basicTypes() []*typ {
	return []*typ{
		intType, runeType, byteType, boolType, stringType, float32Type, float64Type, anyType, getterType, pairType,
		{name: "int8", bits: 8}, {name: "int16", bits: 16}, {name: "int64", bits: 64},
		{name: "uint16", kind: unsigned, bits: 16}, {name: "uint32", kind: unsigned, bits: 32},
		{name: "uint64", kind: unsigned, bits: 64}, {name: "uint", kind: unsigned, bits: 64},
		{name: "uintptr", kind: unsigned, bits: 64},
		{name: "complex64", kind: complexNumber, bits: 64}, {name: "complex128", kind: complexNumber, bits: 128},
		sliceOf(byteType), sliceOf(runeType),
	}
}

func sliceOf(elem *typ) *typ {
	return (&typ{name: "[]" + elem.name, kind: slice, elem: elem, loose: true}).holds(elem)
}

func pointerTo(elem *typ) *typ {
	// Pointers to variables of no size may or may not be equal.
	return &typ{name: "*" + elem.name, kind: pointer, elem: elem, opaque: true, loose: true, large: elem.large}
}

// typeWhere picks a type in scope, favouring the program's own. Some basic type must pass the test.
func (g *generator) typeWhere(test func(*typ) bool) *typ {
	candidates := slices.DeleteFunc(slices.Clone(g.types), func(t *typ) bool { return !test(t) })
	return candidates[max(g.IntN(len(candidates)), g.IntN(len(candidates)))]
}

func (g *generator) someType() *typ { return g.typeWhere(func(*typ) bool { return true }) }

func (g *generator) ofKind(k kind) *typ { return g.typeWhere(func(t *typ) bool { return t.kind == k }) }

// composite returns a new type without a name.
func (g *generator) composite() *typ {
	elem := g.someType()
	switch g.IntN(9) {
	case 0, 1:
		length := pick(g, 1, 2, 3, 40)
		if elem.large {
			length = 2
		}
		return (&typ{name: fmt.Sprintf("[%d]%s", length, elem), kind: array, length: length, elem: elem, large: length > 3}).holds(elem)
	case 2:
		return sliceOf(elem)
	case 3:
		key := g.typeWhere(func(t *typ) bool { return t.isInteger() || t.kind == text || t.kind == boolean || t == pairType })
		return (&typ{name: fmt.Sprintf("map[%s]%s", key, elem), kind: mapping, key: key, elem: elem, loose: true}).holds(elem)
	case 4:
		return pointerTo(elem)
	case 5:
		key := g.someType()
		return &typ{name: fmt.Sprintf("func(%s) %s", key, elem), kind: callable, key: key, elem: elem, opaque: true, loose: true}
	case 6:
		second := g.someType()
		pair := &typ{name: fmt.Sprintf("Pair[%s, %s]", elem, second), kind: structure, methods: true}
		pair.fields = []field{{"First", elem}, {"second", second}}
		return pair.holds(elem).holds(second)
	}
	return g.newStruct(nil)
}

// newStruct returns a struct type, which may refer to self if that is not nil.
func (g *generator) newStruct(self *typ) *typ {
	t := &typ{kind: structure}
	var lines []string
	for i := range 1 + g.IntN(4) {
		f := field{g.name(pick(g, "F", "F", "f")), g.someType()}
		if self != nil && g.oneIn(6) {
			f.typ = pick(g, pointerTo(self), sliceOf(self))
			f.typ.opaque = true
		}
		line := f.name + " " + f.typ.name + pick(g, "", "", " `json:\",omitempty\"`", fmt.Sprintf(" `json:\"k%d\"`", i))
		if f.typ.methods && !t.methods && !f.typ.isError {
			f.name, _, _ = strings.Cut(f.typ.name, "[")
			if !strings.HasPrefix(f.name, "struct") {
				line, t.methods = f.typ.name, true
			} else {
				f.name, _, _ = strings.Cut(line, " ")
			}
		}
		t.holds(f.typ)
		t.fields, lines = append(t.fields, f), append(lines, line)
	}
	t.name = "struct{ " + strings.Join(lines, "; ") + " }"
	return t
}

// newNamed returns a named type and its declaration.
func (g *generator) newNamed() (*typ, string) {
	t := &typ{}
	base := pick(g, g.composite(), g.newStruct(t.named(g.name("T"))), g.typeWhere(func(t *typ) bool { return t.kind <= boolean }))
	name := t.name
	*t = *base
	// Only the methods of an embedded field carry over.
	t.methods, t.isError = t.methods && strings.HasPrefix(base.name, "struct"), false
	return t.named(name), fmt.Sprintf("type %s %s", name, base)
}

func (t *typ) named(name string) *typ {
	t.name = name
	return t
}

func (g *generator) addType() {
	if g.oneIn(3) {
		g.types = append(g.types, g.composite())
		return
	}
	t, declaration := g.newNamed()
	g.declare("%s", declaration)
	g.types = append(g.types, t)
	if t.kind != pointer && !g.oneIn(4) {
		g.declareMethods(t)
	}
}
