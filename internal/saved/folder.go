// Package saved writes and reads the folders that data sets are saved in. docs/saving.md specifies their format, which
// must stay readable, so it shares no code with the encoding of temporary files.
package saved

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Draft is a folder being written, hidden beside the place where it is to go.
type Draft struct {
	name      string // As the user spelled it.
	target    string
	overwrite bool
	kind      kind
	work      string   // Holds the new folder, the files being written, and at the end the old folder.
	made      []string // The folders above target that did not exist, innermost first.

	mu    sync.Mutex
	open  []*os.File
	ended bool // A task that was stuck may still try to write.
}

// Begin checks that a data set may be saved at a path. The caller must call Close.
func Begin(path string, overwrite bool) (*Draft, error) { return begin(path, overwrite, dataSet) }

// BeginModel is like Begin, for a model in Spark ML's layout.
func BeginModel(path string, overwrite bool) (*Draft, error) { return begin(path, overwrite, model) }

func begin(path string, overwrite bool, k kind) (*Draft, error) {
	if path == "" {
		return nil, errors.New("the folder's name is empty")
	}
	target, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	d := &Draft{name: path, target: target, overwrite: overwrite, kind: k}
	if _, err := d.occupied(); err != nil {
		return nil, err
	}
	for above := filepath.Dir(target); above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(above); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		d.made = append(d.made, above)
	}
	d.work = filepath.Join(filepath.Dir(target), ".sluice-saving-"+rand.Text())
	if err := os.MkdirAll(d.folder(), 0o777); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return d, nil
}

func (d *Draft) folder() string { return filepath.Join(d.work, "new") }

// occupied reports whether the target is an earlier save to replace, and fails if it is anything else that has content.
func (d *Draft) occupied() (bool, error) {
	info, err := os.Lstat(d.target)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	refuse := func(reason string) (bool, error) {
		return false, fmt.Errorf("%s: %w, and %s", d.name, fs.ErrExist, reason)
	}
	if !info.IsDir() {
		return refuse("is not a folder")
	}
	if current, err := os.Stat("."); err == nil && os.SameFile(info, current) {
		return refuse("is the working folder; name a folder inside it")
	}
	entries, err := os.ReadDir(d.target)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	switch foreign, marked, err := d.kind.inspect(d.target); {
	case err != nil:
		return false, err
	case foreign != "":
		return refuse(fmt.Sprintf("is never replaced because %s is no part of a saved %s", foreign, d.kind.noun))
	case !marked:
		return refuse("is never replaced because it is not a saved " + d.kind.noun)
	}
	if !d.overwrite {
		return refuse("is replaced only if you pass engine.Overwrite")
	}
	return true, nil
}

// Create starts a file, which joins the folder only through Keep. So a task may be repeated.
func (d *Draft) Create() (*os.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return nil, fs.ErrClosed
	}
	file, err := os.Create(filepath.Join(d.work, rand.Text()))
	if err == nil {
		d.open = append(d.open, file)
	}
	return file, err
}

// Keep closes a file and gives it its name. If it does, it calls kept before any other file can take that name.
func (d *Draft) Keep(file *os.File, name string, kept func()) error {
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return fs.ErrClosed
	}
	d.open = slices.DeleteFunc(d.open, func(f *os.File) bool { return f == file })
	path := filepath.Join(d.folder(), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	kept()
	return nil
}

// Write adds a small file.
func (d *Draft) Write(name string, content []byte) error {
	file, err := d.Create()
	if err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	return d.Keep(file, name, func() {})
}

func (d *Draft) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, file := range d.open {
		_ = file.Close() // It is about to be removed.
	}
	d.open, d.ended = nil, true
}

// Commit marks the folder as complete and moves it into place.
func (d *Draft) Commit() error {
	if err := d.Write(d.kind.success, nil); err != nil {
		return err
	}
	d.end()
	occupied, err := d.occupied() // The job may have taken hours.
	switch {
	case err != nil:
		return err
	case occupied:
		return d.replace()
	}
	if info, err := os.Lstat(d.target); err == nil && info.IsDir() {
		_ = os.Remove(d.target) // It is empty, or else stays and fails the rename.
	}
	return os.Rename(d.folder(), d.target)
}

func (d *Draft) replace() error {
	if exchange(d.folder(), d.target) == nil {
		return nil
	}
	old := filepath.Join(d.work, "old")
	if err := os.Rename(d.target, old); err != nil {
		return err
	}
	err := os.Rename(d.folder(), d.target)
	if err != nil && os.Rename(old, d.target) != nil {
		d.work = "" // Close must not remove the only copy.
		return fmt.Errorf("%w; the earlier %s is now in %s", err, d.kind.noun, old)
	}
	return err
}

// Close removes whatever was not committed.
func (d *Draft) Close() {
	d.end()
	_ = os.RemoveAll(d.work) // The outcome of the save is what the caller needs to hear.
	for _, folder := range d.made {
		_ = os.Remove(folder) // Only an empty one goes.
	}
}
