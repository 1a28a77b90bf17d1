package saved

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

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
	return f.place()
}

// place lets only one of several writers take a path that they may not replace.
func (f *File) place() error {
	if f.overwrite {
		return files.Rename(f.draft, f.target)
	}
	draft, _ := files.OnDisk(f.draft)
	if target, ok := files.OnDisk(f.target); ok && !files.Bridged(f.target) && os.Link(draft, target) == nil {
		return nil
	}
	claim, err := files.Create(f.target) // Not every file system has links.
	if err != nil {
		return cmp.Or(f.vacant(), err)
	}
	if err = errors.Join(claim.Close(), files.Rename(f.draft, f.target)); err != nil {
		_ = files.Remove(f.target)
	}
	return err
}

// Discard removes the file unless it was committed.
func (f *File) Discard() {
	_ = f.Close() // The outcome of the save is what the caller needs to hear.
	_ = files.Remove(f.draft)
}

// Vacant checks that a file may be saved at a path.
func Vacant(path string, overwrite bool) error {
	target, err := files.Resolve(path)
	if err != nil {
		return err
	}
	return (&File{name: path, target: target, overwrite: overwrite}).vacant()
}

// WriteFile saves a small file, whole or not at all.
func WriteFile(path string, content []byte, overwrite bool) error {
	f, err := BeginFile(path, overwrite)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(content); err != nil {
		return err
	}
	return f.Commit()
}
