package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// joinKind says which rows without a match a join keeps.
type joinKind struct {
	operator            string
	keepLeft, keepRight bool
}

// Join matches each left pair with the right pairs of its key.
func Join(left, right *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	return join(joinKind{"Join", false, false}, left, right, row, options)
}

// LeftOuterJoin also keeps the left pairs that have no match.
func LeftOuterJoin(left, right *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	return join(joinKind{"LeftOuterJoin", true, false}, left, right, row, options)
}

// RightOuterJoin also keeps the right pairs that have no match.
func RightOuterJoin(left, right *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	return join(joinKind{"RightOuterJoin", false, true}, left, right, row, options)
}

// FullOuterJoin keeps the pairs of both sides that have no match.
func FullOuterJoin(left, right *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	return join(joinKind{"FullOuterJoin", true, true}, left, right, row, options)
}

func join(kind joinKind, left, right *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	d := deriveKeyed(kind.operator, row, left, right)
	d.recipe(join, kind, left, right, row, options)
	d.partition(options, left, right)
	lefts, rights := d.rows(left), d.rows(right)
	toLeft := newJoinSide(left.Type, within(d.Type.Field(1), 0), kind.keepRight)
	toRight := newJoinSide(right.Type, within(d.Type.Field(1), 1), kind.keepLeft)
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		m := &matcher{joinKind: kind, key: d.key, toLeft: toLeft, toRight: toRight, table: d.table(t), out: d.Type.Buffer()}
		return d.inPieces(t, []flow{rights(t)}, []flow{lefts(t)}, m.start)
	}
	return d.finish(d.plan)
}

// joinSide copies the values of one input to the joined rows.
type joinSide struct {
	from, to batch.Field
	present  *batch.Field // Nil unless the side is an Optional.
	zero     batch.Batch
}

func newJoinSide(in *batch.Type, out batch.Field, optional bool) joinSide {
	if !optional {
		return joinSide{from: in.Field(1), to: out}
	}
	return joinSide{from: in.Field(1), to: within(out, 0), present: new(within(out, 1)), zero: in.Field(1).Make(1)}
}

// put gives the rows of out at the given places, or else all, the values of the picked rows.
func (s joinSide) put(out batch.Batch, places []int32, rows batch.Batch, picked []int32) {
	s.to.Copy(len(picked), batch.Pick(out.Field(s.to), places), batch.Pick(rows.Field(s.from), picked))
	s.mark(out, places, len(picked), true)
}

// omit makes the side absent in every row of out.
func (s joinSide) omit(out batch.Batch) {
	s.to.Copy(out.Len, out.Field(s.to), udf.Column{Base: s.zero.Base})
	s.mark(out, nil, out.Len, false)
}

func (s joinSide) mark(out batch.Batch, places []int32, n int, present bool) {
	if s.present == nil {
		return
	}
	flags := batch.Pick(out.Field(*s.present), places)
	for i := range n {
		*(*bool)(udf.At(&flags, i)) = present
	}
}

// matcher holds a piece of the right input and streams the left past it. It makes a batch of rows at a time, however
// many matches one key has.
type matcher struct {
	joinKind
	key             *keys.Type
	toLeft, toRight joinSide
	out             *batch.Buffer

	right   batch.Batch
	table   *keys.Table
	groups  grouper
	unique  bool   // Whether each right row has a key of its own, whose number is then the row's.
	matched []bool // By the number of the key.
	checked int    // How many right rows have been checked for a match, once the left has ended.

	next  lineage.Stream // Nil once it has ended.
	left  batch.Batch
	slots []int32 // The key number of each row of left.
	row   int     // The row of left being matched.
	done  int32   // How many of its matches have been given.

	leftRows, rightRows, places []int32 // Of the batch being made. The right rows go to the places.
}

