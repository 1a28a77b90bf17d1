package session

import (
	"expvar"
	"net/http"
	"net/http/pprof"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/rt"
)

// ballast is never touched, so it takes no memory. It spaces out the collections of a small heap, each of which has
// to mark all the session's type information.
var ballast []byte

// prepareProcess sets the limit on memory, and paces the collector.
var prepareProcess = sync.OnceFunc(func() {
	if available, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)(); err == nil {
		// The rest is for the system, and for what a cell allocates between two looks.
		rt.MemoryLimit.Store(available / 100 * 85)
	}
	// Cells are stopped by limits of their own, below this one.
	debug.SetMaxStack(2 << 30)
	ballast = make([]byte, 64<<20)
	runtime.KeepAlive(ballast)
})

// Binding the whole standard library has put debugging pages on every server that the process might start. They go
// now, so that what an embedding program registers stays.
func init() { http.DefaultServeMux = http.NewServeMux() }

// importEffects restores, on a package's first import, what its initialisation would have done.
var importEffects = map[string]func(){
	"expvar": sync.OnceFunc(func() { http.Handle("GET /debug/vars", expvar.Handler()) }),
	"net/http/pprof": sync.OnceFunc(func() {
		for name, handler := range map[string]http.HandlerFunc{
			"": pprof.Index, "cmdline": pprof.Cmdline, "profile": pprof.Profile, "symbol": pprof.Symbol, "trace": pprof.Trace,
		} {
			http.Handle("GET /debug/pprof/"+name, handler)
		}
	}),
}

func noteImports(paths []string) {
	for _, path := range paths {
		if effect := importEffects[path]; effect != nil {
			effect()
		}
	}
}

// Version returns the version of Sluice that this program was built with, or "devel".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			if m.Path == bind.Module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
