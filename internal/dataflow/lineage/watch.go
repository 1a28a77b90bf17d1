package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"weak"
)

// Tasks share what a function captures and what a broadcast holds, since a copy for each would cost too much. Nothing
// can stop compiled code from writing there, so a job looks afterwards, and fails if something did.

// watches holds the checks that a job or a task owes.
type watches struct {
	mu  sync.Mutex
	all map[any]*watch
}

type watch struct {
	check func() error
	users []*Dataset
}

type watchesKey struct{}

// Watch returns the context for the tasks of a job, and what the job calls when they have ended.
func Watch(ctx context.Context) (_ context.Context, verify func() error) {
	w := new(watches)
	return context.WithValue(ctx, watchesKey{}, w), w.verify
}

// watch has a check made when the job ends or, in a worker, when the task does.
func (t *Task) watch(key any, user *Dataset, check func() error) {
	w, _ := t.Ctx.Value(watchesKey{}).(*watches)
	if w == nil {
		t.watches = cmp.Or(t.watches, new(watches))
		w = t.watches
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.all == nil {
		w.all = map[any]*watch{}
	}
	if w.all[key] == nil {
		w.all[key] = &watch{check: check}
	}
	if known := w.all[key]; !slices.Contains(known.users, user) {
		known.users = append(known.users, user)
	}
}

// verify blames the earliest data set that used something changed. None of those is computed again, since caches and
// shuffles may hold what they made from it.
func (w *watches) verify() (first error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var culprit *Dataset
	for _, known := range w.all {
		cause := known.check()
		for i := 0; cause != nil && i < len(known.users); i++ {
			d := known.users[i]
			err := fmt.Errorf("%s: %w", d.Describe(), cause)
			if spoiled.Store(weak.Make(d), err); culprit == nil || d.ID < culprit.ID {
				culprit, first = d, err
			}
		}
	}
	return first
}

// spoiled maps a weak pointer to each such data set to its error.
var spoiled sync.Map

// CheckSpoiled fails if d is computed from a data set that is spoiled.
func (d *Dataset) CheckSpoiled() (err error) {
	spoiled.Range(func(key, cause any) bool {
		if s := key.(weak.Pointer[Dataset]).Value(); s == nil {
			spoiled.Delete(key)
		} else if s.Engine == d.Engine && d.ancestor(s.ID, (*Dataset).Checkpointed) == s {
			err = cause.(error)
		}
		return err == nil
	})
	return err
}
