package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"plugin"
	"strings"
	"sync"

	"github.com/sluice/sluice/session/internal/toolchain"
)

// Mode says when dataflow functions are compiled.
type Mode string

// The values of --native.
const (
	// Auto compiles a function in the background once it has been interpreted for a while.
	Auto Mode = "auto"
	// Off interprets everything.
	Off Mode = "off"
	// Always waits for each function's build.
	Always Mode = "always"
)

// Builder runs a session's builds, one at a time so that the job keeps the other cores.
type Builder struct {
	Mode Mode

	find    func() (*toolchain.Toolchain, error)
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.Mutex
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
	t, err := b.find()
	if err != nil {
		return nil, err
	}
	b.running.Lock()
	defer b.running.Unlock()
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	return t.BuildSource(b.ctx, source)
}

// Close ends the build in progress and refuses later ones.
func (b *Builder) Close() {
	b.cancel()
	b.running.Lock()
	defer b.running.Unlock()
}
