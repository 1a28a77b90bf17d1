package link

import (
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
)

// compilation is the way of a function, a cell or a task to native code. It implements rt.Compiler.
type compilation struct {
	linker *Linker
	// install links a cached build, and make first builds it if need be.
	install, make func() error
	// subject begins the note that says why there is no build. Without one nothing is said.
	subject string

	look, build sync.Once
	installed   atomic.Bool
	// built is closed when the build has ended, and failure then says why it gave nothing.
	built   chan struct{}
	failure error
}

func (c *compilation) useCached() {
	err := c.install()
	if c.installed.Store(err == nil); errors.Is(err, native.ErrNotBuilt) {
		c.linker.builder.Prepare()
	}
}

// Look implements rt.Compiler.
func (c *compilation) Look() { go c.look.Do(c.useCached) }

// Build implements rt.Compiler.
func (c *compilation) Build() {
	c.build.Do(func() {
		go func() {
			defer close(c.built)
			if c.look.Do(func() {}); !c.installed.Load() {
				c.failure = c.make()
			}
		}()
	})
}

// Built implements rt.Compiler.
func (c *compilation) Built() <-chan struct{} { return c.built }

// now waits for the build, unless the calling goroutine's cell is stopped first.
func (c *compilation) now() error {
	rt.Await(c)
	return c.failure
}

// Explain implements rt.Compiler. It speaks once for each reason.
func (c *compilation) Explain() {
	select {
	case <-c.built:
	default:
		return
	}
	if c.failure == nil || c.subject == "" {
		return
	}
	if _, said := c.linker.explained.LoadOrStore(c.failure.Error(), true); !said {
		where := ""
		if c.linker.mirror {
			where = " on an executor"
		}
		fmt.Fprintf(os.Stderr, "note: %s interpreted%s, which is about 100 times slower, because %v\n", c.subject, where, c.failure)
	}
}

// compilationOf builds a function with all that it calls. A cell's statements are called once, and are by then running.
func (l *Linker) compilationOf(code *rt.Code, isStep bool, maxSource int) *compilation {
	gather := func(then func(*module) error) error {
		if code.Native() != nil {
			return nil
		}
		m := newModule(l)
		if m.live, m.eager = true, originOf(code).eager; isStep {
			m.running = code
		}
		if err := l.locked(func() { m.add(code) }); err != nil {
			return err
		}
		return then(m)
	}
	c := &compilation{linker: l, built: make(chan struct{})}
	c.install = func() error { return gather((*module).install) }
	c.make = func() error {
		l.hotBuilds.Lock()
		defer l.hotBuilds.Unlock()
		return gather(func(m *module) error {
			if len(m.Source()) > maxSource {
				return nil
			}
			if err := l.builder.BuildTogether(&m.Module); err != nil {
				return err
			}
			return m.install()
		})
	}
	return c
}

// maxCellSource keeps a very long cell from being built for the sake of one function, which then gets its own build.
const maxCellSource = 2 << 20

// runStep runs a cell's statements. All that they can reach is built together, whichever part of it turns hot: one
// build then serves a cell that works in phases, and the cache has it for the next run.
func (l *Linker) runStep(code *rt.Code) {
	heat := &rt.Heat{}
	if l.builder.Mode != native.Off && !originOf(code).eager {
		c := l.compilationOf(code, true, maxCellSource)
		code.Heat.Compiler = l.compilationOf(code, true, math.MaxInt)
		if c.subject, heat.Compiler = "this cell is", c; l.allowSwitch != nil {
			if err := c.now(); err != nil {
				rt.Abort(rt.Errored, err.Error())
			}
			rt.CurrentRun().SwitchWhen(l.allowSwitch)
		}
	}
	rt.Step(code, heat)
}

// SwitchWhen is for tests. Each cell is built before it starts, and asks allow at each interpreted call and loop head
// whether to turn native there.
func (l *Linker) SwitchWhen(allow func() bool) { l.allowSwitch = allow }
