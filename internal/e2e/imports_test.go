package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/sluice/sluice"

// layers is the architecture, from the bottom up. A folder may import itself, its own layer and the layers below.
// A package belongs to the longest folder that holds it.
var layers = [][]string{
	{"internal/goruntime"},
	{"internal/value"},
	{"internal/format"},
	{"internal/output", "internal/host"},
	{"internal/dataflow"},
	{"engine"},
	{"mllib", "internal/dataflow/spark/sparktest"},
	{"internal/output/render"}, // It knows data sets, and links gonum/plot.
	{"display"},
	{"session"},
	{"kernel", "kernel/diagnose"},
	{"repl"},
	{"install"},
	{"."},
}

// only narrows what a folder may import from the layers below it.
var only = map[string][]string{
	"mllib":           {"engine", "internal/format", "internal/value"},
	"install":         {},
	"kernel":          {"session", "internal/output", "internal/format"},
	"kernel/diagnose": {"kernel", "display", "engine", "internal/output/render"},
	"repl":            {"session", "internal/output", "internal/format"},
	".":               {"install", "kernel", "kernel/diagnose", "repl", "session"},
}

// confined lists the only folders that may import each heavy dependency, so that it can be replaced, or is not
// linked into programs which use engine and mllib as libraries.
var confined = map[string][]string{
	"github.com/parquet-go":    {"internal/format/parquet"},
	"github.com/apache/arrow":  {"internal/format/parquet"},
	"github.com/go-zeromq":     {"kernel/internal/transport"},
	"github.com/traefik/yaegi": {"session"},
	"gonum.org/v1/plot":        {"session", "display", "internal/output/render"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

// place returns the folder of the architecture that holds a package, and its height, which is -1 if there is none.
func place(path string) (folder string, height int) {
	height = -1
	for i, layer := range layers {
		for _, f := range layer {
			if within(path, f) && len(f) > len(folder) {
				folder, height = f, i
			}
		}
	}
	return folder, height
}

func importAllowed(dir, imported string) bool {
	for dependency, folders := range confined {
		if strings.HasPrefix(imported, dependency) {
			return slices.ContainsFunc(folders, func(folder string) bool { return within(dir, folder) })
		}
	}
	own, ours := strings.CutPrefix(imported, module+"/")
	if !ours {
		return true
	}
	from, above := place(dir)
	to, below := place(own)
	if allowed, narrowed := only[from]; narrowed && to != from {
		return slices.Contains(allowed, to)
	}
	return below >= 0 && below <= above
}

func TestFoldersFollowTheArchitecture(t *testing.T) {
	if files, _ := filepath.Glob("*.go"); !slices.Equal(files, []string{"main.go"}) {
		t.Errorf("the root has %q, and should have only main.go", files)
	}
	shared, err := os.ReadDir("internal")
	if err != nil || len(shared) > 8 {
		t.Errorf("internal has %d folders, and should have eight at most: %v", len(shared), err)
	}
	for _, entry := range shared {
		if _, height := place("internal/" + entry.Name()); height < 0 && entry.Name() != "e2e" {
			t.Errorf("internal/%s has no layer", entry.Name())
		}
	}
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
		if entry.IsDir() && entry.Name() == "internal" && slices.Contains(strings.Split(filepath.ToSlash(filepath.Dir(path)), "/"), "internal") {
			t.Errorf("%s has internal twice", path)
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
		{"engine", "github.com/traefik/yaegi/interp"},
		{"mllib/als", module + "/internal/dataflow/lineage"},
		{"mllib/internal/sparkml", module + "/internal/output/progress"},
		{"mllib/graph", module + "/internal/host"},
		{"mllib/als", "gonum.org/v1/plot/vg"},
		{"mllib/als", module + "/internal/output/render"},
		{"internal/dataflow/op", module + "/internal/output/render"},
		{"internal/dataflow/op", module + "/engine"},
		{"repl", module + "/kernel"},
		{"kernel", module + "/engine"},
		{"install", module + "/session"},
		{".", module + "/internal/output/mime"},
		{"internal/value/codec", module + "/internal/format/files"},
		{"internal/format/files", module + "/internal/output/mime"},
		{"internal/output/progress", module + "/internal/dataflow/lineage"},
		{"internal/goruntime", module + "/internal/value/batch"},
		{"engine", module + "/internal/unlisted"},
		{"unlisted", module + "/engine"},
	} {
		if importAllowed(c[0], c[1]) {
			t.Errorf("%s is allowed to import %s", c[0], c[1])
		}
	}
}
