package rt

import (
	"fmt"
	"os"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
)

// Print is the built-in print, or println, of arguments that are shapes.
func Print(args []reflect.Value, line bool) {
	var text []byte
	for i, arg := range args {
		if line && i > 0 {
			text = append(text, ' ')
		}
		switch v := arg.Interface().(type) {
		case unsafe.Pointer:
			text = fmt.Appendf(text, "%p", v)
		case goruntime.Iface:
			text = fmt.Appendf(text, "(%p,%p)", v.Tab, v.Data)
		default:
			if arg.Kind() == reflect.Slice {
				text = fmt.Appendf(text, "[%d/%d]%p", arg.Len(), arg.Cap(), v)
			} else {
				text = fmt.Append(text, v)
			}
		}
	}
	if line {
		text = append(text, '\n')
	}
	_, _ = os.Stderr.Write(text)
}
