package link

import (
	"reflect"

	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
	"github.com/sluice/sluice/session/internal/toolchain"
)

// parcel is a task's plugin, built by the driver so that executors need no Go. It is known by its source, so a worker
// that would have built anything else does not use it.
type parcel struct {
	// Key names the module, and Plugin the file that has it.
	Platform, Key, Plugin toolchain.Key
	// Content holds the file's bytes.
	Content *ship.Lazy
}

// pack builds what a worker would for a task, and returns nil if that fails.
func (l *Linker) pack(signature reflect.Type, p *pinned) *parcel {
	m, err := l.moduleOf(rtype.Signature(signature), p)
	if err != nil {
		return nil
	}
	packed := make(chan *parcel, 1)
	go func() { packed <- l.parcelOf(m) }()
	select {
	case result := <-packed:
		return result
	case <-rt.CurrentRun().Done():
		rt.EndBatch()
		return nil
	}
}

func (l *Linker) parcelOf(m *module) *parcel {
	key := m.Key()
	if known, ok := l.parcels.Load(key); ok {
		return known.(*parcel)
	}
	if err := l.builder.BuildTogether(&m.Module); err != nil {
		return nil
	}
	plugin := toolchain.Holder(key)
	content, err := toolchain.Export(plugin)
	if err != nil {
		return nil
	}
	p := &parcel{toolchain.Platform(), key, plugin, ship.NewLazy(content)}
	l.parcels.Store(key, p)
	return p
}

// open makes the plugin available to this process. Without it the task is built here, or interpreted.
func (p *parcel) open() {
	if p == nil || p.Platform != toolchain.Platform() || toolchain.Cached(p.Key) != nil {
		return
	}
	if content, err := p.Content.Get(); err == nil {
		if toolchain.Import(p.Plugin, content.([]byte)) == nil {
			toolchain.NoteParts(p.Plugin, p.Key)
		}
	}
}
