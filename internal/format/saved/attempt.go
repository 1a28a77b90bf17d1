package saved

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/sluice/sluice/internal/format/files"
)

// Desk is where tasks write the files of a draft. It can travel to a worker.
//
// Each attempt at a task writes under a name of its own, which it returns to the driver, and only the driver moves
// files into the folder. So a repeated, speculative or abandoned attempt can never touch what is committed.
type Desk struct {
	name string // The folder's, as the user spelled it.
	work string
	// passing says that its files are only read back at once, so they need not reach the disk.
	passing bool
}

// Attempt is a file being written.
type Attempt struct {
	file    files.Writer
	name    Written
	passing bool
}

// Written names a complete file on a desk.
type Written string

// Desk returns the draft's desk.
func (d *Draft) Desk() Desk { return Desk{name: d.name, work: d.work} }

// Create starts a file. The caller must call Close.
func (d Desk) Create() (*Attempt, error) {
	name := rand.Text()
	file, err := files.Create(files.Join(d.work, name))
	if errors.Is(err, fs.ErrNotExist) {
		// Only the driver makes the draft, so a machine with a disk of its own stops here.
		return nil, files.Unshared(d.work, fmt.Errorf("cannot write %s: the task does not see the draft %s: %w", d.name, d.work, errors.Unwrap(err)))
	} else if err != nil {
		return nil, err
	}
	return &Attempt{file, Written(name), d.passing}, nil
}

func (a *Attempt) Write(p []byte) (int, error) { return a.file.Write(p) }

// Finish completes the file, which joins the folder only through [Draft.Keep].
func (a *Attempt) Finish() (Written, error) {
	if a.passing {
		return a.name, a.file.Close()
	}
	return a.name, errors.Join(a.file.Sync(), a.file.Close())
}

// Close releases the file if it was not finished.
func (a *Attempt) Close() { _ = a.file.Close() }

// Keep gives a file its name in the folder.
func (d *Draft) Keep(file Written, name string) error {
	return d.KeepAll([]Written{file}, func(int) string { return name })
}

// renamers is how many files are moved at once, since an object store copies each.
const renamers = 8

// KeepAll is Keep for files whose names are in one folder.
func (d *Draft) KeepAll(written []Written, name func(i int) string) error {
	if len(written) == 0 {
		return nil
	}
	if err := files.MkdirAll(files.Dir(files.Join(d.folder(), name(0)))); err != nil {
		return err
	}
	var wg sync.WaitGroup
	var faults [renamers]error
	for first := range min(renamers, len(written)) {
		wg.Go(func() {
			for i := first; i < len(written) && faults[first] == nil; i += renamers {
				faults[first] = d.move(written[i], name(i))
			}
		})
	}
	wg.Wait()
	return cmp.Or(faults[:]...)
}

func (d *Draft) move(file Written, name string) error {
	if file == "" {
		return fmt.Errorf("cannot write %s: no task wrote %s", d.name, name)
	}
	err := files.Rename(files.Join(d.work, string(file)), files.Join(d.folder(), name))
	if errors.Is(err, fs.ErrNotExist) {
		return files.Unshared(d.work, fmt.Errorf("cannot write %s: the %s that a task wrote is not in the draft: %w", d.name, name, errors.Unwrap(err)))
	}
	return err
}

// Write adds a small file.
func (d *Draft) Write(name string, content []byte) error {
	file, err := d.Desk().Create()
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		return err
	}
	written, err := file.Finish()
	if err != nil {
		return err
	}
	return d.Keep(written, name)
}
