package link

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/session/internal/rt"
)

// eagerBody runs a function of a %%native cell. The compiled code has its callees built in, so it is built again
// once any of them has been declared again.
type eagerBody struct {
	code *rt.Code

	mu      sync.Mutex
	current atomic.Pointer[eagerBuild]
}

type eagerBuild struct {
	body     rt.Body
	versions map[*rt.Slot]*rt.Code
	// checked is the count of redeclarations at which versions last held.
	checked atomic.Int64
}

func (e *eagerBody) call(args []reflect.Value) []reflect.Value {
	build := e.current.Load()
	if !build.holds(originOf(e.code).linker.redeclarations.Load()) {
		var err error
		if build, err = e.rebuild(build); err != nil {
			rt.Abort(rt.Errored, err.Error())
		}
	}
	return build.body(args)
}

func (b *eagerBuild) holds(redeclarations int64) bool {
	if b == nil || b.checked.Load() == redeclarations {
		return b != nil
	}
	for slot, code := range b.versions {
		if slot.Code() != code {
			return false
		}
	}
	b.checked.Store(redeclarations)
	return true
}

func (e *eagerBody) rebuild(stale *eagerBuild) (*eagerBuild, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if current := e.current.Load(); current != stale {
		return current, nil
	}
	l, m, build := originOf(e.code).linker, newModule(false), &eagerBuild{versions: map[*rt.Slot]*rt.Code{}}
	if err := l.locked(func() {
		m.add(e.code)
		build.checked.Store(l.redeclarations.Load())
		for _, slot := range m.slots {
			build.versions[slot] = slot.Code()
		}
	}); err != nil {
		return nil, err
	}
	p, err := l.builder.Build(m.Source())
	if err != nil {
		return nil, err
	}
	if err := m.link(p); err != nil {
		return nil, err
	}
	build.body = m.linked.Body(m.functions[e.code])
	e.code.Native.Store(&m.lines)
	e.current.Store(build)
	return build, nil
}
