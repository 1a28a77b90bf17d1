package saved

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gofrs/flock"

	"github.com/sluice/sluice/internal/format/files"
)

// A file and the description beside it cannot be renamed in one step. So the new description first goes into a hidden
// pledge, under the checksum of the new file, and readers prefer a pledge that the file honours. Whichever step is the
// last to happen, the file is read with its own description.

func pledgeOf(description string) string {
	return files.Join(files.Dir(description), "."+files.Base(description)+".next")
}

// CommitDescribed moves the file into place, together with a description of it at another path.
func (f *File) CommitDescribed(path string, description []byte) error {
	if folder, ok := files.OnDisk(files.Dir(f.target)); ok {
		lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
		_ = lock.Lock() // Writers that replace take turns, where a folder can be locked.
		defer lock.Close()
	}
	for _, step := range f.describedSteps(path, description) {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) describedSteps(path string, description []byte) []func() error {
	pledge := pledgeOf(path)
	return []func() error{
		func() error { return errors.Join(f.Sync(), f.Close(), f.vacant(), Vacant(path, f.overwrite)) },
		func() error { // An earlier writer may have stopped halfway.
			if earlier, ok := Pledged(f.target, path); ok {
				return WriteFile(path, earlier, true)
			}
			return nil
		},
		func() error {
			sum, err := checksum(f.draft)
			if err != nil {
				return err
			}
			return WriteFile(pledge, append(sum, description...), true)
		},
		f.place,
		func() error { return WriteFile(path, description, true) },
		func() error { return files.Remove(pledge) },
	}
}

// Pledged returns the description of a file if the writer of both stopped before it was put at its path.
func Pledged(file, path string) ([]byte, bool) {
	text, err := files.ReadFile(pledgeOf(path))
	if err != nil {
		return nil, false
	}
	sum, err := checksum(file)
	description, ok := bytes.CutPrefix(text, sum)
	return description, ok && err == nil
}

func checksum(path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Appendf(nil, "%x\n", hash.Sum(nil)), err
}
