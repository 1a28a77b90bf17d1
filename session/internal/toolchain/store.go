package toolchain

import (
	"os"
	"plugin"
)

// Loadable returns the reason, if there is one, why this executable can load no plugin.
func Loadable() error { return hostRecipe().unable }

// Stored returns the path of the file cached under key, or "".
func Stored(key Key) string { return findInCache(key) }

// Store copies a file into the cache, in place of the one under key.
func Store(key Key, path string) error {
	if old := findInCache(key); old != "" {
		_ = os.Remove(old)
	}
	return storeInCache(key, path)
}

// Open loads the plugin in a file.
func Open(path string) (*plugin.Plugin, error) { return open(path) }
