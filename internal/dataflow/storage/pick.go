package storage

import "github.com/sluice/sluice/internal/value/batch"

// AddPicked adds a copy of the rows at the given positions as a segment. It serves shuffles, and must not be mixed
// with Append.
//
// Once a set has taken half the budget, the rest of it goes straight to disk. That leaves room for caches and for the
// tasks at work, and the collector lets the heap grow to twice what is live.
func (w *Writer) AddPicked(tag int, rows batch.Batch, index []int32) (err error) {
	b := w.block
	if w.file == nil && w.set.picked.Load() <= b.store.budget/2 {
		before := b.memory.Load()
		err = w.Add(tag, rows.Gather(index))
		w.set.picked.Add(b.memory.Load() - before)
		return err
	}
	if w.file == nil {
		if w.file, err = b.spill(); err != nil {
			return err
		}
	}
	picked := w.pending.Resize(len(index))
	w.pending.Len = 0
	rows.Type.Copy(picked.Len, picked.Column(), batch.Pick(rows.Column(), index))
	return w.Add(tag, picked)
}
