package saved

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/value/batch"
)

// A part file is a run of frames: a header of length and row count, the rows, and a checksum of the file so far.
const (
	headerBytes   = 8
	checksumBytes = 4
	frameRows     = 4096
	frameBytes    = 1 << 20 // A frame ends with the row that passes this.
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Writer writes a part file.
type Writer struct {
	to     io.Writer
	layout *Layout
	frame  encoder
	rows   int
	part   Part
}

// NewWriter returns a writer of rows with the given layout.
func NewWriter(to io.Writer, l *Layout) *Writer {
	return &Writer{to: to, layout: l, frame: encoder{data: make([]byte, headerBytes)}}
}

// Append adds rows.
func (w *Writer) Append(rows batch.Batch) error {
	for i := 0; i < rows.Len && w.frame.err == nil; i++ {
		w.frame.value(w.layout, rows.At(i), 0)
		if w.rows++; w.rows == frameRows || len(w.frame.data) > frameBytes {
			w.flush()
		}
	}
	return w.frame.err
}

func (w *Writer) flush() {
	data := w.frame.data
	if len(data) > math.MaxInt32-checksumBytes {
		w.frame.err = errors.New("a row takes more than 2 GB")
	}
	if w.rows == 0 || w.frame.err != nil {
		return
	}
	binary.LittleEndian.PutUint32(data, uint32(len(data)-headerBytes))
	binary.LittleEndian.PutUint32(data[4:], uint32(w.rows))
	checksum := crc32.Update(w.part.Checksum, castagnoli, data)
	data = binary.LittleEndian.AppendUint32(data, checksum)
	_, w.frame.err = w.to.Write(data)
	w.part = Part{Rows: w.part.Rows + int64(w.rows), Bytes: w.part.Bytes + int64(len(data)), Checksum: checksum}
	w.frame.data, w.rows = data[:headerBytes], 0
}

// Finish writes the last rows.
func (w *Writer) Finish() (Part, error) {
	w.flush()
	return w.part, w.frame.err
}

// Reader reads a part file. It returns no row before its frame has been verified.
type Reader struct {
	name       string
	file       files.Reader
	layout     *Layout
	want, read Part
	frame      []byte
}

// Read opens a partition.
func (f *Folder) Read(partition int) (*Reader, error) {
	file, err := files.OpenShared(files.Join(f.absolute, PartName(partition)))
	if err != nil {
		return nil, err
	}
	r := &Reader{name: files.Join(f.name, PartName(partition)), file: file, layout: f.layout, want: f.parts[partition]}
	if !r.matches() {
		r.Close()
		return nil, fmt.Errorf("%s does not match the manifest: it is damaged, or was saved again since Load", r.name)
	}
	return r, nil
}

// matches looks at the size and the last checksum, so that even the first rows of another file are not returned.
func (r *Reader) matches() bool {
	info, err := r.file.Stat()
	if err != nil || info.Size() != r.want.Bytes {
		return false
	}
	var last [checksumBytes]byte
	_, err = r.file.ReadAt(last[:], r.want.Bytes-checksumBytes)
	return r.want.Bytes == 0 || err == nil && binary.LittleEndian.Uint32(last[:]) == r.want.Checksum
}

// Next returns some rows, or none at the end.
func (r *Reader) Next() (batch.Batch, error) {
	rows, err := r.next()
	if err != nil {
		return batch.Batch{}, fmt.Errorf("%s is damaged: %w", r.name, err)
	}
	return rows, nil
}

func (r *Reader) next() (none batch.Batch, _ error) {
	if r.read.Bytes == r.want.Bytes {
		if r.read != r.want {
			return none, fmt.Errorf("it has %d rows, and the manifest says %d", r.read.Rows, r.want.Rows)
		}
		return none, nil
	}
	var header [headerBytes]byte
	if _, err := io.ReadFull(r.file, header[:]); err != nil {
		return none, err
	}
	length, count := int64(binary.LittleEndian.Uint32(header[:])), binary.LittleEndian.Uint32(header[4:])
	r.read.Bytes += headerBytes + length + checksumBytes
	if r.read.Bytes > r.want.Bytes || length > math.MaxInt32-checksumBytes || count == 0 || count > frameRows {
		return none, errors.New("a frame has an impossible size")
	}
	r.frame = slices.Grow(r.frame[:0], int(length)+checksumBytes)[:length+checksumBytes]
	if _, err := io.ReadFull(r.file, r.frame); err != nil {
		return none, err
	}
	r.read.Checksum = crc32.Update(crc32.Update(r.read.Checksum, castagnoli, header[:]), castagnoli, r.frame[:length])
	if r.read.Checksum != binary.LittleEndian.Uint32(r.frame[length:]) {
		return none, errors.New("a checksum is wrong")
	}
	r.read.Rows += int64(count)
	rows, d := batch.TypeOf(r.layout.typ).Make(int(count)), decoder{data: r.frame[:length]}
	d.values(r.layout, rows.Base, rows.Len, 0)
	d.require(len(d.data) == 0)
	return rows, d.err
}

// Close releases the file.
func (r *Reader) Close() { _ = r.file.Close() }
