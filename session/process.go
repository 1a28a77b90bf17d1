package session

import (
	"expvar"
	"net/http"
	"net/http/pprof"
	"os"
	"sync"

	"github.com/pbnjay/memory"

	"github.com/sluice/sluice/session/internal/rt"
)

// prepareProcess makes the process look to cells like a program that has just started.
var prepareProcess = sync.OnceFunc(func() {
	if total := memory.TotalMemory(); total > 0 {
		rt.MaxAllocation = total
	}
	// Sluice's own arguments are not the cell's to parse.
	os.Args = os.Args[:min(1, len(os.Args))]
	// Binding the whole standard library has put debugging pages on every server that a cell might start.
	http.DefaultServeMux = http.NewServeMux()
})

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
