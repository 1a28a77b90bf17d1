package lineage

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/value/udf"
)

// explain turns what a task panicked with into its error. It runs on top of the panicking stack.
func (t *Task) explain(recovered any) error {
	if inner, ok := recovered.(explained); ok {
		return inner.error
	}
	if a, ok := recovered.(abort); ok {
		return fmt.Errorf("%s, partition %d: %w", t.Running.Describe(), t.Partition, a.err)
	}
	var cause error
	var trace []string
	cell := host.Current()
	if cell != nil {
		cause, trace = cell.Halted(), cell.Trace()
	}
	switch v := recovered.(type) {
	case nil:
		if cause == nil {
			cause = errors.New("the function ended its goroutine (runtime.Goexit)")
		}
	case error:
		cause = fmt.Errorf("panic: %w", v)
	default:
		cause = fmt.Errorf("panic: %v", v)
	}
	culprit, element := t.Running, ""
	if c := t.calling; c != nil {
		culprit, element = c.dataset, c.arguments()
	}
	if len(trace) == 0 && (cell == nil || t.calling == nil) {
		trace = goTrace()
	}
	lines := ""
	for _, line := range trace {
		lines += "\n\t" + line
	}
	return fmt.Errorf("%s, partition %d%s: %w%s", culprit.Describe(), t.Partition, element, cause, lines)
}

// arguments shows what the failed call was given, unless that was a whole partition.
func (c *Caller) arguments() string {
	if strings.Contains(c.dataset.Operator, "Partitions") || c.dataset.Operator == "ForeachPartition" {
		return ""
	}
	var shown []string
	for i := range c.fn.Type.NumIn() {
		var b brief
		b.write(reflect.NewAt(c.fn.Type.In(i), udf.At(&c.columns[i], c.at)).Elem())
		shown = append(shown, b.String())
	}
	if len(shown) == 1 {
		return ", element " + shown[0]
	}
	return ", elements " + strings.Join(shown, " and ")
}

// brief prints the start of a value. Unlike fmt it calls no method of the user's and stops early, so the value may be
// huge, cyclic or the very thing that breaks its String method.
type brief struct{ strings.Builder }

const briefLength = 120

func (b *brief) write(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if b.printf("%.*q", briefLength, v.String()); v.Len() > briefLength {
			b.printf("...")
		}
	case reflect.Struct:
		b.list("{", "}", v.NumField(), func(i int) {
			b.printf("%s:", v.Type().Field(i).Name)
			b.write(v.Field(i))
		})
	case reflect.Slice, reflect.Array:
		b.list("[", "]", v.Len(), func(i int) { b.write(v.Index(i)) })
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			b.printf("nil")
		} else if v.Kind() == reflect.Pointer {
			b.list("&", "", 1, func(int) { b.write(v.Elem()) })
		} else {
			b.write(v.Elem())
		}
	case reflect.Map:
		b.printf("map of %d", v.Len())
	default:
		b.scalar(v)
	}
}

func (b *brief) scalar(v reflect.Value) {
	switch {
	case v.CanInt():
		b.printf("%d", v.Int())
	case v.CanUint():
		b.printf("%d", v.Uint())
	case v.CanFloat():
		b.printf("%g", v.Float())
	case v.CanComplex():
		b.printf("%g", v.Complex())
	case v.Kind() == reflect.Bool:
		b.printf("%t", v.Bool())
	default:
		b.printf("%v", v.Type())
	}
}

func (b *brief) printf(format string, args ...any) { _, _ = fmt.Fprintf(b, format, args...) }

func (b *brief) list(open, end string, n int, item func(int)) {
	b.printf("%s", open)
	for i := range n {
		if i > 0 {
			b.printf(" ")
		}
		if b.Len() > briefLength {
			b.printf("...")
			break
		}
		item(i)
	}
	b.printf("%s", end)
}

// loops is the folder of the code that calls users' functions, as stack frames spell it.
var loops = func() string {
	entry := reflect.ValueOf(udf.Reflect).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	return path.Dir(file)
}()

// goTrace lists the compiled frames from a panic up to the operator that called the function.
func goTrace() []string {
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(4, stack[:])])
	var lines []string
	for more := true; more && len(lines) < 8; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if path.Dir(frame.File) == loops {
			break
		}
		if !strings.HasPrefix(frame.Function, "runtime.") {
			lines = append(lines, fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line))
		}
	}
	return lines
}
