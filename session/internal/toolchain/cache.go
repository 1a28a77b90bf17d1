package toolchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// cacheLimit bounds the bytes in the cache. The plugins used longest ago go first.
var cacheLimit int64 = 512 << 20

func cacheDir() (string, error) {
	if dir := os.Getenv("SLUICE_CACHE"); dir != "" {
		return filepath.Join(dir, "native"), nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "sluice", "native"), err
}

// awaitTurn keeps the processes of a machine, such as Spark's workers, from building one plugin at the same time.
// Where locks do not work, each builds its own.
func awaitTurn(ctx context.Context, key Key) (done func()) {
	dir, err := cacheDir()
	if dir += "-locks"; err != nil || os.MkdirAll(dir, 0o700) != nil {
		return func() {}
	}
	// Keys share a few files, which can then stay for good.
	lock := flock.New(filepath.Join(dir, string(key[:2])))
	_, _ = lock.TryLockContext(ctx, 20*time.Millisecond)
	return func() { _ = lock.Close() }
}

// fileName includes a checksum, because loading a damaged file can end the process.
func fileName(key Key, content []byte) string {
	return fmt.Sprintf("%s-%.8x.so", key, sha256.Sum256(content))
}

func findInCache(key Key) string {
	dir, err := cacheDir()
	if err != nil {
		return ""
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), string(key)) {
			if content, err := os.ReadFile(path); err == nil && fileName(key, content) == entry.Name() {
				_ = os.Chtimes(path, time.Now(), time.Now())
				return path
			}
			_ = os.Remove(path)
		}
	}
	return ""
}

func storeInCache(key Key, built string) error {
	content, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	return storeContent(key, content)
}

func storeContent(key Key, content []byte) error {
	dir, err := cacheDir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(dir, "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	_, err = partial.Write(content)
	if err = errors.Join(err, partial.Close()); err != nil {
		return err
	}
	defer trim(dir)
	return os.Rename(partial.Name(), filepath.Join(dir, fileName(key, content)))
}

func trim(dir string) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); total > cacheLimit {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
