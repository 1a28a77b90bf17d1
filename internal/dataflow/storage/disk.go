package storage

import (
	"errors"
	"io"
	"os"
)

// ErrDisk means that a file could not be written, most often because the disk is full.
var ErrDisk = errors.New("cannot write a temporary file")

// Disk is how a store reaches the files of its blocks. Tests put one in between that fails on cue.
type Disk interface {
	// Create makes a file with a new name in a folder.
	Create(folder string) (File, error)
	Open(path string) (File, error)
}

// File is an open file of a block.
type File interface {
	io.WriteCloser
	io.ReaderAt
	Name() string
}

// System is the operating system's disk.
type System struct{}

// Create implements Disk.
func (System) Create(folder string) (File, error) { return asFile(os.CreateTemp(folder, "block-")) }

// Open implements Disk.
func (System) Open(path string) (File, error) { return asFile(os.Open(path)) }

func asFile(f *os.File, err error) (File, error) {
	if err != nil {
		return nil, err
	}
	return f, nil
}
