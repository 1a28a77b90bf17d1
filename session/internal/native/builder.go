package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"plugin"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/session/internal/toolchain"
)

// Mode says when code is compiled.
type Mode string

// The values of --native.
const (
	// Auto compiles a function in the background once it has been interpreted for a while.
	Auto Mode = "auto"
	// Off interprets everything.
	Off Mode = "off"
	// Always also waits for the build of each dataflow function.
	Always Mode = "always"
)

// Builder runs a session's builds, one at a time so that the job keeps the other cores.
type Builder struct {
	Mode Mode
	// AskDriver is set in a worker of a cluster. It gives a question to Answer, on the driver.
	AskDriver func(ctx context.Context, question []byte) ([]byte, error)

	find    func() (*toolchain.Toolchain, error)
	ctx     context.Context
	cancel  context.CancelFunc
	prepare sync.Once
	// running is held during a build, and guards started, which says that there has been one.
	running sync.Mutex
	started bool
}

// NewBuilder takes the setting as the user spelled it.
func NewBuilder(setting string) (*Builder, error) {
	b := BuilderIn(Mode(strings.ToLower(cmp.Or(strings.TrimSpace(setting), string(Auto)))))
	if b.Mode != Auto && b.Mode != Off && b.Mode != Always {
		return nil, fmt.Errorf("native setting %q is not auto, off or always", setting)
	}
	if b.Mode == Always {
		if err := b.Unavailable(); err != nil {
			b.cancel()
			return nil, fmt.Errorf("--native always: %w", err)
		}
	}
	return b, nil
}

// BuilderIn returns a builder whether or not there is a toolchain.
func BuilderIn(mode Mode) *Builder {
	b := &Builder{Mode: mode}
	b.ctx, b.cancel = context.WithCancel(context.Background())
	b.find = sync.OnceValues(func() (*toolchain.Toolchain, error) { return toolchain.Find(b.ctx) })
	return b
}

// Unavailable says why nothing will be built, or returns nil.
func (b *Builder) Unavailable() error {
	if b.Mode == Off {
		return errors.New("--native is off")
	}
	_, err := b.find()
	return err
}

// Cached returns the plugin built earlier from the source, or nil.
func Cached(source string) *plugin.Plugin { return toolchain.Cached(toolchain.KeyOf(source)) }

// Build returns the plugin of the source.
func (b *Builder) Build(source string) (*plugin.Plugin, error) {
	if p := Cached(source); p != nil {
		return p, nil
	}
	var refused error
	if b.AskDriver != nil && toolchain.Loadable() == nil {
		p, err := b.fromDriver(source)
		if err == nil {
			return p, nil
		}
		refused = err
	}
	t, err := b.find()
	if err != nil {
		return nil, errors.Join(err, refused)
	}
	b.running.Lock()
	defer b.running.Unlock()
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	b.started = true
	return t.BuildSource(b.ctx, source)
}

// BuildTogether puts in the cache, as one plugin, those of the modules that are not there.
func (b *Builder) BuildTogether(modules ...*Module) error {
	missing := map[toolchain.Key]*Module{}
	for _, m := range modules {
		if key := m.Key(); toolchain.Cached(key) == nil {
			missing[key] = m
		}
	}
	if len(missing) == 0 {
		return nil
	}
	source := pluginSource(missing)
	_, err := b.Build(source)
	if err == nil {
		toolchain.NoteParts(toolchain.KeyOf(source), slices.Collect(maps.Keys(missing))...)
	}
	return err
}

// prepareAfter lets a build that is about to start, or the end of a short script, come first.
const prepareAfter = 2 * time.Second

// Prepare fills Go's cache with what every plugin needs, soon and in the background, unless a build does so first.
func (b *Builder) Prepare() {
	b.prepare.Do(func() {
		time.AfterFunc(prepareAfter, func() {
			b.running.Lock()
			defer b.running.Unlock()
			if b.started || b.AskDriver != nil || b.ctx.Err() != nil {
				return
			}
			if t, err := b.find(); err == nil {
				_ = t.Prepare(b.ctx, slices.Sorted(maps.Keys(Inlined))...)
			}
		})
	})
}

// Close ends the build in progress and refuses later ones.
func (b *Builder) Close() {
	b.cancel()
	b.running.Lock()
	defer b.running.Unlock()
}
