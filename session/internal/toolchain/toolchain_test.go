package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/goruntime"
)

func TestBuildThenCache(t *testing.T) {
	t.Setenv("SLUICE_CACHE", t.TempDir())
	toolchain, err := Find(t.Context())
	if err != nil {
		t.Skip(err)
	}
	source := "package main\nfunc Answer() int { return 42 }\n// " + t.TempDir()
	if Cached(KeyOf(source)) != nil {
		t.Fatal("cached before it was built")
	}
	if err := toolchain.Prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := toolchain.BuildSource(t.Context(), source); err != nil {
		t.Fatal(err)
	}
	NoteParts(KeyOf(source), "first", "second")
	// Another process knows only what is on disk.
	clear(holders)
	p := Cached("second")
	if p == nil || p != Cached("first") {
		t.Fatal("the parts do not lead to one plugin")
	}
	if answer, err := p.Lookup("Answer"); err != nil || answer.(func() int)() != 42 {
		t.Errorf("Lookup: %v, %v", answer, err)
	}
	if findInCache(KeyOf(source)) == "" {
		t.Error("not in the cache")
	}
}

func store(t *testing.T, key Key, size int) string {
	t.Helper()
	built := filepath.Join(t.TempDir(), "built")
	if err := os.WriteFile(built, make([]byte, size), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := storeInCache(key, built); err != nil {
		t.Fatal(err)
	}
	return findInCache(key)
}

func TestDamagedPluginIsDropped(t *testing.T) {
	t.Setenv("SLUICE_CACHE", t.TempDir())
	if err := os.Truncate(store(t, "a", 100), 50); err != nil {
		t.Fatal(err)
	}
	if path := findInCache("a"); path != "" {
		t.Errorf("found %s", path)
	}
}

func TestCacheDropsLeastRecentlyUsed(t *testing.T) {
	t.Setenv("SLUICE_CACHE", t.TempDir())
	defer func(limit int64) { cacheLimit = limit }(cacheLimit)
	cacheLimit = 250
	for i, key := range []Key{"a", "b"} {
		past := time.Now().Add(time.Duration(i-2) * time.Hour)
		if err := os.Chtimes(store(t, key, 100), past, past); err != nil {
			t.Fatal(err)
		}
	}
	findInCache("a")
	store(t, "c", 100)
	for key, want := range map[Key]bool{"a": true, "b": false, "c": true} {
		if got := findInCache(key) != ""; got != want {
			t.Errorf("%s is cached: %v, want %v", key, got, want)
		}
	}
}

// fakeGo writes a go command that runs a script.
func fakeGo(t *testing.T, script string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "go")
	if script != "" {
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

func TestFindTakesTheGoThatBuiltTheExecutable(t *testing.T) {
	if err := Loadable(); err != nil {
		t.Skip(err)
	}
	defer func(original func() string) { builtBy = original }(builtBy)
	version := goruntime.Version()
	right, older := "echo "+version+"; echo /bin/sh", "echo go1.22.0; echo /bin/sh"
	for _, c := range []struct{ name, builder, onPath, want string }{
		{"still installed", right, older, "builder, local"},
		{"not on the path", right, "", "builder, local"},
		{"since upgraded", older, right, "path, local"},
		{"an experiment", "", "echo " + version + "-X:nodwarf5; echo /bin/sh", "path, local"},
		{"an older go", "", `[ "$GOTOOLCHAIN" = local ] && echo go1.22.0 || echo "$GOTOOLCHAIN"; echo /bin/sh`, "path, " + version},
		{"no go", "", "", "no go command"},
		{"no download", "", `[ "$GOTOOLCHAIN" = local ] || { echo offline >&2; exit 1; }; ` + older, "offline"},
		{"no switch", "", older, "cannot provide " + version},
		{"no C", "", "echo " + version + "; echo nocc -m64", "no C compiler (nocc)"},
	} {
		builder, onPath := fakeGo(t, c.builder), fakeGo(t, c.onPath)
		builtBy = func() string { return builder }
		t.Setenv("PATH", filepath.Dir(onPath))
		found, err := Find(t.Context())
		got := fmt.Sprint(err)
		if err == nil {
			got = map[string]string{builder: "builder", onPath: "path"}[found.path] + ", " + found.choice
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
