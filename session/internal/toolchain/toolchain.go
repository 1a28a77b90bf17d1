// Package toolchain builds Go plugins that this executable can load, and keeps them in a cache on disk.
package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/goruntime"
)

// recipe is how the executable was built. A plugin shares the runtime with it, and so must be built the same way.
type recipe struct {
	flags, env []string
	// unable says why no plugin can be loaded at all.
	unable error
}

var hostRecipe = sync.OnceValue(func() (r recipe) {
	r.env = []string{"GOROOT=", "GOFLAGS=-buildvcs=false", "GOWORK=off", "GO111MODULE=on", "GOEXPERIMENT=", "GOGC=400"}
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
type Toolchain struct{ path, choice string }

// builtBy returns where the go command that built the executable was, unless -trimpath has hidden that.
var builtBy = func() string {
	pc := reflect.ValueOf(runtime.Gosched).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	if root, _, ok := strings.Cut(file, "/src/runtime/"); ok {
		return root + "/bin/go"
	}
	return ""
}

// Find returns the Go that built the executable. It prefers the very installation, because a package that is compiled
// from another folder counts as another version. Failing that, the go on the path selects the version, as it would for
// a toolchain line in a go.mod. The error says, for the user, why nothing can be compiled.
func Find(ctx context.Context) (*Toolchain, error) {
	if err := hostRecipe().unable; err != nil {
		return nil, err
	}
	want := goruntime.Version()
	candidates := []*Toolchain{{builtBy(), "local"}}
	path, err := exec.LookPath("go")
	if err != nil {
		err = fmt.Errorf("there is no go command on the path; install Go %s", strings.TrimPrefix(want, "go"))
	} else {
		candidates = append(candidates, &Toolchain{path, "local"}, &Toolchain{path, want})
		err = fmt.Errorf("%s cannot provide %s, which built this executable; install that version, or install Sluice again", path, want)
	}
	var cause error
	for _, t := range candidates {
		var out []byte
		out, cause = t.Go(ctx, os.TempDir(), "env", "GOVERSION", "CC")
		if version, compiler, _ := strings.Cut(string(out), "\n"); goruntime.WithoutExperiments(version) == want {
			return t.withCompiler(compiler)
		}
	}
	if path != "" && cause != nil {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	return nil, err
}

func (t *Toolchain) withCompiler(compiler string) (*Toolchain, error) {
	compiler, _, _ = strings.Cut(strings.TrimSpace(compiler), " ")
	if _, err := exec.LookPath(compiler); err != nil {
		return nil, fmt.Errorf("there is no C compiler (%s) on the path, and Go needs one to link a plugin", compiler)
	}
	return t, nil
}

// Go runs the go command in dir and returns its standard output.
func (t *Toolchain) Go(ctx context.Context, dir string, args ...string) ([]byte, error) {
	// The linker leaves its files behind when it is interrupted.
	scratch, err := files.NewTemporary("", "go")
	if err != nil {
		return nil, err
	}
	defer func() { _ = scratch.Remove() }()
	cmd := exec.CommandContext(ctx, t.path, args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), hostRecipe().env, []string{"GOTOOLCHAIN=" + t.choice, "TMPDIR=" + scratch.Path})
	stopTogether(cmd)
	cmd.WaitDelay = time.Second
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
