package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/keys"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/udf"
)

// groups holds the values of a partition, together by key.
type groups struct {
	table  *keys.Table
	values batch.Batch
	starts []int32 // The values of key number k are those from starts[k] up to starts[k+1].
}

func group(key *keys.Type, value batch.Field, next lineage.Stream) groups {
	table, values := key.NewTable(), value.Buffer()
	var slots, all []int32
	for rows := next(); rows.Len > 0; rows = next() {
		slots = resize(slots, rows.Len)
		table.Add(rows.Column(), slots)
		all = append(all, slots...)
		value.Copy(rows.Len, values.Extend(rows.Len).Column(), rows.Field(value))
	}
	index, starts := groupBy(all, table.Keys().Len)
	return groups{table, values.Gather(index), starts}
}

// GroupByKey gathers the values of each key into a slice.
func GroupByKey(parent *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	d := deriveKeyed("GroupByKey", row, parent)
	d.partition(options, parent)
	in, value, list := d.input(parent, pileOf(parent.Type)), parent.Type.Field(1), d.Type.Field(1)
	d.plan.Source = func(t *lineage.Task, parents []batch.Batch) lineage.Stream {
		g := group(d.key, value, in(t, parents))
		out := d.Type.Make(g.table.Keys().Len)
		d.key.Copy(out.Len, out.Column(), g.table.Keys().Column())
		lists := out.Field(list)
		for k := range out.Len {
			values := g.values.Slice(int(g.starts[k]), int(g.starts[k+1]))
			*(*batch.Header)(udf.At(&lists, k)) = batch.Header{Base: values.Base, Len: values.Len, Cap: values.Len}
		}
		return lineage.Once(out)
	}
	return d.finish(d.plan)
}

// Join matches each left pair with the right pairs of its key.
func Join(left, right *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	d := deriveKeyed("Join", row, left, right)
	d.partition(options, left, right)
	lefts, rights := d.input(left, pileOf(left.Type)), d.input(right, pileOf(right.Type))
	leftValue, rightValue, joined := left.Type.Field(1), right.Type.Field(1), d.Type.Field(1)
	toLeft, toRight := joined.Field(0), joined.Field(1)
	toLeft.Offset += joined.Offset
	toRight.Offset += joined.Offset
	d.plan.Source = func(t *lineage.Task, parents []batch.Batch) lineage.Stream {
		m := matcher{right: group(d.key, rightValue, rights(t, parents)), next: lefts(t, parents)}
		out := d.Type.Buffer()
		return func() batch.Batch {
			n := out.Resize(m.match()).Len
			if n == 0 {
				return out.Batch
			}
			d.key.Copy(n, out.Column(), batch.Pick(m.left.Column(), m.leftRows))
			toLeft.Copy(n, out.Field(toLeft), batch.Pick(m.left.Field(leftValue), m.leftRows))
			toRight.Copy(n, out.Field(toRight), batch.Pick(m.right.values.Column(), m.rightRows))
			return out.Batch
		}
	}
	return d.finish(d.plan)
}

// matcher finds a batch of matches at a time, however many one key has.
type matcher struct {
	right groups
	next  lineage.Stream
	left  batch.Batch
	slots []int32 // The key number of each row of left.
	row   int     // The row of left being matched.
	done  int32   // How many of its matches have been given.

	leftRows, rightRows []int32
}

// match fills leftRows and rightRows and returns their length, which is zero at the end.
func (m *matcher) match() int {
	m.leftRows, m.rightRows = m.leftRows[:0], m.rightRows[:0]
	for len(m.leftRows) == 0 {
		if m.row == m.left.Len {
			if m.left, m.row = m.next(), 0; m.left.Len == 0 {
				break
			}
			m.slots = resize(m.slots, m.left.Len)
			m.right.table.Find(m.left.Column(), m.slots)
		}
		for m.row < m.left.Len && len(m.leftRows) < batch.Rows {
			if k := m.slots[m.row]; k != keys.Absent && m.right.starts[k]+m.done < m.right.starts[k+1] {
				m.leftRows, m.rightRows = append(m.leftRows, int32(m.row)), append(m.rightRows, m.right.starts[k]+m.done)
				m.done++
			} else {
				m.row, m.done = m.row+1, 0
			}
		}
	}
	return len(m.leftRows)
}
