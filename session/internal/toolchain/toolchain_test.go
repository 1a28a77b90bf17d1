package toolchain

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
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
	p, err := toolchain.BuildSource(t.Context(), source)
	if err != nil {
		t.Fatal(err)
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

func TestFindSaysWhatIsMissing(t *testing.T) {
	if err := hostRecipe().unable; err != nil {
		t.Skip(err)
	}
	for script, want := range map[string]string{
		"":                        "no go command",
		"echo go1.27.5; echo gcc": "is go1.27.5, but this executable was built with " + runtime.Version(),
		"echo " + runtime.Version() + "; echo nocc -m64": "no C compiler (nocc)",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if script != "" {
			if err := os.WriteFile(filepath.Join(dir, "go"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Find(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
