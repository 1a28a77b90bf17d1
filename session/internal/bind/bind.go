// Package bind gives cells the compiled packages: their type information, their functions and variables, and the
// source of their generic code. All of it is embedded, so a session needs no Go toolchain.
package bind

//go:generate go run ./gen

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"fmt"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/sluice/sluice/session/internal/bind/symbols"
)

// Module is the path of Sluice's own module.
const Module = "github.com/sluice/sluice"

// Each archive holds types/PATH, the export data for linux/amd64; types/PATH@GOOS_GOARCH where a platform's
// differs; and source/PATH/FILE for packages with generic code.
var (
	//go:embed libraries.zip
	librariesArchive []byte
	//go:embed sluice.zip
	sluiceArchive []byte

	archives = sync.OnceValue(func() []*zip.Reader {
		return []*zip.Reader{open(sluiceArchive), open(librariesArchive)}
	})
)

func open(archive []byte) *zip.Reader {
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		panic(fmt.Sprintf("bind: damaged archive: %v", err))
	}
	return r
}

var (
	mu       sync.Mutex
	imported = map[string]*types.Package{"unsafe": types.Unsafe}
	loaded   = map[string]map[string]any{}
)

// Has reports whether the package is bound.
func Has(importPath string) bool { return symbols.Packages[importPath] != nil || importPath == "unsafe" }

// Import returns the type information of a bound package.
func Import(importPath string) (*types.Package, error) {
	mu.Lock()
	defer mu.Unlock()
	if pkg := imported[importPath]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	if Has(importPath) {
		for _, archive := range archives() {
			for _, platform := range []string{"@" + runtime.GOOS + "_" + runtime.GOARCH, ""} {
				if data, err := fs.ReadFile(archive, "types/"+entryName(importPath)+platform); err == nil {
					return gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), imported, importPath)
				}
			}
		}
	}
	return nil, fmt.Errorf("package %s is not available in cells", importPath)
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

// Source returns the files that hold the bodies of a package's generic code, and the path to check them under.
// The standard library's bodies are Sluice's own, in the folder generic.
func Source(importPath string) (checkAs string, files map[string][]byte) {
	files = map[string][]byte{}
	for _, checkAs = range []string{importPath, Module + "/session/internal/bind/generic/" + importPath} {
		names, _ := fs.Glob(archives()[0], "source/"+entryName(checkAs)+"/*.go")
		for _, name := range names {
			files[path.Base(name)], _ = fs.ReadFile(archives()[0], name)
		}
		if len(files) > 0 {
			break
		}
	}
	return checkAs, files
}

// entryName keeps a package and the packages below it from sharing a folder.
func entryName(importPath string) string { return strings.ReplaceAll(importPath, "/", "+") }
