package op

import (
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// A partition too large for a task to hold is divided by key into buckets, which the store keeps or spills. A bucket
// that is still too large is divided again, by the next byte of the keys' fingerprints.
const (
	bucketCount = 256
	maxDepth    = 8
)

// buckets holds the rows of a flow, divided by key. Within a bucket they keep their order.
type buckets struct {
	row  *batch.Type
	set  *storage.Set
	keys [bucketCount]variety
}

// variety tells no key from one, and one from several.
type variety struct {
	first        uint64
	any, several bool
}

func (v *variety) note(fingerprint uint64) {
	if !v.any {
		v.first, v.any = fingerprint, true
	}
	v.several = v.several || fingerprint != v.first
}

// divide stores the runs that a collector makes of a flow.
func (d *keyed) divide(t *lineage.Task, f *filler, in flow, depth int) *buckets {
	set, w := t.Scratch(d.Engine.Store(), in.row)
	b := &buckets{row: in.row, set: set}
	var r router
	for more := true; more; {
		more = f.full() || f.fill(in.next)
		run := f.take()
		if run.Len == 0 {
			continue
		}
		r.targets = resize(r.targets, run.Len)
		for i := range r.targets {
			fingerprint := d.key.Fingerprint(run.At(i))
			bucket := byte(fingerprint >> (8 * depth))
			r.targets[i] = int32(bucket)
			b.keys[bucket].note(fingerprint)
		}
		r.sort(r.targets, bucketCount)
		perPage := pageRows(run)
		for bucket := range bucketCount {
			for rows := r.rows(bucket); len(rows) > 0; rows = rows[min(perPage, len(rows)):] {
				t.Must(w.AddPicked(bucket, run, rows[:min(perPage, len(rows))]))
			}
		}
	}
	t.Must(w.Commit(nil))
	return b
}

// open streams a bucket.
func (b *buckets) open(t *lineage.Task, bucket int) flow {
	if !b.keys[bucket].any {
		return flow{b.row, lineage.Once(batch.Batch{})}
	}
	r, err := b.set.Open(0, bucket, bucket)
	t.Must(err)
	return flow{b.row, t.Rebatch(t.Read(r))}
}

// below returns the depth at which to divide a bucket, which is maxDepth if that would be of no use.
func (b *buckets) below(bucket, depth int) int {
	if !b.keys[bucket].several {
		return maxDepth
	}
	return depth + 1
}

// eachBucket chains the streams made from the buckets that have rows, and then frees them all.
func eachBucket(open func(bucket int) lineage.Stream, all ...*buckets) lineage.Stream {
	return lineage.Chain(bucketCount+1, func(bucket int) lineage.Stream {
		for _, b := range all {
			if bucket == bucketCount {
				b.set.Release()
			} else if b.keys[bucket].any {
				return open(bucket)
			}
		}
		return lineage.Once(batch.Batch{})
	})
}

// pieces gives a task the rows of some flows in pieces that fit in memory. All rows with one key are in one piece.
type pieces struct {
	*keyed
	task *lineage.Task
	// piles take the first flows whole. Any others are streamed.
	piles []*pile
	// process may use its rows until its stream ends.
	process func(held []batch.Batch, streamed []flow) lineage.Stream
}

func (d *keyed) inPieces(t *lineage.Task, held, streamed []flow, process func([]batch.Batch, []flow) lineage.Stream) lineage.Stream {
	p := pieces{keyed: d, task: t, process: process}
	for _, in := range held {
		p.piles = append(p.piles, newPile(t, in.row))
	}
	return p.stream(append(held, streamed...), 0)
}

func (p pieces) stream(flows []flow, depth int) lineage.Stream {
	fillers := make([]*filler, len(p.piles), len(flows))
	fits := true
	for i, pile := range p.piles {
		fillers[i] = &filler{collector: pile}
		for fits && fillers[i].fill(flows[i].next) {
			fits = depth == maxDepth
		}
	}
	if fits {
		held := make([]batch.Batch, len(p.piles))
		for i, pile := range p.piles {
			held[i] = pile.take()
		}
		return p.process(held, flows[len(held):])
	}
	divided := make([]*buckets, len(flows))
	for i, in := range flows {
		if i == len(fillers) {
			fillers = append(fillers, &filler{collector: &pile{rows: in.row.Buffer()}})
		}
		divided[i] = p.divide(p.task, fillers[i], in, depth)
	}
	return eachBucket(func(bucket int) lineage.Stream {
		parts, next := make([]flow, len(divided)), maxDepth
		for i, b := range divided {
			if parts[i] = b.open(p.task, bucket); i < len(p.piles) {
				next = min(next, b.below(bucket, depth))
			}
		}
		return p.stream(parts, next)
	}, divided...)
}
