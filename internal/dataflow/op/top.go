package op

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// Ranking orders rows: by a func(T) K, by a func(T, T) int, or without a function by their own values.
type Ranking struct {
	Action  string
	Func    *udf.Func
	Largest bool
}

// Leading returns the count rows that rank first, in order. Of equal rows the earlier comes first.
func Leading(n *lineage.Node, count int, r Ranking) (any, error) {
	rows, err := r.leading(n, count)
	return rows.Value().Interface(), err
}

// Leader returns a slice of the one row that ranks first, like First.
func Leader(n *lineage.Node, r Ranking) (_ any, err error) {
	defer progress.Begin(r.Action).End(&err)
	rows, err := r.leading(n, 1)
	return single(n, r.Action, rows, err)
}

func (r Ranking) leading(n *lineage.Node, count int) (batch.Batch, error) {
	if count <= 0 {
		return take(n, r.Action, count)
	}
	start := leaders{r, n.Type, count}.start
	return mergeSummaries(summarise(r.Action, n, n.Type, r.Func, start), 1, r.Func, start, start)
}

type leaders struct {
	Ranking
	row   *batch.Type
	count int
}

func (l leaders) start(t *lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
	s := l.shortlist(t, l.row, l.count)
	return s.add, func() batch.Batch { s.trim(); return s.rows.Batch }
}

// shortlist gathers the rows that may yet rank among the first count.
type shortlist struct {
	count      int
	keysOf     func(rows batch.Batch) batch.Batch
	compare    func(a, b unsafe.Pointer) int
	rows, keys *batch.Buffer
	// full says that the first count rows are in order, so that a new row must beat the last of them.
	full bool
}

func (r Ranking) shortlist(t *lineage.Task, row *batch.Type, count int) *shortlist {
	s := &shortlist{count: count, rows: row.Buffer(), keys: row.Buffer(), keysOf: func(rows batch.Batch) batch.Batch { return rows }}
	f := t.Caller(r.Func)
	if r.Func != nil && r.Func.Type.NumIn() == 2 {
		s.compare = keys.OrderBy(comparison(f), r.Largest).Compare
		return s
	}
	if r.Func != nil {
		found := batch.TypeOf(r.Func.Type.Out(0)).Buffer()
		s.keys, s.keysOf = found.Type.Buffer(), func(rows batch.Batch) batch.Batch {
			f.Call(rows.Len, rows.Column(), found.Resize(rows.Len).Column())
			return found.Batch
		}
	}
	key, err := keys.TypeOf(s.keys.Type.Go)
	t.Must(err)
	s.compare = key.Order(r.Largest).Compare
	return s
}

func (s *shortlist) add(rows batch.Batch) bool {
	found := s.keysOf(rows)
	for i := range rows.Len {
		if s.full && s.compare(found.At(i), s.keys.At(s.count-1)) >= 0 {
			continue
		}
		s.rows.Append(rows.Slice(i, i+1))
		s.keys.Append(found.Slice(i, i+1))
		if s.rows.Len/2 >= max(s.count, 16) {
			s.trim()
		}
	}
	return true
}

func (s *shortlist) trim() {
	index := make([]int32, s.rows.Len)
	for i := range index {
		index[i] = int32(i)
	}
	slices.SortFunc(index, func(a, b int32) int {
		return cmp.Or(s.compare(s.keys.At(int(a)), s.keys.At(int(b))), cmp.Compare(a, b))
	})
	index = index[:min(len(index), s.count)]
	for _, buffer := range []*batch.Buffer{s.rows, s.keys} {
		kept := buffer.Gather(index)
		buffer.Resize(kept.Len).CopyFrom(kept)
	}
	s.full = len(index) == s.count
}
