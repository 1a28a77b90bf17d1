package files

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A temporary folder has a lock file, which the system unlocks when the process ends, however it does. The claim file is
// made once the lock is held, so a folder that is claimed and not locked has no living owner.
const (
	temporaryPrefix = "sluice-"
	lockName        = "lock"
	claimName       = "claimed"
)

// Temporary is a private local folder. If its process is killed, a later Sweep removes it.
type Temporary struct {
	Path string
	lock *flock.Flock
}

// NewTemporary makes a folder that is named for its purpose, in parent or, if that is "", among the temporary files.
func NewTemporary(parent, purpose string) (*Temporary, error) {
	path, err := os.MkdirTemp(parent, temporaryPrefix+purpose+"-")
	if err != nil {
		return nil, err
	}
	t := &Temporary{path, flock.New(filepath.Join(path, lockName))}
	if locked, _ := t.lock.TryLock(); !locked {
		return t, nil // A file system without locks still serves, but its folders are never swept.
	}
	if err := os.WriteFile(filepath.Join(path, claimName), nil, 0o600); err != nil {
		return nil, errors.Join(err, t.Remove())
	}
	return t, nil
}

// Remove removes the folder and all in it.
func (t *Temporary) Remove() error {
	_ = t.lock.Close() // Windows cannot remove a file that is open.
	return os.RemoveAll(t.Path)
}

// Sweep removes the folders that dead processes left in parent. What it cannot remove is left to the next sweep.
func Sweep(parent string) {
	parent = cmp.Or(parent, os.TempDir())
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), temporaryPrefix) && abandoned(path) {
			_ = os.RemoveAll(path)
		}
	}
}

func abandoned(path string) bool {
	if info, err := os.Stat(filepath.Join(path, claimName)); err != nil || info.Size() > 0 {
		return false
	}
	lock := flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDWR))
	defer func() { _ = lock.Close() }()
	locked, _ := lock.TryLock()
	return locked
}
