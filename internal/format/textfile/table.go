package textfile

import (
	"cmp"
	"sync"

	"github.com/sluice/sluice/internal/value/udf"
)

// Table is the input of a reader: its splits, packed into partitions, and what no look at one split can tell. That is
// found by a scan when a task first needs it, and kept for the others.
//
// On a cluster each worker is sent the table once, and scans for its own tasks.
type Table struct {
	_      udf.Shared
	splits []Split
	starts []int // The first split of each partition.

	mu       sync.Mutex    `ship:"-"`
	open     map[int]bool  `ship:"-"` // Whether a quoted field is open at the first line of each split that is known.
	verdicts memo[verdict] `ship:"-"` // By the first split of a file.
	dates    memo[shown]   `ship:"-"` // By split.
	allDates memo[shown]   `ship:"-"` // Their sum, under the key 0.
}

// NewTable takes the result of [Splits]. It packs small files into about n partitions, or if n is zero and there are
// many, into a number that suits their size.
func NewTable(splits []Split, n int) *Table {
	const (
		fewFiles  = 64
		openBytes = 16 << 10 // As many can be read in the time that it takes to open a file.
		packBytes = 4 << 20
	)
	weight := func(s Split) int64 { return min(s.End, s.size) - s.Start + openBytes }
	var total, packed, limit int64
	for _, s := range splits {
		total += weight(s)
	}
	if n > 0 && len(splits) > n {
		limit = total/int64(n) + 1
	} else if n == 0 && len(splits) > fewFiles {
		limit = min(total/usualSplits, packBytes)
	}
	t := &Table{splits: splits}
	for i, s := range splits {
		if i == 0 || s.Start > 0 || packed+weight(s)/2 > limit {
			t.starts, packed = append(t.starts, i), 0
		}
		packed += weight(s)
	}
	return t
}

// Partitions returns how many there are.
func (t *Table) Partitions() int { return len(t.starts) }

// span returns the splits of a partition, from one up to another.
func (t *Table) span(partition int) (from, to int) {
	if partition+1 == len(t.starts) {
		return t.starts[partition], len(t.splits)
	}
	return t.starts[partition], t.starts[partition+1]
}

// file returns the splits of the file that split i belongs to, from one up to another.
func (t *Table) file(i int) (from, to int) {
	for from = i; t.splits[from].Start > 0; {
		from--
	}
	for to = i + 1; to < len(t.splits) && t.splits[to].Start > 0; {
		to++
	}
	return from, to
}

// memo holds values that are each found once. A failure, which may be one task's cancellation, is not kept.
type memo[T any] struct{ entries sync.Map }

type memoEntry[T any] struct {
	sync.Mutex
	value T
	known bool
}

// get waits for a task that is finding the value. If it is not to wait, it returns the zero value.
func (m *memo[T]) get(key int, wait bool, find func() (T, error)) (value T, err error) {
	stored, _ := m.entries.LoadOrStore(key, new(memoEntry[T]))
	e := stored.(*memoEntry[T])
	if wait {
		e.Lock()
	} else if !e.TryLock() {
		return value, nil
	}
	defer e.Unlock()
	if !e.known {
		e.value, err = find()
		e.known = err == nil
	}
	return e.value, err
}

// quoting settles that of the file of split i, whose rows begin at start. If the file leaves a doubt, the others may
// settle it, provided that they agree. It is Unsettled if nothing shows it.
func (t *Table) quoting(i int, d Dialect, start int64, check func()) (Quoting, error) {
	first, _ := t.file(i)
	own, err := t.verdicts.get(first, true, func() (verdict, error) { return t.splits[i].tryQuoting(d, start, check) })
	if err != nil || own.quoting != Unsettled || own.doubt == nil {
		return own.quoting, err
	}
	var agreed Quoting
	for j, s := range t.splits {
		if s.Start > 0 || j == first {
			continue
		}
		// Another file may have another layout, so what this one's dialect shows of it is kept apart.
		other, err := t.verdicts.get(-1-j, true, func() (verdict, error) { return s.tryQuoting(d, 0, check) })
		if err != nil {
			return Unsettled, err
		} else if agreed = cmp.Or(agreed, other.quoting); other.quoting != Unsettled && other.quoting != agreed {
			return Unsettled, own.doubt
		}
	}
	if agreed == Unsettled {
		return Unsettled, own.doubt
	}
	return agreed, nil
}
