package toolchain

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"plugin"
	"runtime"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/format/files"
)

// Key names a plugin by everything that goes into it.
type Key string

// KeyOf returns the key of the plugin that is determined by the given text.
func KeyOf(content string) Key {
	r := hostRecipe()
	return Key(fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, runtime.Version(), r.flags, r.env, content))))
}

// A process cannot load a plugin twice, or unload one.
var (
	openMu  sync.Mutex
	opened  = map[Key]*plugin.Plugin{}
	holders = map[Key]Key{}
)

// Cached returns the plugin if it is loaded or in the cache, and otherwise nil. It needs no toolchain.
func Cached(key Key) *plugin.Plugin {
	key = Holder(key)
	openMu.Lock()
	defer openMu.Unlock()
	if opened[key] == nil && hostRecipe().unable == nil {
		if path := findInCache(key); path != "" {
			opened[key], _ = open(path)
		}
	}
	return opened[key]
}

// A plugin may have several parts. The cache then has a small file for each, with the plugin's key in it.
const partSuffix = "in"

// Holder returns the key of the plugin that has a part, or else the key itself.
func Holder(part Key) Key {
	openMu.Lock()
	defer openMu.Unlock()
	if holder, ok := holders[part]; ok {
		return holder
	}
	if holder, err := os.ReadFile(findInCache(partSuffix + part)); err == nil {
		return Key(holder)
	}
	return part
}

// NoteParts has Cached find a plugin by the key of any of its parts.
func NoteParts(holder Key, parts ...Key) {
	openMu.Lock()
	defer openMu.Unlock()
	for _, part := range parts {
		holders[part] = holder
		if old := findInCache(partSuffix + part); old != "" {
			_ = os.Remove(old)
		}
		_ = storeContent(partSuffix+part, []byte(holder))
	}
}

// Prepare compiles, unless Go's cache has them, the runtime and the packages that BuildSource is to import.
func (t *Toolchain) Prepare(ctx context.Context, imports ...string) error {
	_, err := t.Go(ctx, os.TempDir(), slices.Concat([]string{"list", "-export"}, BuildFlags(), imports, []string{"runtime/cgo"})...)
	return err
}

// BuildSource builds and loads a plugin of one file that imports only the standard library.
func (t *Toolchain) BuildSource(ctx context.Context, source string) (*plugin.Plugin, error) {
	defer awaitTurn(ctx, KeyOf(source))()
	dir, err := files.NewTemporary("", "build")
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Remove() }()
	if err := os.WriteFile(filepath.Join(dir.Path, "main.go"), []byte(source), 0o600); err != nil {
		return nil, err
	}
	return t.Build(ctx, KeyOf(source), dir.Path, "main.go")
}

// Build builds the named files of dir as a plugin, stores it under key and loads it.
func (t *Toolchain) Build(ctx context.Context, key Key, dir string, sources ...string) (*plugin.Plugin, error) {
	if p := Cached(key); p != nil {
		return p, nil
	}
	path := filepath.Join(dir, string(key)+".so")
	args := append(append([]string{"build", "-ldflags=-w", "-o", path}, BuildFlags()...), sources...)
	if _, err := t.Go(ctx, dir, args...); err != nil {
		return nil, err
	}
	return adopt(key, path)
}

// adopt loads a plugin and stores it.
func adopt(key Key, path string) (*plugin.Plugin, error) {
	openMu.Lock()
	defer openMu.Unlock()
	if opened[key] == nil {
		p, err := open(path)
		if err != nil {
			return nil, err
		}
		opened[key] = p
		// A cache that cannot be written only costs a later build.
		_ = storeInCache(key, path)
	}
	return opened[key], nil
}

func open(path string) (*plugin.Plugin, error) {
	// The runtime ends the process on a plugin from another release.
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if info.GoVersion != runtime.Version() {
		return nil, fmt.Errorf("the plugin was built by %s, and this executable by %s", info.GoVersion, runtime.Version())
	}
	return plugin.Open(path)
}
