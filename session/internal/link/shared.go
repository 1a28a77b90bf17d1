package link

import (
	"context"
	"go/types"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/reify"
)

// Embedded tasks share the library values that are used by address. On a cluster each worker has a copy, so those
// whose point is to be shared are refused, and so are calls that change the others.

const (
	openInside = "Open it inside the function, or once for each partition with MapPartitions"
	giveBack   = "Return the value, or use an engine.Accumulator"
)

// refuseSharedState refuses a captured variable of a type that only makes sense within one process.
func refuseSharedState(name string, t reflect.Type) {
	if part, reason := sharedState(t, map[reflect.Type]bool{}); part != nil {
		reify.Refuse("a function passed to a transformation cannot use %s on a cluster: its %v %s", name, part, reason)
	}
}

func sharedState(t reflect.Type, seen map[reflect.Type]bool) (part reflect.Type, reason string) {
	if seen[t] {
		return nil, ""
	}
	seen[t] = true
	var inner []reflect.Type
	switch t.Kind() {
	case reflect.Chan:
		return t, "does not reach other processes. " + giveBack
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		inner = append(inner, t.Elem())
	case reflect.Struct:
		if isOpaque(t) {
			if reason = whyLocal(t); reason == "" {
				return nil, ""
			}
			return t, reason
		}
		for field := range t.Fields() {
			inner = append(inner, field.Type)
		}
	}
	for _, t := range inner {
		if part, reason = sharedState(t, seen); part != nil {
			break
		}
	}
	return part, reason
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// whyLocal returns "" for a library's struct that may be copied to the workers.
func whyLocal(t reflect.Type) string {
	switch path := t.PkgPath(); {
	case strings.HasPrefix(path, bind.Module+"/"):
	case path == "sync" || path == "sync/atomic" || path == "expvar":
		return "is not shared between processes. " + giveBack
	case path == "hash/maphash":
		return "hashes differently in each process. Use hash/fnv or hash/crc32"
	case strings.HasPrefix(path, "math/rand"):
		return "would give each worker the same numbers. Make one for each partition with MapPartitionsWithIndex"
	case implements[io.Closer](t):
		return "is open only in this process. " + openInside
	case implements[context.Context](t):
		return "belongs to this process. Make one inside the function"
	case implements[io.Writer](t) || t.Name() == "Writer" || t.Name() == "Encoder" || t.Name() == "Logger":
		return "would be written in a copy, and the writes lost. " + giveBack
	case implements[io.Reader](t) || t.Name() == "Reader" || t.Name() == "Decoder" || t.Name() == "Scanner":
		return "would be read again by each worker. " + openInside
	}
	return ""
}

var mutatorName = regexp.MustCompile(`^(Set|Push|Pop|Insert|Remove|Delete|Move|Put|Store|Reset|Init|Unmarshal|Scan|Solve|Inverse|Factorize)(\p{Lu}|$)`)

// changesReceiver judges a compiled method by its name and signature.
func changesReceiver(object types.Object) bool {
	signature, path := object.Type().(*types.Signature), object.Pkg().Path()
	if signature.Recv() == nil || strings.HasPrefix(path, bind.Module+"/") {
		return false
	}
	receiver, byPointer := signature.Recv().Type().(*types.Pointer)
	takesFunction := slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool {
		_, is := v.Type().Underlying().(*types.Signature)
		return is
	})
	switch name, results := object.Name(), signature.Results(); {
	case !byPointer || strings.HasSuffix(name, "To") || takesFunction:
		return false
	case results.Len() == 0 || mutatorName.MatchString(name):
		return true
	default:
		// In math/big, z.Add(x, y) sets z and returns it.
		return path == "math/big" && signature.Params().Len() > 0 && types.Identical(results.At(0).Type(), receiver)
	}
}
