package storage

import "github.com/sluice/sluice/internal/batch"

// AddPicked adds a copy of the rows at the given positions as a segment. Once the block is on disk it makes no
// garbage, which would let the heap grow far past the budget. It must not be mixed with Append.
func (w *Writer) AddPicked(tag int, rows batch.Batch, index []int32) error {
	if w.file == nil {
		return w.Add(tag, rows.Gather(index))
	}
	picked := w.pending.Resize(len(index))
	w.pending.Len = 0
	rows.Type.Copy(picked.Len, picked.Column(), batch.Pick(rows.Column(), index))
	return w.Add(tag, picked)
}
