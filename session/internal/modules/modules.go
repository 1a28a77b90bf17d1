// Package modules makes third-party modules importable in cells. It has the go command fetch a module and build its
// packages as a plugin, tries that in another process, loads it, and hands the packages to bind.
package modules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/toolchain"
)

// Report says what was loaded.
type Report struct {
	// Title names the module and its version or folder.
	Title    string
	Warnings []string
	// Argument, and for a folder Prefix and Fingerprint, let another process ask for the same code.
	Argument, Prefix, Fingerprint string
	// Packages are the paths under which its packages were compiled.
	Packages []string
}

type loadedBundle struct {
	*bundle
	tables tables
}

// A plugin is never unloaded, so these belong to the process.
var (
	mu     sync.Mutex
	pinned = maps.Clone(hostPins())
	loaded = map[toolchain.Key]loadedBundle{}
)

// Require loads the packages at and below a path, which may end in @version, or those of the module in a folder.
func Require(ctx context.Context, argument string) (Report, error) {
	r, err := parseRequest(argument)
	if err != nil {
		return Report{}, err
	}
	mu.Lock()
	defer mu.Unlock()
	if r.local != nil {
		r.local.avoid(pinned)
	}
	key := r.key()
	if loaded[key].bundle == nil {
		if err := load(ctx, r); err != nil {
			return Report{}, fmt.Errorf("cannot require %s: %w", argument, err)
		}
	}
	report := loaded[key].offer()
	if report.Argument = r.path; r.local != nil {
		report.Argument, report.Prefix, report.Fingerprint = r.local.folders[0].dir, r.local.prefix, r.local.fingerprint
	} else if _, version, ok := strings.Cut(report.Title, " "); ok {
		report.Argument += "@" + version
	}
	return report, nil
}

// Repeat loads the code that another process has, under the same paths.
func Repeat(ctx context.Context, other Report) error {
	r, err := parseRequest(other.Argument)
	if err != nil {
		return err
	}
	if r.local != nil {
		if r.local.prefix = other.Prefix; r.local.fingerprint != other.Fingerprint {
			return fmt.Errorf("%s is not as it was when it was required; require it again, and run the cells that import or use it", other.Argument)
		}
	}
	mu.Lock()
	defer mu.Unlock()
	if loaded[r.key()].bundle == nil {
		if err := load(ctx, r); err != nil {
			return fmt.Errorf("cannot require %s: %w", other.Argument, err)
		}
	}
	loaded[r.key()].offer()
	return nil
}

func load(ctx context.Context, r request) error {
	if err := toolchain.Loadable(); err != nil {
		return err
	}
	if r.version != "" && !r.moving() {
		if err := pinned.clash(r.path, r.version); err != nil {
			return err
		}
	}
	dir, err := files.NewTemporary("", "require")
	if err != nil {
		return err
	}
	defer func() { _ = dir.Remove() }()
	b, err := obtain(ctx, &workspace{request: r, dir: dir.Path, pinned: pinned})
	if err != nil {
		return err
	}
	tables, err := open(ctx, b.plugin)
	for path, version := range b.Modules {
		if err == nil {
			pinned[path] = version
		} else if pinned[path] == "" {
			pinned[path] = failed
		}
	}
	if err == nil {
		loaded[r.key()] = loadedBundle{b, tables}
	}
	return err
}

// obtain takes a bundle from the cache if one will do, and otherwise builds it.
func obtain(ctx context.Context, w *workspace) (b *bundle, err error) {
	old := cached(w.key())
	usable := func() bool {
		if old == nil || w.pinned.admit(old.Modules) != nil {
			return false
		}
		_, err := trial(ctx, old.plugin)
		return err == nil
	}
	settled := old != nil && !old.Retry && !w.moving()
	if settled && usable() {
		return old, nil
	}
	if w.tools, err = toolchain.Find(ctx); err == nil {
		b, err = w.build(ctx)
	}
	if err != nil {
		if !settled && !w.moving() && usable() {
			return old, nil
		}
		return nil, err
	}
	// A cache that cannot be written only costs a later build.
	if r := w.request; r.version == "latest" {
		r.version = ""
		_ = w.store(b, r.key())
	} else if !r.moving() {
		_ = w.store(b, r.key())
	}
	return b, nil
}

// offer binds the packages. It is repeated for a bundle already loaded, since a folder's edits may have been undone.
func (b loadedBundle) offer() Report {
	const mostWarnings = 5
	warnings := slices.Clone(b.LeftOut)
	var paths []string
	for _, p := range b.Packages {
		paths = append(paths, p.Path)
		bind.Add(p, b.tables[p.Path])
		if named := bind.Named(p.Name); p.ImportAs != "" && len(named) > 0 && !slices.Contains(named, p.ImportAs) {
			warnings = append(warnings, fmt.Sprintf("%s still means %s; import %q to use that", p.Name, named[0], p.ImportAs))
		}
	}
	if more := len(warnings) - mostWarnings; more > 1 {
		warnings = append(warnings[:mostWarnings], fmt.Sprintf("%d more packages are left out or need an import", more))
	}
	return Report{Title: b.Title, Warnings: warnings, Packages: paths}
}
