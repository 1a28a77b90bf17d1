package lineage

import (
	"cmp"
	"context"
	"sync"

	"github.com/sluice/sluice/internal/dataflow/storage"
)

type memosKey struct{}

// WithMemos returns the context for the tasks of a job, which then share what PerJob makes.
func WithMemos(ctx context.Context) context.Context {
	return context.WithValue(ctx, memosKey{}, new(sync.Map))
}

// PerJob returns what find does, which must not fail. Tasks in the driver call it once for each key and job.
func PerJob(t *Task, key any, find func() any) any {
	memos, shared := t.Ctx.Value(memosKey{}).(*sync.Map)
	if !shared {
		return find()
	}
	once, _ := memos.LoadOrStore(key, sync.OnceValue(find))
	return once.(func() any)()
}

// revisits is how often a task computes one partition before it keeps the rows. Where each level of a lineage reads
// the one below twice, the work would otherwise double with each. Fewer repeats are the user's to cache.
const revisits = 8

type visit struct {
	count int
	kept  *storage.Set
}

// Visit notes that the task needs its partition of d. If it has needed that too often, the result has one slot for it,
// which lasts until the outermost task ends.
func (t *Task) Visit(d *Dataset) *storage.Set {
	outer, part := cmp.Or(t.outermost, t), Part{d, t.Partition}
	if outer.visits == nil {
		outer.visits = map[Part]visit{}
	}
	v := outer.visits[part]
	if v.count++; v.count > revisits && v.kept == nil {
		v.kept = d.Engine.Store().NewSet(d.Type, 1, storage.MemoryAndDisk)
		outer.Defer(v.kept.Release)
	}
	outer.visits[part] = v
	return v.kept
}