func (m *matcher) start(held []batch.Batch, streamed []flow) lineage.Stream {
	m.right, m.checked, m.next, m.left, m.row = held[0], 0, streamed[0].next, batch.Batch{}, 0
	m.table.Reset(m.right.Len)
	m.groups.number(m.table, m.right)
	m.table.Seal()
	if m.unique = m.table.Keys().Len == m.right.Len; !m.unique {
		m.groups.sort(m.groups.slots, m.table.Keys().Len)
	}
	m.matched = resize(m.matched, m.table.Keys().Len)
	clear(m.matched)
	return m.rows
}

func (m *matcher) rows() batch.Batch {
	m.leftRows, m.rightRows, m.places = m.leftRows[:0], m.rightRows[:0], m.places[:0]
	for len(m.leftRows) == 0 {
		if m.row == m.left.Len && !m.advance() {
			return m.unmatched()
		}
		m.match()
	}
	out := m.out.Resize(len(m.leftRows))
	m.key.Copy(out.Len, out.Column(), batch.Pick(m.left.Column(), m.leftRows))
	m.toLeft.put(out, nil, m.left, m.leftRows)
	if len(m.rightRows) == out.Len {
		m.toRight.put(out, nil, m.right, m.rightRows)
	} else {
		m.toRight.omit(out)
		m.toRight.put(out, m.places, m.right, m.rightRows)
	}
	return out
}

// advance looks up the next left rows, and reports whether there were any.
func (m *matcher) advance() bool {
	if m.next == nil {
		return false
	}
	if m.left, m.row = m.next(), 0; m.left.Len == 0 {
		m.next = nil
		return false
	}
	m.slots = resize(m.slots, m.left.Len)
	m.table.Find(m.left.Column(), m.slots)
	return true
}

func (m *matcher) match() {
	if m.unique {
		m.matchUnique()
		return
	}
	for most := m.out.Type.Rows(); m.row < m.left.Len && len(m.leftRows) < most; {
		k := m.slots[m.row]
		if k == keys.Absent {
			if m.keepLeft {
				m.leftRows = append(m.leftRows, int32(m.row))
			}
			m.row++
			continue
		}
		at := m.groups.starts[k] + m.done
		m.places, m.rightRows = append(m.places, int32(len(m.leftRows))), append(m.rightRows, m.groups.index[at])
		m.leftRows = append(m.leftRows, int32(m.row))
		if m.done++; at+1 == m.groups.starts[k+1] {
			m.row, m.done, m.matched[k] = m.row+1, 0, true
		}
	}
}

// matchUnique is match without a branch that depends on the keys.
func (m *matcher) matchUnique() {
	slots := m.slots[m.row:min(m.left.Len, m.row+m.out.Type.Rows())]
	lefts, rights, places := resize(m.leftRows, len(slots)), resize(m.rightRows, len(slots)), resize(m.places, len(slots))
	first, found := int32(m.row), 0
	for i, k := range slots {
		places[found], rights[found] = int32(i), k
		found += int(1 + k>>31) // Absent is negative.
	}
	if m.keepLeft {
		for i := range lefts {
			lefts[i] = first + int32(i)
		}
	} else {
		lefts = lefts[:found]
		for i := range lefts {
			lefts[i] = first + places[i]
		}
	}
	for i := 0; i < found && m.keepRight; i++ {
		m.matched[rights[i]] = true
	}
	m.leftRows, m.rightRows, m.places, m.row = lefts, rights[:found], places[:found], m.row+len(slots)
}

// unmatched returns the next right rows that no left row matched, if the join keeps them.
func (m *matcher) unmatched() batch.Batch {
	for ; m.keepRight && m.checked < m.right.Len && len(m.rightRows) < m.out.Type.Rows(); m.checked++ {
		if !m.matched[m.groups.slots[m.checked]] {
			m.rightRows = append(m.rightRows, int32(m.checked))
		}
	}
	out := m.out.Resize(len(m.rightRows))
	if out.Len > 0 {
		m.key.Copy(out.Len, out.Column(), batch.Pick(m.right.Column(), m.rightRows))
		m.toLeft.omit(out)
		m.toRight.put(out, nil, m.right, m.rightRows)
	}
	return out
}
