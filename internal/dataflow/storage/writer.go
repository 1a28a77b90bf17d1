package storage

import (
	"cmp"
	"slices"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// Writer builds a block for one slot of a set. It must end with Commit or Abort.
type Writer struct {
	set     *Set
	slot    int
	block   *Block // Nil once it is committed, or given up for lack of memory.
	file    File
	pending *batch.Buffer
	bytes   int64   // The size of pending.
	refused *Reader // What had been written when the block was given up.
}

// segmentBytes ends a segment of large rows early, since the budget does not see pending rows.
const segmentBytes = 1 << 20

// Append adds a copy of the rows, under tag zero.
func (w *Writer) Append(rows batch.Batch) error {
	if w.block == nil {
		return nil
	}
	w.pending.Append(rows)
	if w.pending.Len < batch.Rows {
		w.bytes += value.Size(rows)
	}
	if w.pending.Len < batch.Rows && w.bytes < segmentBytes {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	rows := w.pending.Clone()
	w.pending.Len, w.bytes = 0, 0
	return w.Add(0, rows)
}

// Add takes over the rows as a segment.
func (w *Writer) Add(tag int, rows batch.Batch) error {
	b := w.block
	if b == nil || rows.Len == 0 {
		return nil
	}
	s := segment{tag: tag, rows: rows}
	if w.file == nil && b.level != DiskOnly {
		fits, err := b.store.reserve(b, s.prepare(b.level))
		switch {
		case err != nil:
			return err
		case fits:
			if s.data == nil {
				value.Detach(rows)
			}
			b.segments = append(b.segments, s)
			return nil
		case b.level.dropped():
			w.set.lose(w.slot, nil)
			w.refused = &Reader{segments: append(b.segments, s)}
			w.Abort()
			return nil
		}
	}
	var err error
	if w.file == nil {
		if w.file, err = b.spill(); err != nil {
			return err
		}
	}
	err = b.write(w.file, &s)
	b.segments = append(b.segments, s)
	return err
}

// prepare serialises the segment if the level asks for it, and returns the memory that it needs.
func (s *segment) prepare(level Level) int64 {
	if !level.serialized() || s.rows.Type.Flat {
		return value.Footprint(s.rows)
	}
	data, kept := value.Encode(s.rows)
	s.data, s.kept, s.rows.Base = append([]byte{}, data...), kept, nil
	return int64(cap(s.data)) + kept.Size()
}

// Refused reports whether the block has been given up for lack of memory, and takes no more rows.
func (w *Writer) Refused() bool { return w.refused != nil }

// Commit puts the block in its slot, with an index for its readers, unless another writer was first.
func (w *Writer) Commit(index any) error {
	if err := w.seal(); err != nil || w.block == nil {
		return err
	}
	w.block.Index = index
	w.publish()
	return nil
}

// Reread commits, and reads all that was written, even if the block has been refused or is evicted at once.
func (w *Writer) Reread() (*Reader, error) {
	if err := w.seal(); err != nil || w.block == nil {
		return w.refused, err
	}
	r, err := w.block.read(w.block.segments)
	if err == nil {
		w.publish()
	}
	return r, err
}

func (w *Writer) seal() error {
	if err := w.flush(); err != nil || w.block == nil {
		return err
	}
	slices.SortStableFunc(w.block.segments, func(s, t segment) int { return cmp.Compare(s.tag, t.tag) })
	if w.file == nil {
		return nil
	}
	return w.block.folder.explain(w.file.Close())
}

func (w *Writer) publish() {
	b := w.block
	if w.block = nil; w.file == nil {
		b.store.touch(b)
	} else {
		b.store.setFiled(b, true)
	}
	w.set.put(w.slot, b)
}

// Abort frees what was written. After Commit it does nothing.
func (w *Writer) Abort() {
	if w.block == nil {
		return
	}
	if w.file != nil {
		_ = w.file.Close() // It is about to be removed.
	}
	w.block.Release()
	w.block = nil
}
