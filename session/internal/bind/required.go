package bind

import (
	"go/types"
	"maps"
	"reflect"
	"slices"

	"github.com/sluice/sluice/session/internal/bind/symbols"
	"github.com/sluice/sluice/session/internal/bind/table"
)

// Package is a package that was loaded while the process ran.
type Package struct {
	Path, Name string
	// ImportAs is the path by which cells import it, and is empty for a mere dependency. It differs from Path for
	// edited code, since a process can hold only one package of each path.
	ImportAs string
	// Types is its export data.
	Types []byte
	// Source holds its files, if cells may have to interpret some of it.
	Source map[string][]byte
	Docs   table.Docs
}

// These are guarded by mu. Like the plugins that they describe, they belong to the process.
var (
	required = map[string]Package{}
	// offered maps the path that a cell imports to the package's latest path.
	offered = map[string]string{}
	// requiredNames maps a short name to the path that a cell would import.
	requiredNames = map[string]string{}
)

// Add binds a package, with a table as Symbol describes.
func Add(p Package, table map[string]any) {
	mu.Lock()
	defer mu.Unlock()
	if !BuiltIn(p.Path) && required[p.Path].ImportAs == "" {
		required[p.Path], loaded[p.Path] = p, table
	}
	if p.ImportAs == "" || BuiltIn(p.ImportAs) {
		return
	}
	offered[p.ImportAs] = p.Path
	if !slices.ContainsFunc(byShortName()[p.Name], inEveryRelease) && requiredNames[p.Name] == "" {
		requiredNames[p.Name] = p.ImportAs
	}
}

// inEveryRelease is false for a package that a later Go has added, such as uuid. It gives way to a module of its name,
// so that a notebook means the same under each release.
func inEveryRelease(importPath string) bool {
	name := "types/" + table.EntryName(importPath)
	return release == "" || libraryTypes().Find(name) != "" || libraryTypes().Find(name+"@"+release) == ""
}

// Required reports whether the package was loaded while the process ran.
func Required(path string) bool {
	mu.Lock()
	defer mu.Unlock()
	_, ok := required[path]
	return ok
}

// RequiredFunc finds a function among those that Required packages declare, given the address of its code.
func RequiredFunc(code uintptr) (path, name string, ok bool) {
	mu.Lock()
	defer mu.Unlock()
	for path := range required {
		for name, symbol := range loaded[path] {
			if v := reflect.ValueOf(symbol); v.Kind() == reflect.Func && v.Pointer() == code {
				return path, name, true
			}
		}
	}
	return "", "", false
}

// Latest returns the package that has replaced pkg since its folder was edited, or else pkg.
func Latest(pkg *types.Package) *types.Package {
	mu.Lock()
	defer mu.Unlock()
	if path := offered[required[pkg.Path()].ImportAs]; path != "" {
		if latest, err := imported.load(path); err == nil {
			return latest
		}
	}
	return pkg
}

// Paths returns, in order, every path that a cell may import.
func Paths() []string {
	paths := slices.AppendSeq([]string{"unsafe"}, maps.Keys(symbols.Packages))
	paths = slices.DeleteFunc(paths, Internal)
	mu.Lock()
	defer mu.Unlock()
	paths = slices.AppendSeq(paths, maps.Keys(offered))
	slices.Sort(paths)
	return paths
}

// Names returns, in order, every short name that Named knows.
func Names() []string {
	mu.Lock()
	defer mu.Unlock()
	names := slices.AppendSeq(slices.Collect(maps.Keys(byShortName())), maps.Keys(requiredNames))
	slices.Sort(names)
	return names
}
