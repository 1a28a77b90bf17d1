package site

import (
	"context"
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
)

type cell struct{ host.Cell }

func (cell) Position() (string, int)  { return "cell 3", 2 }
func (cell) Context() context.Context { return context.Background() }
func (cell) Show(mime.Bundle)         {}

func TestCellIsTheUsersHalf(t *testing.T) {
	host.Enter(cell{})
	if got := Here().Resolve(); got != (Site{User: "cell 3:2"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAMarkedPackageIsALibraryWhereverItIs(t *testing.T) {
	Library(0)
	_, file, _, _ := runtime.Caller(0)
	defer libraries.Delete(path.Dir(file))
	own := runtime.Frame{File: path.Join(path.Dir(file), "fit.go"), Function: "x.Fit"}
	if name, ok := libraryOf(own); !ok || module+"/"+name != reflect.TypeFor[Site]().PkgPath() {
		t.Errorf("the library is %q, %v", name, ok)
	}
	if m := Here(); m.InLibrary() || !strings.HasPrefix(m.String(), "site_test.go:") {
		t.Errorf("the library's test is its user, but the site is %v", m)
	}
	if !isSluice(own) || isSluice(runtime.Frame{File: own.File, Function: "main.main"}) || isSluice(runtime.Frame{File: root[:len(root)-1] + "2/a.go"}) {
		t.Error("Sluice's own code is not told from its callers'")
	}
}
