package link

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// How long a function is called through reflection, summed over tasks, before each step is taken. Work within a call
// is counted as it is in a cell.
const (
	lookAfter    = time.Millisecond
	buildAfter   = 50 * time.Millisecond
	explainAfter = 2 * time.Second
)

// maxRecentTasks bounds the functions in one build.
const maxRecentTasks = 24

// task is a function that the engine calls. It starts interpreted, and compiled code takes over while it runs.
type task struct {
	compilation
	signature reflect.Type
	// pinned is nil for a compiled function, which only lacks a compiled loop.
	pinned   *pinned
	compiled unsafe.Pointer

	slow udf.Loop
	fast atomic.Pointer[udf.Loop]
	heat rt.Heat
	// spent is the time interpreted so far, and mixed says that some of it came since the tier was last asked for.
	spent atomic.Int64
	mixed atomic.Bool
}

func (l *Linker) newTask(signature reflect.Type, p *pinned, compiled unsafe.Pointer) *udf.Func {
	t := &task{compilation: compilation{linker: l, built: make(chan struct{})}, signature: rtype.Signature(signature), pinned: p, compiled: compiled}
	t.install, t.make = t.linkCached, t.buildWithOthers
	if l.builder.Mode != native.Off {
		t.heat.Compiler = t
		l.mu.Lock()
		l.recentTasks = append(l.recentTasks[max(0, len(l.recentTasks)-maxRecentTasks+1):], weak.Make(t))
		l.mu.Unlock()
	}
	if p == nil {
		t.slow = udf.LoopOver(t.signature, goruntime.FromWord(t.signature, compiled).Call)
	} else {
		t.subject, t.slow = "this job's functions are", t.guarded(udf.LoopOver(t.signature, p.closure.Call))
	}
	f := &udf.Func{Type: signature, Loop: t.loop, Tier: t.tier}
	if p != nil {
		f.Access, f.Check = p.access, p.watch()
	} else {
		f.Access.Settled = compiled != nil && goruntime.Static(compiled) // A library's function keeps no buffer for its results.
	}
	if l.mirror {
		f.Loop = func(n int, columns []udf.Column, at *int) {
			t.loop(n, columns, at)
			rt.EndBatch()
		}
	}
	return f
}

func (t *task) tier() string {
	switch mixed := t.mixed.Swap(false); {
	case t.pinned == nil:
		return "compiled"
	case t.fast.Load() == nil:
		return "interpreted"
	case mixed:
		return "interpreted, then native"
	}
	return "native"
}

func (t *task) guarded(loop udf.Loop) udf.Loop {
	var methods map[*rt.Slot]*rt.Slot
	if t.pinned != nil {
		methods = t.pinned.methods
	}
	return func(n int, columns []udf.Column, at *int) {
		rt.Guard(methods, &t.heat, func() { loop(n, columns, at) })
	}
}

func (t *task) loop(n int, columns []udf.Column, at *int) {
	if t.fast.Load() == nil && n > 0 {
		t.prepare()
	}
	if fast := t.fast.Load(); fast != nil {
		(*fast)(n, columns, at)
		return
	}
	t.mixed.Store(true)
	start := time.Now()
	t.slow(n, columns, at)
	t.spent.Add(int64(time.Since(start)))
}

func (t *task) prepare() {
	switch spent, mode := time.Duration(t.spent.Load()), t.linker.builder.Mode; {
	case mode == native.Off:
	case mode == native.Always:
		// An executor need not have Go, and the driver has not always a plugin for it.
		if err := t.now(); err != nil && !t.linker.mirror {
			rt.Abort(rt.Errored, fmt.Sprint("--native always: ", err))
		}
		t.Explain()
	case spent >= buildAfter:
		if t.Build(); spent >= explainAfter {
			t.Explain()
		}
	case spent >= lookAfter:
		t.look.Do(t.useCached)
	}
}

func (t *task) linkCached() error {
	if t.fast.Load() != nil {
		return nil
	}
	m, err := t.linker.moduleOf(t.signature, t.pinned)
	if err != nil {
		return err
	}
	return t.link(m)
}

// buildWithOthers also builds the recent tasks, which are most likely the rest of the job.
func (t *task) buildWithOthers() error {
	l := t.linker
	l.hotBuilds.Lock()
	defer l.hotBuilds.Unlock()
	if t.fast.Load() != nil {
		return nil
	}
	own, err := l.moduleOf(t.signature, t.pinned)
	if err != nil {
		return err
	}
	if t.link(own) == nil {
		return nil
	}
	l.mu.Lock()
	recent := l.recentTasks
	l.recentTasks = nil
	l.mu.Unlock()
	all, others := []*native.Module{&own.Module}, map[*task]*module{}
	for _, other := range recent {
		if other := other.Value(); other != nil && other != t && other.fast.Load() == nil {
			if m, err := l.moduleOf(other.signature, other.pinned); err == nil {
				all, others[other] = append(all, &m.Module), m
			}
		}
	}
	if err = l.builder.BuildTogether(all...); err != nil && len(others) > 0 {
		// The fault may lie with another.
		err = l.builder.BuildTogether(&own.Module)
	}
	if err != nil {
		return err
	}
	for other, m := range others {
		_ = other.link(m)
	}
	return t.link(own)
}

// moduleOf gathers the code of a task.
func (l *Linker) moduleOf(signature reflect.Type, p *pinned) (m *module, err error) {
	m = newModule(l)
	if m.Loop = signature; p == nil {
		return m, nil
	}
	return m, l.locked(func() {
		if root := m.add(p.closure.Code); m.built[root.Code] != nil {
			m.Looped = root
		}
		for _, captured := range p.functions {
			m.add(captured.Code)
		}
		// A fixed order keeps the source the same from run to run.
		for _, slot := range slices.SortedFunc(maps.Values(p.methods), byName) {
			m.add(slot.Code())
		}
	})
}

func byName(a, b *rt.Slot) int { return strings.Compare(a.Code().Name, b.Code().Name) }

func (t *task) link(m *module) error {
	if err := m.install(); err != nil {
		return err
	}
	closure, fn := (*rt.Closure)(nil), t.compiled
	if t.pinned != nil {
		closure, fn = t.pinned.closure, t.pinned.closure.Func()
	}
	t.fast.Store(new(t.guarded(m.linked.Loop(closure, fn))))
	return nil
}
