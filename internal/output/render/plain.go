package render

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/numeral"
)

// Limits on the text of one value.
const (
	maxElements  = 1000    // of one slice, array or map
	maxDepth     = 64      // of values within values
	maxTextBytes = 100_000 // of a string, or a method's result, that is the whole value
	maxListBytes = 20_000  // of any other value
)

// plain formats v as %+v does, except that it follows pointers, spells out control characters, and stops at a cycle
// or a limit and says so.
func plain(v any) string {
	rv := reflect.ValueOf(v)
	limit := maxListBytes
	if rv.Kind() == reflect.String || rv.IsValid() && formatsItself(rv.Type()) {
		limit = maxTextBytes
	}
	text, cut := newPrinter().format(rv, "", limit)
	switch {
	case cut != "":
		return mime.Lines(text) + "\n(cut short: " + cut + ")"
	case text == "" && rv.Kind() == reflect.String:
		return `""`
	}
	return mime.Lines(text)
}

// A printer formats values within a budget.
type printer struct {
	sorter
	out  strings.Builder
	room int                // bytes that may still be written; negative once the text is cut
	cut  string             // the first reason that something was left out
	path map[reference]bool // what is being printed, from the root down
	// brief writes numbers, times and lists as suits a cell of a table.
	brief bool
}

// A reference identifies what a pointer, slice or map refers to.
type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

func newPrinter() *printer {
	return &printer{sorter: sorter{budget: maxSorted}, path: map[reference]bool{}}
}

// format returns about limit bytes at most of v, which has the given display tag, and why it is cut short if it is.
func (p *printer) format(v reflect.Value, tag string, limit int) (text, cut string) {
	// Another goroutine may be changing v, and a half-written value can point anywhere.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			clear(p.path)
			text, cut = p.out.String()+"…", "the value changed while it was read"
		}
	}()
	p.out.Reset()
	p.room, p.cut = limit, ""
	p.tagged(v, tag, 0)
	return p.out.String(), p.cut
}

func (p *printer) full() bool { return p.room < 0 }

func (p *printer) write(s string) {
	if p.full() {
		return
	}
	if len(s) <= p.room {
		p.out.WriteString(s)
		p.room -= len(s)
		return
	}
	end := p.room
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	p.out.WriteString(s[:end] + "…")
	p.room = -1
	p.cut = cmp.Or(p.cut, "the value is too long")
}

func (p *printer) omit(mark, reason string) {
	p.cut = cmp.Or(p.cut, reason)
	p.write(mark)
}

func (p *printer) tagged(v reflect.Value, tag string, depth int) {
	if tag == tagBytes {
		if n, ok := number(reflect.Indirect(v)); ok {
			p.write(ByteSize(n))
			return
		}
	}
	p.value(v, depth)
}

func (p *printer) value(v reflect.Value, depth int) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch {
	case p.full():
	case !v.IsValid():
		p.write("<nil>")
	case depth > maxDepth:
		p.omit("…", "the value is nested too deeply")
	case v.Type() == reflect.TypeFor[reflect.Value]() && canUnwrap(v.Interface().(reflect.Value)):
		p.value(v.Interface().(reflect.Value), depth+1)
	case IsOptional(v.Type()) && v.Field(1).Bool():
		p.value(v.Field(0), depth+1)
	case IsOptional(v.Type()):
		p.write(numeral.Missing)
	case p.brief && v.Type() == timeType:
		p.write(numeral.Time(v.Interface().(time.Time)))
	case p.brief && v.CanFloat() && !formatsItself(v.Type()):
		p.write(numeral.Float(Float(v)))
	case formatsItself(v.Type()):
		p.method(v, depth)
	default:
		p.byKind(v, depth)
	}
}

func canUnwrap(v reflect.Value) bool { return v.IsValid() && v.CanInterface() }

