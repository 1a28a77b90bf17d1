package bind

import (
	"go/types"
	"strings"
	"testing"

	"github.com/sluice/sluice/session/internal/bind/symbols"
)

func TestOwnPackagesLeaveLibraryTypesAsThePlatformHasThem(t *testing.T) {
	for _, platform := range []string{"linux_arm64", "darwin_arm64", "windows_amd64"} {
		mixed, pure := newUniverse(platform), newUniverse(platform)
		mustLoad := func(u universe, path string) *types.Package {
			pkg, err := u.load(path)
			if err != nil {
				t.Fatal(err)
			}
			return pkg
		}
		for path := range symbols.Packages {
			if strings.HasPrefix(path, Module) {
				mustLoad(mixed, path)
			}
		}
		for _, path := range []string{"os", "syscall", "net", "time"} {
			mustLoad(mixed, path)
			mustLoad(pure, path)
		}
		for path, pkg := range pure.packages {
			for _, name := range pkg.Scope().Names() {
				want := pkg.Scope().Lookup(name).Type().Underlying().String()
				if got := mixed.packages[path].Scope().Lookup(name).Type().Underlying().String(); got != want {
					t.Errorf("%s: %s.%s is %s, want %s", platform, path, name, got, want)
				}
			}
		}
	}
}
