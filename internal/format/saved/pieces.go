package saved

import (
	"errors"
	"fmt"
	"io"

	"github.com/sluice/sluice/internal/format/files"
)

// Pieces is a desk on which tasks write what the driver then joins into one file.
type Pieces struct {
	Desk
	file     *File
	unsynced int64
}

// syncBytes is how much of the file may wait for the disk, so that little is left when it is committed.
const syncBytes = 8 << 20

// Pieces makes a desk beside the file. The caller must call Close.
func (f *File) Pieces() (*Pieces, error) {
	p := &Pieces{Desk: Desk{name: f.name, work: f.draft + "-pieces", passing: true}, file: f}
	return p, files.MkdirAll(p.work)
}

// Take passes a piece to use, and then removes it.
func (p *Pieces) Take(piece Written, use func(io.Reader) error) error {
	path := files.Join(p.work, string(piece))
	file, err := files.Open(path)
	if err != nil {
		return files.Unshared(p.work, fmt.Errorf("cannot write %s: what a task wrote is not in the draft: %w", p.name, errors.Unwrap(err)))
	}
	err = use(file)
	size, _ := file.Seek(0, io.SeekCurrent) // It only times the syncs.
	err = errors.Join(err, file.Close(), files.Remove(path))
	if p.unsynced += size; err == nil && p.unsynced >= syncBytes && !files.Bridged(path) {
		p.unsynced, err = 0, p.file.Sync()
	}
	return err
}

// Close removes the desk.
func (p *Pieces) Close() { removeWork(p.work) }