func (p *printer) byKind(v reflect.Value, depth int) {
	switch v.Kind() {
	case reflect.String:
		p.write(v.String())
	case reflect.Struct:
		p.fields(v, depth)
	case reflect.Array:
		p.list(v, depth)
	case reflect.Slice:
		p.once(reference{v.Type(), v.Pointer(), v.Len()}, func() { p.list(v, depth) })
	case reflect.Map:
		p.once(reference{v.Type(), v.Pointer(), 0}, func() { p.mapping(v, depth) })
	case reflect.Pointer:
		p.once(reference{v.Type(), v.Pointer(), 0}, func() { p.pointer(v, depth) })
	default:
		p.write(fmt.Sprint(v.Interface()))
	}
}

// once prints a reference unless it is inside itself.
func (p *printer) once(ref reference, contents func()) {
	if p.path[ref] {
		p.omit("<cycle>", "the value contains itself")
		return
	}
	p.path[ref] = true
	contents()
	delete(p.path, ref)
}

func (p *printer) method(v reflect.Value, depth int) {
	defer func() {
		switch cause := recover(); {
		case cause == nil:
		case isNilPointer(v):
			p.write("<nil>")
		default:
			p.write("<formatting " + v.Type().String() + " panicked: ")
			// The cause's own method may panic too; the added depth soon ends that.
			p.value(reflect.ValueOf(cause), max(depth+1, maxDepth-2))
			p.write(">")
		}
	}()
	switch v := v.Interface().(type) {
	case fmt.Formatter:
		p.write(fmt.Sprint(v))
	case error:
		p.write(v.Error())
	case fmt.Stringer:
		p.write(v.String())
	}
}

func (p *printer) pointer(v reflect.Value, depth int) {
	switch {
	case v.IsNil():
		p.write("<nil>")
	case depth > 0 && holdsLock(v.Type().Elem()):
		// Other goroutines may be writing to it, and it is seldom data.
		p.write(fmt.Sprintf("%#x", v.Pointer()))
	default:
		p.write("&")
		p.value(v.Elem(), depth+1)
	}
}

func (p *printer) fields(v reflect.Value, depth int) {
	v = addressable(v)
	p.write("{")
	separator := ""
	for f := range v.Type().Fields() {
		if tag := f.Tag.Get(tagKey); tag != tagOmit {
			p.write(separator + f.Name + ":")
			p.tagged(field(v, f.Index[0]), tag, depth+1)
			separator = " "
		}
	}
	p.write("}")
}

func (p *printer) list(v reflect.Value, depth int) {
	p.write("[")
	p.elements(v.Len(), func(i int) { p.value(v.Index(i), depth+1) })
	p.write("]")
}

func (p *printer) mapping(v reflect.Value, depth int) {
	entries, _ := p.entries(v, min(maxElements, max(p.room, 0)))
	p.write("map[")
	p.elements(v.Len(), func(i int) {
		if i < len(entries) {
			p.value(entries[i].key, depth+1)
			p.write(":")
			p.value(entries[i].value, depth+1)
		}
	})
	p.write("]")
}

func (p *printer) elements(n int, element func(i int)) {
	for i := 0; i < min(n, maxElements) && !p.full(); i++ {
		if i > 0 && p.brief {
			p.write(", ")
		} else if i > 0 {
			p.write(" ")
		}
		element(i)
	}
	if n > maxElements {
		p.omit(" …", fmt.Sprintf("%d of %d elements shown", maxElements, n))
	}
}

// ByteSize formats a number of bytes in decimal units, such as "1.2 MB".
func ByteSize(n float64) string {
	if -1000 < n && n < 1000 {
		return fmt.Sprintf("%.0f B", n)
	}
	const prefixes = "kMGTPE"
	i := 0
	for n /= 1000; (n >= 999.95 || n <= -999.95) && i < len(prefixes)-1; n /= 1000 {
		i++
	}
	return fmt.Sprintf("%.1f %cB", n, prefixes[i])
}
