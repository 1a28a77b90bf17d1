package value

import (
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// The engine never writes to what a row refers to, so it shares rows freely among caches, shuffles and tasks. User code
// may write, so whatever passes between the two is copied on the way.

// Border copies the rows that pass between the engine and one user of them. It is not safe for concurrent use.
type Border struct {
	copier copier
	twins  twins
	shapes [2]*shape // The last one in each direction.
}

const (
	given = iota
	received
)

// Lend makes each of the rows, which must be the caller's own shallow copy, safe for user code to change.
func (b *Border) Lend(rows batch.Batch) { b.cross(rows, given) }

// Receive makes rows that user code has given, in the caller's own shallow copy, safe from its later changes.
func (b *Border) Receive(rows batch.Batch) { b.cross(rows, received) }

func (b *Border) cross(rows batch.Batch, way int) {
	if rows.Len == 0 || !rows.Type.Mutable {
		return
	}
	if b.shapes[way] == nil || b.shapes[way].typ != rows.Type.Go {
		b.shapes[way] = shapeOf(rows.Type.Go, lent)
	}
	s := b.shapes[way]
	if way == received {
		b.copy(s, rows.Base, rows.Len, true)
		return
	}
	for i := 0; i < rows.Len && s.deep; i++ {
		b.copy(s, rows.At(i), 1, false)
	}
}

func (b *Border) copy(s *shape, p unsafe.Pointer, n int, returning bool) {
	b.copier.twins, b.copier.returning = &b.twins, returning
	b.copier.whole(s, p, n)
}

// Lend is Border.Lend for rows that do not come back. It returns them.
func Lend(rows batch.Batch) batch.Batch {
	if rows.Len > 0 && rows.Type.Mutable {
		new(Border).Lend(rows)
	}
	return rows
}

// Changeable reports whether user code could change a row of type t through a shallow copy of it.
func Changeable(t reflect.Type) bool { return shapeOf(t, lent).deep }

// Isolate returns a loop that calls fn with its own copy of each argument. Before the next call can change a result,
// it copies that too or, if take is not nil, passes it to take instead.
//
// An argument in the column of a result is a running total. It must be the caller's own, and neither is copied.
func (b *Border) Isolate(fn *udf.Func, take func(result unsafe.Pointer)) udf.Loop {
	l := &isolated{Border: b, fn: fn, take: take}
	for i := range fn.Type.NumIn() {
		if s := shapeOf(fn.Type.In(i), lent); s.deep && fn.Access.Drops&(1<<i) == 0 {
			l.in = append(l.in, passage{i, s, batch.TypeOf(s.typ).Buffer()})
		}
	}
	for i := 0; i < fn.Type.NumOut() && take == nil && !fn.Access.Settled; i++ {
		if s := shapeOf(fn.Type.Out(i), lent); s.deep {
			l.out = append(l.out, passage{column: fn.Type.NumIn() + i, shape: s})
		}
	}
	if l.in == nil && l.out == nil && take == nil {
		return fn.Loop
	}
	return l.loop
}

type isolated struct {
	*Border
	fn      *udf.Func
	take    func(result unsafe.Pointer)
	in, out []passage
	columns []udf.Column
}

// passage is a parameter or a result that may need a copy.
type passage struct {
	column int
	shape  *shape
	copies *batch.Buffer
}

// lentBytes bounds the copies that wait for their calls.
const lentBytes = 256 << 10

func (l *isolated) loop(n int, columns []udf.Column, at *int) {
	total := -1
	if last := len(columns) - 1; l.fn.Type.NumOut() == 1 && l.take == nil {
		for i := range last {
			if columns[i].Base == columns[last].Base && l.fn.Type.In(i) == l.fn.Type.Out(0) {
				total = i
				break
			}
		}
	}
	done := 0
	defer func() { *at += done }()
	for done < n {
		l.columns = append(l.columns[:0], columns...)
		udf.Advance(l.columns, done)
		count := n - done
		if total < 0 && l.out != nil || l.take != nil && !l.fn.Access.Settled {
			count = 1
		}
		count = l.lend(count, total)
		l.fn.Loop(count, l.columns, at)
		for i := 0; i < len(l.out) && total < 0; i++ {
			l.copy(l.out[i].shape, udf.At(&l.columns[l.out[i].column], 0), 1, true)
		}
		for i := 0; i < count && l.take != nil; i++ {
			l.take(udf.At(&l.columns[len(columns)-1], i))
		}
		done, *at = done+count, 0
	}
}

// lend points the columns at copies of the arguments of at most n calls, and returns for how many.
func (l *isolated) lend(n, total int) int {
	for _, in := range l.in {
		// What is only read may still become the total, which the next call writes.
		if in.column == total || total < 0 && l.fn.Access.Reads&(1<<in.column) != 0 {
			continue
		}
		n = min(n, 64)
		copies := in.copies.Resize(n)
		copies.Type.Copy(n, copies.Column(), l.columns[in.column])
		l.columns[in.column], l.copier.bytes = copies.Column(), 0
		for i := 0; i < n; i++ {
			if l.copy(in.shape, copies.At(i), 1, false); l.copier.bytes > lentBytes {
				n = i + 1
			}
		}
	}
	return n
}
