package bind

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/session/internal/bind/symbols"
)

// preferred settles which package a short name means when several have the members that a cell uses.
// Notebooks depend on the outcome, so entries are only ever added at the end.
var preferred = []string{
	"math/rand", "math/rand/v2", "text/template", "text/scanner", "runtime/pprof", "path",
	"gonum.org/v1/plot/vg/draw", "gonum.org/v1/plot/palette",
}

var byShortName = sync.OnceValue(func() map[string][]string {
	index := map[string][]string{"unsafe": {"unsafe"}}
	for importPath := range symbols.Packages {
		if !Internal(importPath) {
			name := path.Base(strings.TrimSuffix(importPath, "/v2"))
			index[name] = append(index[name], importPath)
		}
	}
	for _, paths := range index {
		slices.SortFunc(paths, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	}
	return index
})

func rank(importPath string) int {
	if i := slices.Index(preferred, importPath); i >= 0 {
		return i
	}
	if strings.HasPrefix(importPath, Module) {
		return len(preferred)
	}
	return len(preferred) + 1
}

// Public reports whether a cell may import the package. Internal ones are bound for the sake of generic code.
func Public(importPath string) bool {
	mu.Lock()
	defer mu.Unlock()
	return BuiltIn(importPath) && !Internal(importPath) || offered[importPath] != ""
}

// Internal reports whether Go keeps the package from other modules.
func Internal(importPath string) bool {
	return slices.Contains(strings.Split(importPath, "/"), "internal")
}

// Named returns the packages that go by a short name, the likeliest first.
func Named(name string) []string {
	mu.Lock()
	defer mu.Unlock()
	if importPath := requiredNames[name]; importPath != "" {
		return []string{importPath}
	}
	return byShortName()[name]
}
