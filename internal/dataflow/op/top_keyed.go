package op

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// LeadingPerKey keeps the count rows of each key that rank first by a func(T) S, in order.
func LeadingPerKey(operator string, parent *lineage.Node, count int, key, score *udf.Func, largest bool, options []Option) *lineage.Node {
	c := contest{operator, pairOf(score.Type.Out(0), parent.Type.Go), count, largest}
	return Project(operator, Project(operator, c.winners(c.heats(c.entrants(parent, key, score), options)), 1), 1)
}

// contest ranks entries, each a score and a row.
type contest struct {
	operator string
	entry    reflect.Type
	count    int
	largest  bool
}

// heat is the layout of the entries of one key that may yet win. Of equal scores, the earlier row comes first.
type heat struct {
	// trimmed says that the first count entries are in order, so that a new one must beat the last of them.
	trimmed bool
	entries batch.Header
}

// entrants pairs the key of each row with its entry.
func (c contest) entrants(parent *lineage.Node, key, score *udf.Func) *lineage.Node {
	d := derive(c.operator, pairOf(key.Type.Out(0), c.entry), parent)
	d.recipe(c.entrants, parent, key, score)
	_, err := keys.TypeOf(c.entry.Field(0).Type)
	if d.check(cmp.Or(score.Err, err)); c.count < 0 {
		d.check(fmt.Errorf("cannot take %d rows", c.count))
	}
	scores, rows := within(d.Type.Field(1), 0), within(d.Type.Field(1), 1)
	return d.step(parent, key, func(t *lineage.Task, keyOf *lineage.Caller) lineage.Step {
		out, scoreOf := d.Type.Buffer(), t.Caller(score)
		return lineage.Transform(func(in batch.Batch) batch.Batch {
			keyOf.Call(in.Len, in.Column(), out.Resize(in.Len).Column())
			scoreOf.Call(in.Len, in.Column(), out.Field(scores))
			rows.Copy(in.Len, out.Field(rows), in.Column())
			return out.Batch
		})
	})
}

// judge is a contest at work. Tasks may share one.
type judge struct {
	contest
	layout *batch.Type
	order  keys.Order
}

func (c contest) judge() judge {
	j := judge{contest: c, layout: batch.TypeOf(c.entry)}
	if score, err := keys.TypeOf(c.entry.Field(0).Type); err == nil { // Or else the data set has failed.
		j.order = score.Order(c.largest)
	}
	return j
}

func (j judge) entries(h *heat) batch.Batch {
	return batch.Batch{Type: j.layout, Base: h.entries.Base, Len: h.entries.Len}
}

// best returns a copy of the entries that win, in order.
func (j judge) best(h *heat) batch.Batch {
	all, index := j.entries(h), make([]int32, h.entries.Len)
	for i := range index {
		index[i] = int32(i)
	}
	slices.SortFunc(index, func(a, b int32) int {
		return cmp.Or(j.order.Compare(all.At(int(a)), all.At(int(b))), cmp.Compare(a, b))
	})
	return all.Gather(index[:min(len(index), j.count)])
}

func (j judge) enter(h *heat, entry unsafe.Pointer) {
	if j.count == 0 || h.trimmed && j.order.Compare(entry, j.entries(h).At(j.count-1)) >= 0 {
		return
	}
	if h.entries.Len == h.entries.Cap {
		kept := j.entries(h)
		if kept.Len > j.count {
			kept, h.trimmed = j.best(h), true
			kept.Detach()
		}
		room := j.layout.Make(max(1, 2*kept.Len))
		room.CopyFrom(kept)
		h.entries = batch.Header{Base: room.Base, Len: kept.Len, Cap: room.Len}
	}
	h.entries.Len++
	j.layout.Copy(1, udf.Column{Base: j.entries(h).At(h.entries.Len - 1)}, udf.Column{Base: entry})
}

// heats reduces the entries of each key to a heat.
func (c contest) heats(entrants *lineage.Node, options []Option) *lineage.Node {
	total := pairOf(reflect.TypeFor[bool](), reflect.SliceOf(c.entry))
	d, j := deriveKeyed(c.operator, pairOf(entrants.Type.Field(0).Go, total), entrants), c.judge()
	d.recipe(c.heats, entrants, options)
	merge := updating(total, total, func(h *heat, other unsafe.Pointer) {
		for i, entries := 0, j.entries((*heat)(other)); i < entries.Len; i++ {
			j.enter(h, entries.At(i))
		}
	})
	return d.aggregate(entrants, combining{zero: batch.TypeOf(total).Make(1), add: updating(total, c.entry, j.enter)}, merge, options)
}

// updating makes a func(total, value) total that changes its first argument in place, as a combiner allows.
func updating(total, value reflect.Type, update func(*heat, unsafe.Pointer)) *udf.Func {
	return &udf.Func{
		Type: reflect.FuncOf([]reflect.Type{total, value}, []reflect.Type{total}, false), Access: udf.Access{Reads: 0b11, Settled: true},
		Loop: func(n int, columns []udf.Column, _ *int) {
			for i := range n {
				h := *(*heat)(udf.At(&columns[0], i))
				update(&h, udf.At(&columns[1], i))
				*(*heat)(udf.At(&columns[2], i)) = h
			}
		},
	}
}

// winners pairs each key with each of its best entries.
func (c contest) winners(heats *lineage.Node) *lineage.Node {
	d, j := derive(c.operator, pairOf(heats.Type.Field(0).Go, c.entry), heats), c.judge()
	d.recipe(c.winners, heats)
	offset := heats.Type.Field(1).Offset
	return d.step(heats, nil, func(*lineage.Task, *lineage.Caller) lineage.Step {
		return newFanOut(d.Type, d.Type.Field(0), func(row batch.Batch) batch.Batch { return j.best((*heat)(unsafe.Add(row.Base, offset))) })
	})
}
