package saved

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/sluice/sluice/internal/format/files"
)

// Draft is a folder being written, hidden beside the place where it is to go.
type Draft struct {
	name      string // As the user spelled it.
	target    string
	overwrite bool
	kind      kind
	work      string   // Holds the new folder, the files being written, and at the end the old folder.
	made      []string // The folders above target that did not exist, innermost first.
}

// Begin checks that a data set may be saved at a path. The caller must call Close.
func Begin(path string, overwrite bool) (*Draft, error) { return begin(path, overwrite, dataSet) }

// BeginModel is like Begin, for a model in Spark ML's layout.
func BeginModel(path string, overwrite bool) (*Draft, error) { return begin(path, overwrite, model) }

func begin(path string, overwrite bool, k kind) (*Draft, error) {
	if path == "" {
		return nil, errors.New("the folder's name is empty")
	}
	target, err := files.Resolve(path)
	if err != nil {
		return nil, err
	}
	d := &Draft{name: path, target: target, overwrite: overwrite, kind: k}
	if _, err := d.occupied(); err != nil {
		return nil, err
	}
	for above := files.Dir(target); above != files.Dir(above); above = files.Dir(above) {
		if _, err := files.Lstat(above); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		d.made = append(d.made, above)
	}
	d.work = files.Join(files.Dir(target), ".sluice-saving-"+rand.Text())
	if err := files.MkdirAll(d.folder()); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return d, nil
}

func (d *Draft) folder() string { return files.Join(d.work, "new") }

// occupied reports whether the target is an earlier save to replace, and fails if it is anything else that has content.
func (d *Draft) occupied() (bool, error) {
	info, err := files.Lstat(d.target)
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
	if isWorkingFolder(d.target) {
		return refuse("is the working folder; name a folder inside it")
	}
	entries, err := files.ReadDir(d.target)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	switch found, err := d.kind.inspect(d.target); {
	case err != nil:
		return false, err
	case found.foreign != "":
		return refuse(fmt.Sprintf("is never replaced because %s is no part of a saved %s", found.foreign, d.kind.noun))
	case !found.saved:
		return true, nil // It is as good as empty.
	case !found.marked:
		return refuse("is never replaced because it is not a saved " + d.kind.noun)
	}
	if !d.overwrite {
		return refuse("is replaced only if you pass engine.Overwrite")
	}
	return true, nil
}

func isWorkingFolder(path string) bool {
	local, ok := files.OnDisk(path)
	if !ok {
		return false
	}
	info, err := os.Stat(local)
	current, other := os.Stat(".")
	return err == nil && other == nil && os.SameFile(info, current)
}

// Commit marks the folder as complete and moves it into place.
func (d *Draft) Commit() error {
	if err := d.Write(d.kind.success, nil); err != nil {
		return err
	}
	occupied, err := d.occupied() // The job may have taken hours.
	switch {
	case err != nil:
		return err
	case occupied:
		return d.replace()
	}
	if info, err := files.Lstat(d.target); err == nil && info.IsDir() {
		_ = files.Remove(d.target) // It is empty, or else stays and fails the rename.
	}
	return files.Rename(d.folder(), d.target)
}

func (d *Draft) replace() error {
	draft, _ := files.OnDisk(d.folder())
	if target, ok := files.OnDisk(d.target); ok && exchange(draft, target) == nil {
		return nil
	}
	old := files.Join(d.work, "old")
	if err := files.Rename(d.target, old); err != nil {
		return err
	}
	err := files.Rename(d.folder(), d.target)
	if err != nil && files.Rename(old, d.target) != nil {
		d.work = "" // Close must not remove the only copy.
		return fmt.Errorf("%w; the earlier %s is now in %s", err, d.kind.noun, old)
	}
	return err
}

func removeWork(folder string) {
	// An abandoned task may add a file meanwhile, though none once the folder is gone.
	if files.RemoveAll(folder) != nil {
		_ = files.RemoveAll(folder) // The outcome of the save is what the caller needs to hear.
	}
}

// Close removes whatever was not committed.
func (d *Draft) Close() {
	removeWork(d.work)
	for _, folder := range d.made {
		_ = files.Remove(folder) // Only an empty one goes.
	}
}
