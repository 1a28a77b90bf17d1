// Package toolchain builds Go plugins that this executable can load, and keeps them in a cache on disk.
package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

// recipe is how the executable was built. A plugin shares the runtime with it, and so must be built the same way.
type recipe struct {
	flags, env []string
	// unable says why no plugin can be loaded at all.
	unable error
}

var hostRecipe = sync.OnceValue(func() (r recipe) {
	r.env = []string{"GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false", "GOWORK=off", "GO111MODULE=on", "GOEXPERIMENT="}
	r.unable = errors.New("this executable was built without cgo, so it cannot load compiled code; " +
		"install it again with a C compiler present")
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return r
	}
	for _, s := range info.Settings {
		switch s.Key {
		case "-race", "-trimpath", "-msan", "-asan", "-tags", "-gcflags", "-asmflags":
			r.flags = append(r.flags, s.Key+"="+s.Value)
		case "CGO_ENABLED", "GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFIPS140":
			r.env = append(r.env, s.Key+"="+s.Value)
		}
		if s.Key == "CGO_ENABLED" && s.Value == "1" {
			r.unable = nil
		}
	}
	if runtime.GOOS == "windows" {
		r.unable = errors.New("on Windows, Go cannot load compiled code into a running program")
	}
	return r
})

// Toolchain is a go command of the executable's own version, with a C compiler to link with.
type Toolchain struct{ path string }

// Find looks on the path. Its error says, for the user, why nothing can be compiled.
func Find(ctx context.Context) (*Toolchain, error) {
	if err := hostRecipe().unable; err != nil {
		return nil, err
	}
	path, err := exec.LookPath("go")
	if err != nil {
		return nil, fmt.Errorf("there is no go command on the path; install Go %s", strings.TrimPrefix(runtime.Version(), "go"))
	}
	t := &Toolchain{path}
	out, err := t.Go(ctx, os.TempDir(), "env", "GOVERSION", "CC")
	if err != nil {
		return nil, err
	}
	version, compiler, _ := strings.Cut(string(out), "\n")
	if version != runtime.Version() {
		return nil, fmt.Errorf("%s is %s, but this executable was built with %s; install Sluice again with it",
			path, version, runtime.Version())
	}
	compiler, _, _ = strings.Cut(strings.TrimSpace(compiler), " ")
	if _, err := exec.LookPath(compiler); err != nil {
		return nil, fmt.Errorf("there is no C compiler (%s) on the path, and Go needs one to link a plugin", compiler)
	}
	return t, nil
}

// Go runs the go command in dir and returns its standard output.
func (t *Toolchain) Go(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, t.path, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), hostRecipe().env...)
	// An interrupt lets go remove its temporary files.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Second
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", args[0], errors.Join(ctx.Err(), err), bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// BuildFlags returns the flags under which packages compile as they must for a plugin.
func BuildFlags() []string { return append([]string{"-buildmode=plugin"}, hostRecipe().flags...) }
