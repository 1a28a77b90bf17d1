package storage

import (
	"container/list"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// Block is the immutable output of one task: segments of rows, each under a tag that a reader can ask for.
// It is wholly in memory or wholly in one file.
type Block struct {
	// Index is whatever the writer wants readers to know about the segments.
	Index any

	store        *Store
	typ          *batch.Type
	level        Level
	owner        weak.Pointer[Set]
	slot         int
	folder       *folder
	sole         bool // Whether the rows cannot be computed again.
	memory, disk atomic.Int64
	released     atomic.Bool
	place        *list.Element // Guarded by the store.

	mu       sync.Mutex
	segments []segment // By tag. Readers share the slice, so it is replaced and never changed.
	path     string
	entered  bool  // Whether it counts in the history.
	counted  int64 // The size that the history knows.
}

type segment struct {
	tag  int
	rows batch.Batch // On disk or serialised, only the length remains.
	data []byte      // The encoding, if it is in memory.

	offset   int64
	size     int
	checksum uint32
	kept     value.Kept
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Release frees the block. Readers that are open can finish.
func (b *Block) Release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release()
}

func (b *Block) release() {
	b.released.Store(true)
	b.recount()
	b.segments = nil
	b.store.free(b)
	if b.path != "" {
		_ = os.Remove(b.path) // What cannot go now goes with the folder.
		b.store.setFiled(b, false)
		b.path = ""
	}
}

// evict takes the block out of memory to make room for another.
func (b *Block) evict(newcomer *Block) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.released.Load() && b.path == "" {
		b.owner.Value().lose(b.slot, newcomer.owner.Value())
	}
	if b.level.dropped() {
		b.release()
	}
	if b.released.Load() || b.path != "" {
		return nil
	}
	file, err := b.spill()
	if err != nil {
		return err
	}
	b.store.setFiled(b, true)
	b.recount()
	if err := file.Close(); err != nil {
		b.release()
		return b.folder.explain(err)
	}
	return nil
}

// spill moves the segments to a new file and returns it, still open. On failure the block is unchanged.
func (b *Block) spill() (File, error) {
	file, err := b.folder.create(b.store.disk)
	if err != nil {
		return nil, b.folder.explain(err)
	}
	segments := slices.Clone(b.segments)
	for i := range segments {
		if err := b.write(file, &segments[i]); err != nil {
			b.disk.Store(0)
			return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
		}
	}
	b.segments, b.path = segments, file.Name()
	b.store.free(b)
	return file, nil
}

func (b *Block) write(file File, s *segment) error {
	data, kept := s.data, s.kept
	if s.rows.Base != nil {
		data, kept = value.Encode(s.rows)
	}
	if _, err := file.Write(data); err != nil {
		return b.folder.explain(err)
	}
	s.offset, s.size, s.checksum, s.kept = b.disk.Load(), len(data), crc32.Checksum(data, castagnoli), kept
	s.rows.Base, s.data = nil, nil
	b.disk.Add(int64(len(data)))
	return nil
}

// Reader returns segments of a block in the order they were written.
type Reader struct {
	segments []segment
	file     File
	data     []byte
	flat     *batch.Buffer
}

// Open reads the segments with tags from first to last.
func (b *Block) Open(first, last int) (*Reader, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.released.Load() {
		return nil, ErrLost
	}
	if b.path == "" {
		b.store.touch(b)
	}
	return b.read(tagged(b.segments, first, last))
}

func tagged(segments []segment, first, last int) []segment {
	from := sort.Search(len(segments), func(i int) bool { return segments[i].tag >= first })
	to := sort.Search(len(segments), func(i int) bool { return segments[i].tag > last })
	return segments[from:max(from, to)]
}

func (b *Block) read(segments []segment) (*Reader, error) {
	r := &Reader{segments: segments}
	if b.path == "" {
		return r, nil
	}
	var err error
	if r.file, err = b.store.disk.Open(b.path); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLost, err)
	}
	r.flat = b.typ.Buffer()
	return r, nil
}

// Part returns a reader of the segments of r with tags from first to last. It shares r's file: close only r.
func (r *Reader) Part(first, last int) *Reader {
	part := &Reader{segments: tagged(r.segments, first, last), file: r.file}
	if r.file != nil {
		part.flat = r.flat.Type.Buffer()
	}
	return part
}

// Next returns the rows of the next segment, or none at the end. They are read-only, and valid until the next call.
func (r *Reader) Next() (batch.Batch, error) {
	if len(r.segments) == 0 {
		return batch.Batch{}, nil
	}
	s := r.segments[0]
	r.segments = r.segments[1:]
	switch {
	case s.data != nil:
		return value.Decode(s.rows.Type, s.rows.Len, s.data, s.kept), nil
	case r.file == nil:
		return s.rows, nil
	case s.rows.Type.Flat:
		rows := r.flat.Resize(s.rows.Len)
		return rows, s.read(r.file, rows.Bytes())
	}
	r.data = slices.Grow(r.data[:0], s.size)[:s.size]
	if err := s.read(r.file, r.data); err != nil {
		return batch.Batch{}, err
	}
	return value.Decode(s.rows.Type, s.rows.Len, r.data, s.kept), nil
}

// Close may be called more than once.
func (r *Reader) Close() {
	if r.file != nil {
		_ = r.file.Close() // It was only read.
	}
	*r = Reader{}
}

func (s segment) read(file File, data []byte) error {
	if _, err := file.ReadAt(data, s.offset); err != nil {
		return fmt.Errorf("%w: reading %s: %w", ErrLost, file.Name(), err)
	}
	if crc32.Checksum(data, castagnoli) != s.checksum {
		return fmt.Errorf("%w: %s fails its checksum", ErrLost, file.Name())
	}
	return nil
}

func (b *Block) intact() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	file, err := b.store.disk.Open(b.path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var data []byte
	return !slices.ContainsFunc(b.segments, func(s segment) bool {
		data = slices.Grow(data[:0], s.size)[:s.size]
		return s.read(file, data) != nil
	})
}
