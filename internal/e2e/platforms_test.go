package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Checking types takes seconds, where the builds of "make cross" take minutes.
func TestTypesCheckOnEverySystemWithoutCgo(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	// Of other modules only the declarations matter.
	parse := func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution|parser.ParseComments)
		if err == nil && !strings.HasPrefix(name, root+string(filepath.Separator)) {
			for _, declaration := range file.Decls {
				if function, ok := declaration.(*ast.FuncDecl); ok {
					function.Body = nil
				}
			}
		}
		return file, err
	}
	for system, processor := range map[string]string{"darwin": "arm64", "windows": "amd64", "linux": "amd64"} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax, ParseFile: parse,
			Env: append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor),
		}, "./...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("%s: %d packages, %v", system, len(loaded), err)
		}
		for _, p := range loaded {
			for _, fault := range p.Errors {
				t.Errorf("%s: %v", system, fault)
			}
		}
	}
}
