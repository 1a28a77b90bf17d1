package link

import (
	"fmt"
	"maps"
	"os"
	"plugin"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// How long a function is interpreted, summed over tasks, before each step is taken.
const (
	lookAfter    = time.Millisecond
	buildAfter   = 100 * time.Millisecond
	explainAfter = 2 * time.Second
)

// A call cannot change tier once it has begun. So a function that is handed this many rows in one call waits, for
// a limited time, for its build.
const (
	manyRows = 200_000
	maxWait  = 3 * time.Second
)

// task is a function that the engine calls. It starts interpreted, and compiled code takes over between batches.
type task struct {
	linker    *Linker
	signature reflect.Type
	// pinned is nil for a compiled function, which only lacks a compiled loop.
	pinned   *pinned
	compiled unsafe.Pointer

	slow udf.Loop
	fast atomic.Pointer[udf.Loop]
	// spent is the time interpreted so far, and mixed says that some of it came since the tier was last asked for.
	spent atomic.Int64
	mixed atomic.Bool

	module      func() (*module, error)
	look, build sync.Once
	// built is closed when the build has ended, and failure then says why it gave nothing.
	built   chan struct{}
	failure error
}

func (l *Linker) newTask(signature reflect.Type, p *pinned, compiled unsafe.Pointer) *udf.Func {
	t := &task{linker: l, signature: rtype.Signature(signature), pinned: p, compiled: compiled, built: make(chan struct{})}
	t.module = sync.OnceValues(func() (*module, error) {
		return l.moduleOf(signature, p, l.catalog != nil && mayGiveFunctions(signature))
	})
	if p == nil {
		t.slow = udf.LoopOver(t.signature, goruntime.FromWord(t.signature, compiled).Call)
	} else {
		loop := udf.LoopOver(t.signature, p.closure.Call)
		t.slow = func(n int, columns []udf.Column, at *int) { rt.Guard(p.methods, func() { loop(n, columns, at) }) }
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

func (t *task) loop(n int, columns []udf.Column, at *int) {
	if t.fast.Load() == nil {
		t.prepare(n, columns)
	}
	if fast := t.fast.Load(); fast != nil {
		(*fast)(n, columns, at)
		return
	}
	t.mixed.Store(true)
	start := time.Now()
	if t.linker.builder.Mode == native.Auto && n == 1 && t.rows(columns) > 0 {
		defer time.AfterFunc(buildAfter, t.startBuild).Stop()
	}
	t.slow(n, columns, at)
	t.spent.Add(int64(time.Since(start)))
}

// rows counts the elements of the slices that a call is given.
func (t *task) rows(columns []udf.Column) (rows int) {
	for i := range t.signature.NumIn() {
		if t.signature.In(i).Kind() == reflect.Slice {
			rows += (*goruntime.Slice)(udf.At(&columns[i], 0)).Len
		}
	}
	return rows
}

func (t *task) prepare(n int, columns []udf.Column) {
	switch spent := time.Duration(t.spent.Load()); {
	case t.linker.builder.Mode == native.Off || n == 0:
	case t.linker.builder.Mode == native.Always && t.linker.mirror:
		// An executor need not have Go, and the driver has not always a plugin for it.
		if t.await(nil); t.fast.Load() == nil {
			t.explain()
		}
	case t.linker.builder.Mode == native.Always:
		if t.await(nil); t.fast.Load() == nil {
			rt.Abort(rt.Errored, fmt.Sprint("--native always: ", t.failure))
		}
	case n == 1 && t.pinned != nil && t.rows(columns) >= manyRows && spent < explainAfter:
		t.await(time.After(maxWait))
	case spent >= buildAfter:
		t.startBuild()
		if spent >= explainAfter {
			t.explain()
		}
	case spent >= lookAfter || n == 1 && t.rows(columns) >= manyRows/100:
		t.look.Do(t.useCached)
	}
}

func (t *task) await(timeout <-chan time.Time) {
	t.startBuild()
	select {
	case <-t.built:
	case <-timeout:
	case <-rt.CurrentRun().Done():
		rt.Poll(rt.CurrentFrame())
	}
}

func (t *task) useCached() {
	if m, err := t.module(); err == nil {
		if p := native.Cached(m.Source()); p != nil {
			_ = t.install(m, p)
		}
	}
}

func (t *task) startBuild() {
	t.build.Do(func() {
		go func() {
			defer close(t.built)
			if t.look.Do(t.useCached); t.fast.Load() == nil {
				t.failure = t.buildAndInstall()
			}
		}()
	})
}

func (t *task) buildAndInstall() error {
	m, err := t.module()
	if err != nil {
		return err
	}
	p, err := t.linker.builder.Build(m.Source())
	if err != nil {
		return err
	}
	return t.install(m, p)
}

// explain tells the user, once for each reason, why a slow function stays interpreted.
func (t *task) explain() {
	select {
	case <-t.built:
	default:
		return
	}
	if t.failure != nil && t.pinned != nil {
		if _, said := t.linker.explained.LoadOrStore(t.failure.Error(), true); !said {
			where, advice := "", ""
			if t.linker.mirror {
				where, advice = " on an executor", ". With --native always, the driver builds them"
			}
			fmt.Fprintf(os.Stderr, "note: this job's functions are interpreted%s, which is about 100 times slower, because %v%s\n",
				where, t.failure, advice)
		}
	}
}

// moduleOf gathers the code of a task.
func (l *Linker) moduleOf(signature reflect.Type, p *pinned, portable bool) (m *module, err error) {
	m = newModule(true)
	m.Loop, m.portable = rtype.Signature(signature), portable
	if p == nil {
		return m, nil
	}
	return m, l.locked(func() {
		if root := m.add(p.closure.Code); !lower.NeedsFrame(originOf(p.closure.Code).fn) {
			m.Looped = root
		}
		for _, captured := range p.functions {
			m.add(captured.closure.Code)
		}
		// A fixed order keeps the source the same from run to run.
		for _, slot := range slices.SortedFunc(maps.Values(p.methods), byName) {
			m.add(slot.Code())
		}
	})
}

func byName(a, b *rt.Slot) int { return strings.Compare(a.Code().Name, b.Code().Name) }

func (t *task) install(m *module, p *plugin.Plugin) error {
	if err := m.link(p); err != nil {
		return err
	}
	free, methods := []reflect.Value{reflect.ValueOf(t.compiled)}, map[*rt.Slot]*rt.Slot{}
	if t.pinned != nil {
		if free = t.pinned.closure.Free; m.Looped == nil {
			free = []reflect.Value{reflect.ValueOf(m.value(t.pinned.closure))}
		}
		for _, captured := range t.pinned.functions {
			replaceFunc(captured.variable, m.value(captured.closure))
		}
		for method, version := range t.pinned.methods {
			methods[method] = m.slot(version)
		}
	}
	loop, code := m.linked.Loop(free), &rt.Code{Signature: reflect.TypeFor[func()]()}
	code.Native.Store(&m.lines)
	t.fast.Store(new(func(n int, columns []udf.Column, at *int) {
		rt.Guard(methods, func() { code.Within(func(fr *rt.Frame) { loop(fr, n, columns, at) }) })
	}))
	return nil
}

// value returns the compiled twin of a closure.
func (m *module) value(c *rt.Closure) unsafe.Pointer {
	if m.portable || lower.NeedsFrame(originOf(c.Code).fn) {
		return (&rt.Closure{Code: m.code(c.Code), Free: c.Free}).Func()
	}
	return m.linked.Value(m.functions[c.Code], c.Free)
}

// replaceFunc writes a word that tasks may be reading. Either value is right.
//
//go:norace
//go:noinline
func replaceFunc(variable *unsafe.Pointer, fn unsafe.Pointer) { *variable = fn }
