package link

import (
	"reflect"

	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/toolchain"
)

// parcel is a task's plugin, built by the driver so that executors need no Go. It is known by its source, so a worker
// that would have built anything else does not use it.
type parcel struct {
	Platform, Key toolchain.Key
	// Content holds the file's bytes.
	Content *ship.Lazy
}

// pack builds what a worker would for a task, and returns nil if that fails.
func (l *Linker) pack(signature reflect.Type, p *pinned) *parcel {
	m, err := l.moduleOf(signature, p, mayGiveFunctions(signature))
	if err != nil {
		return nil
	}
	source, packed := m.Source(), make(chan *parcel, 1)
	go func() { packed <- l.parcelOf(source) }()
	select {
	case result := <-packed:
		return result
	case <-rt.CurrentRun().Done():
		rt.Poll(rt.CurrentFrame())
		return nil
	}
}

func (l *Linker) parcelOf(source string) *parcel {
	key := toolchain.KeyOf(source)
	if known, ok := l.parcels.Load(key); ok {
		return known.(*parcel)
	}
	if _, err := l.builder.Build(source); err != nil {
		return nil
	}
	content, err := toolchain.Export(key)
	if err != nil {
		return nil
	}
	p := &parcel{toolchain.Platform(), key, ship.NewLazy(content)}
	l.parcels.Store(key, p)
	return p
}

// open makes the plugin available to this process. Without it the task is built here, or interpreted.
func (p *parcel) open() {
	if p == nil || p.Platform != toolchain.Platform() || toolchain.Cached(p.Key) != nil {
		return
	}
	if content, err := p.Content.Get(); err == nil {
		_ = toolchain.Import(p.Key, content.([]byte))
	}
}
