package op

import (
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
)

// SubtractByKey keeps the left pairs whose key is not on the right.
func SubtractByKey(left, right *lineage.Node, options []Option) *lineage.Node {
	d := deriveKeyed("SubtractByKey", left.Type.Go, left, right)
	d.recipe(SubtractByKey, left, right, options)
	d.partition(options, left)
	return d.sift(d.rows(left), d.distinctKeys(right), false)
}

// Subtract keeps the left rows that are not on the right.
func Subtract(left, right *lineage.Node, options []Option) *lineage.Node {
	d := deriveBare("Subtract", left.Type.Go, left, right)
	d.recipe(Subtract, left, right, options)
	d.partition(options, left)
	return d.sift(d.rows(left), d.distinctKeys(right), false)
}

// Intersection keeps one of each row that is on both sides.
func Intersection(left, right *lineage.Node, options []Option) *lineage.Node {
	d := deriveBare("Intersection", left.Type.Go, left, right)
	d.recipe(Intersection, left, right, options)
	d.partition(options, left, right)
	return d.sift(d.distinctKeys(left), d.distinctKeys(right), true)
}

// sift keeps the first left row of each key that is on the right, or if not common, the rows of every other key.
func (d *keyed) sift(lefts, rights input, common bool) *lineage.Node {
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		c := d.combiner(t, d.onlyKeys())
		right := flow{d.key.Type, d.combine(c, c, rights(t).next, 0)}
		s := &sieve{common: common, table: d.table(t), out: d.Type.Buffer()}
		return d.inPieces(t, []flow{right}, []flow{lefts(t)}, s.start)
	}
	return d.finish(d.plan)
}

type sieve struct {
	common      bool
	table       *keys.Table
	seen        []bool // By the number of the key.
	slots, kept []int32
	out         *batch.Buffer
}

func (s *sieve) start(held []batch.Batch, streamed []flow) lineage.Stream {
	s.table.Reset(held[0].Len)
	s.slots, s.seen = resize(s.slots, held[0].Len), resize(s.seen, held[0].Len)
	s.table.Add(held[0].Column(), s.slots)
	clear(s.seen)
	return func() batch.Batch {
		for {
			rows := streamed[0].next()
			if rows.Len == 0 {
				return rows
			}
			if out := s.pass(rows); out.Len > 0 {
				return out
			}
		}
	}
}

func (s *sieve) pass(rows batch.Batch) batch.Batch {
	s.slots, s.kept = resize(s.slots, rows.Len), s.kept[:0]
	s.table.Find(rows.Column(), s.slots)
	for row, k := range s.slots {
		switch {
		case k == keys.Absent && !s.common:
			s.kept = append(s.kept, int32(row))
		case k != keys.Absent && s.common && !s.seen[k]:
			s.kept, s.seen[k] = append(s.kept, int32(row)), true
		}
	}
	out := s.out.Resize(len(s.kept))
	out.Type.Copy(out.Len, out.Column(), batch.Pick(rows.Column(), s.kept))
	return out
}
