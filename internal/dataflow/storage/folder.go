package storage

import (
	"fmt"
	"os"
	"sync"

	"github.com/sluice/sluice/internal/format/files"
)

// folder is a private folder that is made when first needed.
type folder struct {
	parent string // Empty for the system's temporary folder.

	mu     sync.Mutex
	made   *files.Temporary
	closed bool
}

func (f *folder) create(disk Disk) (File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, os.ErrClosed
	}
	if f.made != nil {
		if _, err := os.Stat(f.made.Path); err != nil { // A cleaner of temporary files has been here.
			_ = f.remove()
		}
	}
	if f.made == nil {
		var err error
		if f.made, err = files.NewTemporary(f.parent, "blocks"); err != nil {
			return nil, err
		}
	}
	return disk.Create(f.made.Path)
}

func (f *folder) remove() (err error) {
	if f.made != nil {
		err, f.made = f.made.Remove(), nil
	}
	return err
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
