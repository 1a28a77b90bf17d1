package modules

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/bind/table"
	"github.com/sluice/sluice/session/internal/toolchain"
)

// bundleFormat is part of each key, so a bundle of another format is never read.
const bundleFormat = "required 3"

// bundle is all that a session needs to know about a plugin before it loads it.
type bundle struct {
	// Title names the module and its version.
	Title    string
	Modules  pins
	Packages []bind.Package
	// LeftOut has a line for each package that could not be loaded.
	LeftOut []string
	// Retry is set if one of those might do better another time.
	Retry bool

	plugin string
}

func pluginKey(key toolchain.Key) toolchain.Key { return toolchain.KeyOf("plugin of " + string(key)) }

// cached returns the bundle that an earlier session built, or nil.
func cached(key toolchain.Key) *bundle {
	b := &bundle{plugin: toolchain.Stored(pluginKey(key))}
	data, err := os.ReadFile(toolchain.Stored(key))
	if b.plugin == "" || err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(b) != nil {
		return nil
	}
	return b
}

func (w *workspace) store(b *bundle, key toolchain.Key) error {
	var data bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&data).Encode(b), w.write("bundle", data.Bytes())); err != nil {
		return err
	}
	if err := toolchain.Store(pluginKey(key), b.plugin); err != nil {
		return err
	}
	return toolchain.Store(key, filepath.Join(w.dir, "bundle"))
}

// build returns a bundle that has passed its trial. It leaves out packages whose initialisation panics.
func (w *workspace) build(ctx context.Context) (*bundle, error) {
	if err := w.fetch(ctx); err != nil {
		return nil, err
	}
	if err := w.resolve(ctx); err != nil {
		return nil, err
	}
	for retry := false; ; retry = true {
		b, err := w.assemble(ctx)
		if err != nil {
			return nil, err
		}
		b.Retry = b.Retry || retry
		trace, err := trial(ctx, b.plugin)
		if err == nil {
			return b, nil
		}
		i := slices.IndexFunc(w.packages, func(p *listed) bool { return p.broken == nil && initialising(trace, p.ImportPath) })
		if i < 0 {
			return nil, err
		}
		w.packages[i].broken = err
	}
}

func (w *workspace) assemble(ctx context.Context) (*bundle, error) {
	w.markBroken()
	b := &bundle{Modules: pins{}, plugin: filepath.Join(w.dir, "required.so")}
	offered, err := w.choose(b)
	if err != nil {
		return nil, err
	}
	needed, entries := map[string]bool{}, map[string][]string{}
	for _, p := range slices.Backward(w.packages) {
		importAs := offered[p]
		if importAs == "" && !needed[p.ImportPath] {
			continue
		}
		for _, path := range p.Imports {
			needed[path] = true
		}
		b.Modules[p.Module.Path] = w.versionOf(p)
		if bind.BuiltIn(p.ImportPath) {
			continue
		}
		pkg, bound, err := w.read(p)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", p.ImportPath, err)
		}
		bound.ImportAs = importAs
		b.Packages, entries[p.ImportPath] = append(b.Packages, bound), table.Entries(pkg)
	}
	// Of packages with one name, the shortest path gets to go by it.
	slices.SortFunc(b.Packages, func(p, q bind.Package) int {
		return cmp.Or(cmp.Compare(len(p.Path), len(q.Path)), cmp.Compare(p.Path, q.Path))
	})
	if err := w.writePlugin(b.Packages, entries); err != nil {
		return nil, err
	}
	_, err = w.compile(ctx, "build", "-ldflags=-w", "-o", b.plugin, "main.go")
	return b, err
}

// choose returns the packages that cells will be able to import, with the paths by which they will.
func (w *workspace) choose(b *bundle) (map[*listed]string, error) {
	offered := map[*listed]string{}
	var failure error
	for _, p := range w.packages {
		b.Retry = b.Retry || p.Dir == ""
		importAs := w.path + strings.TrimPrefix(p.ImportPath, w.builtPath())
		switch {
		case p.DepOnly || p.Name == "main" || bind.Internal(p.ImportPath):
		case p.Error == nil && p.Imports == nil && p.GoFiles == nil: // It has only tests.
		case p.broken == nil:
			offered[p], b.Title = importAs, p.Module.Path+" "+p.Module.Version
		case importAs == w.path:
			return nil, p.broken
		default:
			failure = cmp.Or(failure, p.broken)
			b.LeftOut = append(b.LeftOut, fmt.Sprintf("%s is left out: %s", importAs, firstLines(p.broken.Error(), 2)))
		}
	}
	if len(offered) == 0 {
		return nil, cmp.Or(failure, errors.New("it has no package that can be imported; commands and internal packages cannot"))
	}
	if w.local != nil {
		b.Title = w.path + " from " + w.local.folders[0].dir
	}
	return offered, nil
}

func firstLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[:min(n, len(lines))], "\n\t")
}

// read takes a package's types from the compiler's output, and its source if cells may need it.
func (w *workspace) read(p *listed) (*types.Package, bind.Package, error) {
	bound := bind.Package{Path: p.ImportPath, Name: p.Name, Docs: w.readDocs(p)}
	pkg, err := readTypes(p)
	if err != nil {
		return nil, bound, err
	}
	var data bytes.Buffer
	err = gcexportdata.Write(&data, token.NewFileSet(), pkg)
	bound.Types = data.Bytes()
	_, reachable := tableHome(p.ImportPath)
	if err != nil || reachable && !slices.ContainsFunc(pkg.Scope().Names(), func(name string) bool {
		return table.HasGenericCode(pkg.Scope().Lookup(name))
	}) {
		return pkg, bound, err
	}
	bound.Source = map[string][]byte{}
	for _, name := range p.GoFiles {
		text := w.overlay[filepath.Join(p.Dir, name)]
		if text == nil {
			if text, err = os.ReadFile(filepath.Join(p.Dir, name)); err != nil {
				return nil, bound, err
			}
		}
		if version.Compare("go"+p.Module.GoVersion, "go1.22") < 0 {
			// Such a module's loops share their variables between iterations.
			text = append([]byte("//go:build go1.21\n\n"), bytes.TrimPrefix(text, []byte("\ufeff"))...)
		}
		bound.Source[name] = text
	}
	return pkg, bound, nil
}

// readDocs passes over a file that it cannot read, since the package works without its comments.
func (w *workspace) readDocs(p *listed) table.Docs {
	docs := table.Docs{}
	for _, name := range p.GoFiles {
		var source any
		if text := w.overlay[filepath.Join(p.Dir, name)]; text != nil {
			source = text
		}
		const mode = parser.ParseComments | parser.SkipObjectResolution
		if file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), source, mode); err == nil {
			docs.Add(file)
		}
	}
	return docs
}

func readTypes(p *listed) (*types.Package, error) {
	archive, err := os.ReadFile(p.Export)
	if err != nil {
		return nil, err
	}
	data, err := gcexportdata.NewReader(bytes.NewReader(archive)) //nolint:staticcheck // Go exports, up to 1.27, archives.
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, p.ImportPath)
}
