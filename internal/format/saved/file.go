package saved

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sluice/sluice/internal/format/files"
)

// File is a single file being written, hidden beside the place where it is to go.
type File struct {
	files.Writer
	name, target string
	draft        string
	overwrite    bool
}

// BeginFile checks that a file may be saved at a path. The caller must call Discard.
func BeginFile(path string, overwrite bool) (*File, error) {
	if path == "" {
		return nil, errors.New("the file's name is empty")
	}
	target, err := files.Resolve(path)
	if err != nil {
		return nil, err
	}
	f := &File{name: path, target: target, draft: files.Join(files.Dir(target), ".sluice-saving-"+rand.Text()), overwrite: overwrite}
	if err := f.vacant(); err != nil {
		return nil, err
	}
	if err := files.MkdirAll(files.Dir(target)); err != nil {
		return nil, err
	}
	if f.Writer, err = files.Create(f.draft); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return f, nil
}

func (f *File) vacant() error {
	switch info, err := files.Lstat(f.target); {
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

// Reread ends the writing of a file that is not to be committed, and opens it for reading.
func (f *File) Reread() (files.Reader, error) {
	if err := f.Close(); err != nil {
		return nil, err
	}
	return files.Open(f.draft)
}

// Commit moves the file into place.
func (f *File) Commit() error {
	if err := errors.Join(f.Sync(), f.Close(), f.vacant()); err != nil {
		return err
	}
	return files.Rename(f.draft, f.target)
}

// Discard removes the file unless it was committed.
func (f *File) Discard() {
	_ = f.Close() // The outcome of the save is what the caller needs to hear.
	_ = files.Remove(f.draft)
}
