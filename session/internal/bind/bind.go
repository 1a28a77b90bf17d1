// Package bind gives cells the compiled packages: their type information, their functions and variables, and the
// source of their generic code. What is built in is embedded, so a session needs no Go toolchain.
package bind

//go:generate go run ./gen

import (
	"archive/zip"
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"go/types"
	"io/fs"
	"path"
	"runtime"
	"strings"
	"sync"

	"github.com/sluice/sluice/session/internal/bind/symbols"
)

// Module is the path of Sluice's own module.
const Module = "github.com/sluice/sluice"

var (
	// The archive holds types/PATH, the export data for linux/amd64, and types/PATH@GOOS_GOARCH where a platform's
	// differs.
	//
	//go:embed libraries.zip
	librariesArchive []byte

	// Sluice's own packages change often, so they are plain files, of which git stores differences: own/types/PATH,
	// the export data for linux/amd64, own/docs/PATH, and own/source/PATH/FILE.txt for packages with generic code.
	//
	//go:embed own
	own embed.FS

	libraries = sync.OnceValue(func() fs.FS { return openArchive(librariesArchive) })
)

func openArchive(data []byte) fs.FS {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		panic(fmt.Sprintf("bind: damaged archive: %v", err))
	}
	return r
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
	if load := symbols.Packages[importPath]; load != nil && loaded[importPath] == nil {
		loaded[importPath] = load()
	}
	return loaded[importPath][name]
}

// genericFolder precedes the path of a standard package in the path of Sluice's bodies for it.
const genericFolder = Module + "/session/internal/bind/generic/"

// ImportPath is the inverse of the path that Source gives to check under.
func ImportPath(checkedAs string) string { return strings.TrimPrefix(checkedAs, genericFolder) }

// Source returns the files that hold the bodies of a package's generic code, and the path to check them under.
// The standard library's bodies are Sluice's own, in the folder generic.
func Source(importPath string) (checkAs string, files map[string][]byte) {
	mu.Lock()
	defer mu.Unlock()
	if p, ok := required[importPath]; ok {
		return importPath, p.Source
	}
	files = map[string][]byte{}
	for _, checkAs = range []string{importPath, genericFolder + importPath} {
		names, _ := fs.Glob(own, "own/source/"+entryName(checkAs)+"/*.txt")
		for _, name := range names {
			files[strings.TrimSuffix(path.Base(name), ".txt")], _ = own.ReadFile(name)
		}
		if len(files) > 0 {
			break
		}
	}
	return checkAs, files
}

// entryName keeps a package and the packages below it from sharing a folder.
func entryName(importPath string) string { return strings.ReplaceAll(importPath, "/", "+") }

// Mentioned returns a member of a package as far as the packages imported so far declare it, or nil.
func Mentioned(importPath, name string) types.Object {
	mu.Lock()
	defer mu.Unlock()
	if pkg := imported.packages[importPath]; pkg != nil {
		return pkg.Scope().Lookup(name)
	}
	return nil
}
