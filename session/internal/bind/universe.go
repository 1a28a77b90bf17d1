package bind

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/sluice/sluice/session/internal/bind/table"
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
		if data, err := own.ReadFile("own/types/" + table.EntryName(importPath)); err == nil {
			if err := u.loadVariants(data, importPath); err != nil {
				return nil, err
			}
			return u.read(data, importPath)
		}
		if name := u.entry(importPath); name != "" {
			return u.read(libraryTypes().Read(name), importPath)
		}
	}
	return nil, fmt.Errorf("package %s is not available in cells", importPath)
}

// entry returns the name of a library's export data, or "".
func (u universe) entry(importPath string) string {
	return libraryTypes().Find(table.Variants("types/"+table.EntryName(importPath), release, u.platform)...)
}

func (u universe) read(data []byte, importPath string) (*types.Package, error) {
	return gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), u.packages, importPath)
}

// loadVariants loads the libraries that one of Sluice's packages mentions and that differ on this platform or release.
// Its export data repeats their types as the base has them, and the first declaration to be read is kept.
func (u universe) loadVariants(data []byte, importPath string) error {
	if u.platform == basePlatform && release == "" {
		return nil
	}
	mentioned := newUniverse(basePlatform)
	if _, err := mentioned.read(data, importPath); err != nil {
		return err
	}
	for path := range mentioned.packages {
		if strings.Contains(u.entry(path), "@") && BuiltIn(path) {
			if _, err := u.load(path); err != nil {
				return err
			}
		}
	}
	return nil
}
