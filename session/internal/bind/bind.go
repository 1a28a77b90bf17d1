// Package bind gives cells the compiled packages: their type information, their functions and variables, and the
// source of their generic code. What is built in is embedded, so a session needs no Go toolchain.
package bind

import (
	"cmp"
	"embed"
	"fmt"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"github.com/sluice/sluice/session/internal/bind/symbols"
	"github.com/sluice/sluice/session/internal/bind/table"
)

// Module is the path of Sluice's own module.
const Module = "github.com/sluice/sluice"

var (
	// These hold types/PATH, the export data of Go and gonum, and docs/PATH, their doc comments.
	//
	//go:embed libraries.zip
	typesArchive []byte
	//go:embed docs.zip
	docsArchive []byte

	// Sluice's own packages change often, so they are plain files, of which git stores differences: own/types/PATH,
	// the export data for linux/amd64, own/docs/PATH, and own/source/PATH/FILE.txt for packages with generic code.
	// The folder generic holds Sluice's bodies for the generic code of the standard library.
	//
	//go:embed own generic
	own embed.FS

	libraryTypes, libraryDocs = lazyArchives(typesArchive), lazyArchives(docsArchive)
)

func lazyArchives(data []byte) func() table.Archives {
	return sync.OnceValue(func() table.Archives {
		archives, err := table.Archives{}.Open(data)
		if err == nil && release != "" {
			archives, err = archives.Open(differences)
		}
		if err != nil {
			panic(fmt.Sprintf("bind: damaged archive: %v", err))
		}
		return archives
	})
}

var (
	mu       sync.Mutex
	imported = newUniverse(runtime.GOOS + "_" + runtime.GOARCH)
	loaded   = map[string]map[string]any{}
)

// BuiltIn reports whether the package is bound in the executable itself.
func BuiltIn(importPath string) bool {
	return symbols.Packages[importPath] != nil || importPath == "unsafe"
}

// Import returns the type information of the package that a cell gets by importing the path.
func Import(importPath string) (*types.Package, error) {
	mu.Lock()
	defer mu.Unlock()
	return imported.load(cmp.Or(offered[importPath], importPath))
}

// Dependency is Import for compiled code, which keeps the packages that it was built with.
func Dependency(importPath string) (*types.Package, error) {
	mu.Lock()
	defer mu.Unlock()
	return imported.load(importPath)
}

// Symbol returns a function of a bound package, a pointer to one of its variables, or a nil pointer to one of its
// types. It returns nil for anything else, generic code included.
func Symbol(importPath, name string) any {
	mu.Lock()
	defer mu.Unlock()
	if tables := symbols.Packages[importPath]; tables != nil && loaded[importPath] == nil {
		loaded[importPath] = map[string]any{}
		for _, members := range tables {
			maps.Copy(loaded[importPath], members())
		}
	}
	return loaded[importPath][name]
}

// genericFolder precedes the path of a standard package in the path of Sluice's bodies for it.
var genericFolder = reflect.TypeFor[universe]().PkgPath() + "/generic/"

// ImportPath is the inverse of the path that Source gives to check under.
func ImportPath(checkedAs string) string { return strings.TrimPrefix(checkedAs, genericFolder) }

// Source returns the files that hold the bodies of a package's generic code, and the path to check them under.
func Source(importPath string) (checkAs string, files map[string][]byte) {
	mu.Lock()
	defer mu.Unlock()
	if p, ok := required[importPath]; ok {
		return importPath, p.Source
	}
	checkAs, files = importPath, map[string][]byte{}
	names, _ := fs.Glob(own, "own/source/"+table.EntryName(importPath)+"/*.txt")
	if names == nil {
		// The bodies call each other under the path that they are checked as.
		checkAs = genericFolder + ImportPath(importPath)
		names, _ = fs.Glob(own, "generic/"+ImportPath(importPath)+"/*.go")
	}
	for _, name := range names {
		files[strings.TrimSuffix(path.Base(name), ".txt")], _ = own.ReadFile(name)
	}
	return checkAs, files
}

// Mentioned returns a member of a package as far as the packages imported so far declare it, or nil.
func Mentioned(importPath, name string) types.Object {
	mu.Lock()
	defer mu.Unlock()
	if pkg := imported.packages[importPath]; pkg != nil {
		return pkg.Scope().Lookup(name)
	}
	return nil
}
