package storage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// A store's folder has a lock file, which the system unlocks when the process ends, however it does. The claim file is
// made once the lock is held, so a folder that is claimed and not locked has no living owner.
const (
	folderPrefix = "sluice-blocks-"
	lockName     = "lock"
	claimName    = "claimed"
)

// folder is a private folder that is made when first needed.
type folder struct {
	parent string // Empty for the system's temporary folder.

	mu     sync.Mutex
	path   string
	lock   *flock.Flock
	closed bool
}

func (f *folder) create(disk Disk) (File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, os.ErrClosed
	}
	if _, err := os.Stat(f.path); err != nil { // Not made yet, or swept away by a cleaner of temporary files.
		if err := f.claim(); err != nil {
			return nil, errors.Join(err, f.remove())
		}
	}
	return disk.Create(f.path)
}

func (f *folder) claim() (err error) {
	if err := f.remove(); err != nil {
		return err
	}
	if f.path, err = os.MkdirTemp(f.parent, folderPrefix); err != nil {
		return err
	}
	f.lock = flock.New(filepath.Join(f.path, lockName))
	if locked, _ := f.lock.TryLock(); !locked {
		return nil // A file system without locks still serves, but its folders are never swept.
	}
	return os.WriteFile(filepath.Join(f.path, claimName), nil, 0o600)
}

func (f *folder) remove() error {
	if f.lock != nil {
		_ = f.lock.Close() // Windows cannot remove a file that is open.
	}
	path := f.path
	f.path, f.lock = "", nil
	return os.RemoveAll(path)
}

func (f *folder) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	return f.remove()
}

// explain says what to do about a failure to write in the folder.
func (f *folder) explain(err error) error {
	if err == nil {
		return nil
	}
	advice := "choose another checkpoint folder"
	if f.parent == "" {
		advice = "raise the memory budget, or set TMPDIR (TMP on Windows) to another folder"
	}
	return fmt.Errorf("%w: %w; free some disk space, unpersist data sets, %s", ErrDisk, err, advice)
}

// sweep removes the folders that dead processes left beside this one. What it cannot remove is left to the next sweep.
func (f *folder) sweep() {
	parent := cmp.Or(f.parent, os.TempDir())
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), folderPrefix) && abandoned(path) {
			_ = os.RemoveAll(path)
		}
	}
}

func abandoned(path string) bool {
	if _, err := os.Stat(filepath.Join(path, claimName)); err != nil {
		return false
	}
	lock := flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDWR))
	defer func() { _ = lock.Close() }()
	locked, _ := lock.TryLock()
	return locked
}
