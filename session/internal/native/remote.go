package native

import (
	"bytes"
	"errors"
	"fmt"
	"plugin"

	"github.com/sluice/sluice/session/internal/toolchain"
)

// fromDriver has the driver of a cluster build a plugin, so that executors need no Go.
func (b *Builder) fromDriver(source string) (*plugin.Plugin, error) {
	content, err := b.AskDriver(b.ctx, []byte(string(toolchain.Platform())+source))
	if err != nil {
		return nil, fmt.Errorf("and on the driver %w", err)
	}
	if err := toolchain.Import(toolchain.KeyOf(source), content); err != nil {
		return nil, fmt.Errorf("and the driver's build does not load: %w", err)
	}
	return Cached(source), nil
}

// Answer returns the file of the plugin that a worker has asked for with AskDriver.
func (b *Builder) Answer(question []byte) ([]byte, error) {
	source, fits := bytes.CutPrefix(question, []byte(toolchain.Platform()))
	if !fits {
		return nil, errors.New("builds are for another platform")
	}
	if _, err := b.Build(string(source)); err != nil {
		return nil, err
	}
	return toolchain.Export(toolchain.KeyOf(string(source)))
}
