package toolchain

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/internal/format/files"
)

// Platform is the same in two processes if they can load the same plugins.
func Platform() Key { return KeyOf("") }

// Export returns the cached plugin, for another machine to import.
func Export(key Key) ([]byte, error) { return os.ReadFile(findInCache(key)) }

// Import loads a plugin that was built elsewhere, so that Cached finds it.
func Import(key Key, content []byte) error {
	dir, err := files.NewTemporary("", "import")
	if err != nil {
		return err
	}
	defer func() { _ = dir.Remove() }()
	path := filepath.Join(dir.Path, string(key)+".so")
	if err := errors.Join(Loadable(), os.WriteFile(path, content, 0o600)); err != nil {
		return err
	}
	_, err = adopt(key, path)
	return err
}
