package bind

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"io/fs"

	"golang.org/x/tools/go/gcexportdata"
)

// basePlatform is the one whose export data is stored in full.
const basePlatform = "linux_amd64"

// universe is the type information read so far, as one platform sees it.
type universe struct {
	platform string
	packages map[string]*types.Package
}

func newUniverse(platform string) universe {
	return universe{platform, map[string]*types.Package{"unsafe": types.Unsafe}}
}

func (u universe) load(importPath string) (*types.Package, error) {
	if pkg := u.packages[importPath]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	if p, ok := required[importPath]; ok {
		return u.read(p.Types, importPath)
	}
	if BuiltIn(importPath) {
		if data, err := own.ReadFile("own/types/" + entryName(importPath)); err == nil {
			if err := u.loadVariants(data, importPath); err != nil {
				return nil, err
			}
			return u.read(data, importPath)
		}
		for _, name := range []string{u.variant(importPath), "types/" + entryName(importPath)} {
			if data, err := fs.ReadFile(libraries(), name); err == nil {
				return u.read(data, importPath)
			}
		}
	}
	return nil, fmt.Errorf("package %s is not available in cells", importPath)
}

func (u universe) variant(importPath string) string {
	return "types/" + entryName(importPath) + "@" + u.platform
}

func (u universe) read(data []byte, importPath string) (*types.Package, error) {
	return gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), u.packages, importPath)
}

// loadVariants loads the libraries that one of Sluice's packages mentions and that differ on this platform. Its
// export data repeats their types as the base platform has them, and the first declaration to be read is kept.
func (u universe) loadVariants(data []byte, importPath string) error {
	if u.platform == basePlatform {
		return nil
	}
	mentioned := newUniverse(basePlatform)
	if _, err := mentioned.read(data, importPath); err != nil {
		return err
	}
	for path := range mentioned.packages {
		if _, err := fs.Stat(libraries(), u.variant(path)); err == nil && BuiltIn(path) {
			if _, err := u.load(path); err != nil {
				return err
			}
		}
	}
	return nil
}
