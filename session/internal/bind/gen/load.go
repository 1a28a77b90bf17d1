package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/sluice/sluice/session/internal/bind/table"
)

const (
	module = "github.com/sluice/sluice"
	// oldest is the release from which later ones are stored as differences.
	oldest = "go1.26"
)

// The first platform is the one from which the others are stored as differences.
var platforms = []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64", "windows_amd64", "windows_arm64"}

// group is a set of packages that are generated together.
type group struct {
	name      string
	folder    string // of its symbols
	platforms []string
	store     func(g group, entries map[string][]byte) ([]output, error)
	patterns  []string

	// release is set if the group holds only what differs from the archives of the oldest release.
	release string
	earlier table.Archives
}

// Sluice declares the same on every platform. Package bind corrects the library types that its export data repeats.
var sluice = group{
	name: "sluice", folder: "symbols", platforms: platforms[:1], store: asFiles,
	patterns: append(under(module, "engine/... mllib/... display/..."), "./assist"),
}

var libraries = group{name: "libraries", folder: "symbols/libraries", platforms: platforms, store: asArchives, patterns: slices.Concat(
	[]string{"std", "builtin"},
	under("gonum.org/v1/gonum", `blas blas/blas64 cmplxs diff/fd dsp/fourier dsp/window floats floats/scalar graph
		graph/community graph/network graph/path graph/simple graph/topo graph/traverse integrate integrate/quad interp
		mat mathext optimize spatial/kdtree spatial/r2 spatial/r3 stat stat/combin stat/distmv stat/distuv stat/sampleuv`),
	[]string{"gonum.org/v1/plot"},
	under("gonum.org/v1/plot", `font palette palette/brewer palette/moreland plotter plotutil text vg vg/draw vg/vgimg
		vg/vgsvg`),
)}

// differences returns the libraries of a later release.
func differences(release string) (group, error) {
	g := libraries
	g.name, g.release, g.patterns = strings.ReplaceAll(release, ".", ""), release, append(slices.Clip(g.patterns), "./assist/jsonv2")
	for _, name := range []string{"libraries.zip", "docs.zip"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return g, err
		}
		if g.earlier, err = g.earlier.Open(data); err != nil {
			return g, err
		}
	}
	return g, nil
}

// unbound lists packages that need cgo or have nothing that a cell can call.
var unbound = []string{"runtime/cgo", "runtime/race", module + "/engine/enginetest"}

// documentedOnly lists the packages that the compiler provides, whose source is only there for its comments.
var documentedOnly = []string{"builtin", "unsafe"}

func under(prefix, paths string) (all []string) {
	for path := range strings.FieldsSeq(paths) {
		all = append(all, prefix+"/"+path)
	}
	return all
}

// world is a group of packages as one platform sees it.
type world struct {
	platform string
	// bound holds the packages that cells or generic bodies call.
	bound map[string]*types.Package
	// generic maps each package whose source is embedded to its files.
	generic map[string][]string
	// files lists the source of each package that has been read.
	files map[string][]string

	checked map[string]*types.Package
	sizes   types.Sizes
	err     error
}

func load(g group, platform string) (*world, error) {
	goos, goarch, _ := strings.Cut(platform, "_")
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps,
		Env:  append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOEXPERIMENT="),
	}, g.patterns...)
	if err != nil {
		return nil, err
	}
	w := &world{
		platform: platform, bound: map[string]*types.Package{}, generic: map[string][]string{}, files: map[string][]string{},
		checked: map[string]*types.Package{"unsafe": types.Unsafe}, sizes: types.SizesFor("gc", goarch),
	}
	for _, root := range roots {
		switch path := root.PkgPath; {
		case slices.Contains(documentedOnly, path):
			w.files[path] = root.GoFiles
		case len(root.GoFiles) == 0 || slices.Contains(unbound, path) || strings.HasPrefix(path, "vendor/"):
		case !internal(path) || isAssistant(root):
			w.bind(root)
		}
	}
	return w, w.err
}

// isAssistant reports whether the package lies below bind, and so is bound for the sake of generic bodies.
func isAssistant(p *packages.Package) bool {
	here, _ := os.Getwd()
	return strings.HasPrefix(p.GoFiles[0], here+string(filepath.Separator))
}

func (w *world) bind(p *packages.Package) {
	if w.bound[p.PkgPath] == nil {
		w.bound[p.PkgPath] = w.check(p)
		if strings.HasPrefix(p.PkgPath, module) {
			w.embed(p)
		}
	}
}

// embed keeps the source of a package that exports generic code, and binds what of ours that source imports.
func (w *world) embed(p *packages.Package) {
	if scope := w.check(p).Scope(); !slices.ContainsFunc(scope.Names(), func(name string) bool {
		return token.IsExported(name) && table.HasGenericCode(scope.Lookup(name))
	}) {
		return
	}
	w.generic[p.PkgPath] = p.GoFiles
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		if strings.HasPrefix(path, module) {
			w.bind(p.Imports[path])
		}
	}
}

type importer func(string) *types.Package

func (f importer) Import(path string) (*types.Package, error) { return f(path), nil }

// check reads declarations from source, which is much quicker than compiling for six platforms.
func (w *world) check(p *packages.Package) *types.Package {
	if w.checked[p.PkgPath] != nil {
		return w.checked[p.PkgPath]
	}
	for _, err := range p.Errors {
		w.fail(err)
	}
	w.files[p.PkgPath] = p.GoFiles
	var files []*ast.File
	for _, name := range p.GoFiles {
		files = append(files, w.parse(name))
	}
	config := types.Config{
		IgnoreFuncBodies: true, Sizes: w.sizes, Error: w.fail,
		Importer: importer(func(path string) *types.Package { return w.check(p.Imports[path]) }),
	}
	w.checked[p.PkgPath], _ = config.Check(p.PkgPath, fileSet, files, nil)
	return w.checked[p.PkgPath]
}

var (
	fileSet = token.NewFileSet()
	parsed  = map[string]*ast.File{}
)

func (w *world) parse(name string) *ast.File {
	if parsed[name] == nil {
		file, err := parser.ParseFile(fileSet, name, nil, parser.SkipObjectResolution|parser.ParseComments)
		w.fail(err)
		parsed[name] = file
	}
	return parsed[name]
}

func (w *world) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}
