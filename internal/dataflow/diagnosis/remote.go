package diagnosis

import (
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// A task on a cluster reads a persisted input from Spark, which may have the same worker compute it meanwhile.

// Fetched says that the partition comes from a cache or a checkpoint of Spark's.
func (p *Pass) Fetched() { p.stored, p.fetched = true, true }

// Missed withdraws a fetched pass, and returns the consumer of the one that computes the partition instead.
func (p *Pass) Missed() *Pass {
	p.withdrawn = true
	return p.consumer
}

// Record is a pass on its way to the driver.
type Record struct {
	dataset, partition int
	consumer           int // Its place among the records from 1, or 0 for the sink.

	stored, fetched, reread, pulled, complete bool

	print fingerprint
	spent time.Duration
}

// Export lists the passes of a trail, consumers first.
func (p *Pass) Export() (records []Record) {
	var passes []*Pass
	for q := p.earlier; q != nil; q = q.earlier {
		if !q.withdrawn {
			passes = append(passes, q)
		}
	}
	places := map[*Pass]int{}
	for _, q := range slices.Backward(passes) {
		records = append(records, Record{
			q.dataset.ID, q.partition, places[q.consumer], q.stored, q.fetched, q.reread, q.pulled, q.complete, q.print, q.spent,
		})
		places[q] = len(records)
	}
	return records
}

// Import adds a worker's passes to a new trail, counts their hits, and tells missed of the rest that were persisted.
// It reports whether all their data sets still exist.
func (p *Pass) Import(records []Record, find func(id int) *lineage.Dataset, missed func(lineage.Part)) bool {
	passes := []*Pass{p}
	for _, r := range records {
		d := find(r.dataset)
		if d == nil {
			return false
		}
		q := &Pass{
			dataset: d, partition: r.partition, consumer: passes[r.consumer], root: p, earlier: p.earlier, excused: p.excused,
			stored: r.stored, reread: r.reread, pulled: r.pulled, complete: r.complete, print: r.print, spent: r.spent,
		}
		passes, p.earlier = append(passes, q), q
		switch cache := d.Cache(); {
		case cache == nil:
		case r.fetched:
			cache.Hits.Add(1)
		default:
			q.Miss(cache)
			missed(lineage.Part{Dataset: d, Partition: r.partition})
		}
	}
	return true
}
