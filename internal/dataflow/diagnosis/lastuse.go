package diagnosis

import "github.com/sluice/sluice/internal/dataflow/lineage"

// LastUse orders persisted data sets by the last job that read or computed them. It is zero if none has.
func (t *Tracker) LastUse(d *lineage.Dataset) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return historyOf(d).lastUse.at
}
