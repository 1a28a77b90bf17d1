package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module  = "github.com/sluice/sluice"
	yaegi   = "github.com/traefik/yaegi"
	plot    = "gonum.org/v1/plot"
	parquet = "github.com/parquet-go"
)

const (
	installLayer = "install"
	kernelLayer  = "kernel"
	replLayer    = "repl"
	sessionLayer = "session"
	sparkTests   = "internal/dataflow/spark/sparktest"
)

// mayImport lists the layers that each layer may import, besides itself and the rest of internal.
var mayImport = map[string][]string{
	".":          {installLayer, kernelLayer, replLayer, sessionLayer},
	installLayer: {},
	kernelLayer:  {sessionLayer, "display", "mllib", "engine"},
	replLayer:    {sessionLayer, "display", "mllib", "engine"},
	sessionLayer: {"display", "mllib", "engine"},
	sparkTests:   {"engine"},
	"display":    {"mllib", "engine"},
	"mllib":      {"engine"},
	"engine":     {},
	"internal":   {},
}

func layer(path string) string {
	for _, own := range []string{installLayer, kernelLayer, replLayer, sessionLayer, sparkTests} {
		if within(path, own) {
			return own
		}
	}
	top, _, _ := strings.Cut(path, "/")
	return top
}

// confined lists the only folders that may import each heavy dependency, so that it can be replaced, or is not
// linked into programs which use engine and mllib as libraries.
var confined = map[string][]string{
	parquet:                            {"internal/format/parquet"},
	yaegi:                              {sessionLayer},
	plot:                               {sessionLayer, "display", "internal/output/render"},
	module + "/internal/output/render": {".", kernelLayer, replLayer, sessionLayer, "display", "internal/output/render"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func importAllowed(dir, imported string) bool {
	for dependency, folders := range confined {
		if within(imported, dependency) {
			return slices.ContainsFunc(folders, func(folder string) bool { return within(dir, folder) })
		}
	}
	own, ours := strings.CutPrefix(imported, module+"/")
	from, to := layer(dir), layer(own)
	return !ours || to == from || to == "internal" || slices.Contains(mayImport[from], to)
}

// Reading the files, rather than asking go list, covers every operating system at once.
func TestImportsFollowTheArchitecture(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != "." && (entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")) {
			return fs.SkipDir
		}
		if filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checked++
			if imported, _ := strconv.Unquote(spec.Path.Value); !importAllowed(filepath.ToSlash(filepath.Dir(path)), imported) {
				t.Errorf("%s may not import %s", path, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func TestImportRuleRefusesWrongArrows(t *testing.T) {
	for _, c := range [][2]string{
		{"engine", module + "/mllib/lda"},
		{"engine", yaegi + "/interp"},
		{"mllib/als", plot + "/vg"},
		{"mllib/als", module + "/internal/output/render"},
		{"internal/dataflow/op", module + "/internal/output/render"},
		{"internal/dataflow/op", module + "/engine"},
		{"repl", module + "/kernel"},
		{"unlisted", module + "/engine"},
	} {
		if importAllowed(c[0], c[1]) {
			t.Errorf("%s is allowed to import %s", c[0], c[1])
		}
	}
}
