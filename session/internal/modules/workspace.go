package modules

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/sluice/sluice/session/internal/toolchain"
)

// workspace is a temporary module in which one request is resolved and built.
type workspace struct {
	request
	tools  *toolchain.Toolchain
	dir    string
	pinned pins
	// overlay holds the files that the go command is to read in place of those on disk.
	overlay map[string][]byte
	// assembly holds the flags that get round assembly which was not written for dynamic linking.
	assembly []string
	// packages are those asked for and all that they import, dependencies first.
	packages []*listed
}

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Dir, Export string
	Standard, DepOnly             bool
	GoFiles, SFiles, Imports      []string
	Error                         *struct{ Err string }
	Module                        *struct {
		Path, Version, GoVersion string
		Replace                  *struct{ Version string }
	}

	// broken says why it cannot be loaded.
	broken error
}

const (
	listedFields = "ImportPath,Name,Dir,Export,Standard,DepOnly,GoFiles,SFiles,Imports,Error,Module"
	goMod        = "module sluice.invalid/required\n\ngo 1.26.0\n"
)

func (w *workspace) write(name string, content []byte) error {
	name = filepath.Join(w.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600))
}

func (w *workspace) editGoMod(edit func(*modfile.File) error) error {
	text, err := os.ReadFile(filepath.Join(w.dir, "go.mod"))
	if err != nil {
		return err
	}
	file, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return err
	}
	if err := edit(file); err != nil {
		return err
	}
	return w.write("go.mod", modfile.Format(file.Syntax))
}

// run runs the go command, and keeps of its complaints what concerns the user.
func (w *workspace) run(ctx context.Context, args ...string) ([]byte, error) {
	out, err := w.tools.Go(ctx, w.dir, args...)
	if err == nil || ctx.Err() != nil {
		return out, err
	}
	lines := slices.DeleteFunc(strings.Split(err.Error(), "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "go: downloading ") || strings.HasPrefix(line, "go: finding ")
	})
	// The first line gives only the exit status.
	return nil, explain(strings.TrimPrefix(strings.Join(lines[min(1, len(lines)-1):], "\n"), "go: "))
}

func explain(complaint string) error {
	if strings.Contains(complaint, "requires go >= ") {
		return fmt.Errorf("it needs a newer Go than Sluice's %s; require an older version of it: %s", runtime.Version(), complaint)
	}
	return errors.New(strings.TrimSpace(complaint))
}

// compile runs go list or go build as for a plugin.
func (w *workspace) compile(ctx context.Context, command string, args ...string) ([]byte, error) {
	return w.run(ctx, slices.Concat([]string{command, "-mod=mod", "-overlay=overlay.json"}, toolchain.BuildFlags(), w.assembly, args)...)
}

// fetch makes the module one of the workspace's requirements.
func (w *workspace) fetch(ctx context.Context) error {
	if err := errors.Join(w.write("go.mod", []byte(goMod)), w.write("overlay.json", []byte("{}"))); err != nil {
		return err
	}
	if w.local != nil {
		return w.addLocal()
	}
	if have := w.pinned.versionFor(w.path); w.version == "" && have != "" {
		// This fails if the path belongs to another module, nested in the pinned one.
		if _, err := w.run(ctx, "get", "--", w.path+"@"+have); err == nil || w.pinned[w.path] != "" {
			return err
		}
	}
	_, err := w.run(ctx, "get", "--", strings.TrimSuffix(w.path+"@"+w.version, "@"))
	return err
}

func (w *workspace) addLocal() (err error) {
	w.overlay = w.local.moved()
	replace := map[string]string{}
	for name, content := range w.overlay {
		replace[name] = fmt.Sprint("overlay/", len(replace))
		err = errors.Join(err, w.write(replace[name], content))
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": replace})
	// A module with no dependencies has no go.sum.
	sums, _ := os.ReadFile(filepath.Join(w.local.folders[0].dir, "go.sum"))
	return errors.Join(err, w.write("overlay.json", overlay), w.write("go.sum", sums),
		w.write(emptyModule+"/go.mod", []byte("module empty\n")), w.editGoMod(w.local.declare))
}

func (w *workspace) list(ctx context.Context, flags ...string) error {
	out, err := w.compile(ctx, "list", append(flags, "-e", "-deps", "-json="+listedFields, "--", w.builtPath()+"/...")...)
	w.packages = nil
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		p := new(listed)
		if err = decoder.Decode(p); !p.Standard {
			w.packages = append(w.packages, p)
		}
	}
	return err
}

// versionOf returns what a package's module is pinned by.
func (w *workspace) versionOf(p *listed) string {
	if p.Module.Replace == nil {
		return p.Module.Version
	}
	for _, f := range w.local.folders {
		if w.local.prefix+f.path == p.Module.Path {
			return f.fingerprint
		}
	}
	return p.Module.Replace.Version
}

// resolve compiles the packages, with their dependencies raised to the versions that the process holds. Pinning
// only those in use spares the download of all that Sluice depends on.
func (w *workspace) resolve(ctx context.Context) error {
	raised := pins{}
	for {
		if err := w.list(ctx); err != nil {
			return err
		}
		before := len(raised)
		for _, p := range w.packages {
			if p.Module == nil {
				continue
			}
			path, version := p.Module.Path, w.versionOf(p)
			if err := w.pinned.clash(path, version); err != nil && p.ImportPath == w.builtPath() {
				return err
			}
			if have := w.pinned[path]; p.DepOnly && p.Module.Replace == nil && semver.Compare(version, have) < 0 {
				raised[path] = have
			}
		}
		if len(raised) == before {
			return w.export(ctx)
		}
		if err := w.editGoMod(raised.require); err != nil {
			return err
		}
	}
}

func (p pins) require(file *modfile.File) (err error) {
	for path, version := range p {
		err = errors.Join(err, file.AddRequire(path, version))
	}
	return err
}

// markBroken finds the packages that cannot be loaded, and those that import them.
func (w *workspace) markBroken() {
	broken := map[string]error{}
	for _, p := range w.packages {
		if p.broken == nil && p.Module != nil {
			p.broken = w.pinned.clash(p.Module.Path, w.versionOf(p))
		}
		if p.broken == nil && p.Error != nil {
			p.broken = explain(p.Error.Err)
		}
		for _, path := range p.Imports {
			if p.broken == nil {
				p.broken = broken[path]
			}
		}
		if p.broken == nil && (p.Export == "" || p.Module == nil) {
			p.broken = fmt.Errorf("%s has no code that compiles", p.ImportPath)
		}
		broken[p.ImportPath] = p.broken
	}
}
