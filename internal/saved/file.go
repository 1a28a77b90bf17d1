package saved

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a single file being written, hidden beside the place where it is to go.
type File struct {
	*os.File
	name, target string
	overwrite    bool
}

// BeginFile checks that a file may be saved at a path. The caller must call Discard.
func BeginFile(path string, overwrite bool) (*File, error) {
	if path == "" {
		return nil, errors.New("the file's name is empty")
	}
	f := &File{name: path, target: path, overwrite: overwrite}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		f.target = resolved
	}
	err := f.vacant()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(f.target), 0o777); err != nil {
		return nil, err
	}
	if f.File, err = os.Create(filepath.Join(filepath.Dir(f.target), ".sluice-saving-"+rand.Text())); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return f, nil
}

func (f *File) vacant() error {
	switch info, err := os.Lstat(f.target); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: %w, and is not a regular file", f.name, fs.ErrExist)
	case !f.overwrite:
		return fmt.Errorf("%s: %w, and is replaced only if you pass engine.Overwrite", f.name, fs.ErrExist)
	}
	return nil
}

// Commit moves the file into place.
func (f *File) Commit() error {
	if err := errors.Join(f.Sync(), f.Close(), f.vacant()); err != nil {
		return err
	}
	return os.Rename(f.Name(), f.target)
}

// Discard removes the file unless it was committed.
func (f *File) Discard() {
	_ = f.Close() // The outcome of the save is what the caller needs to hear.
	_ = os.Remove(f.Name())
}
