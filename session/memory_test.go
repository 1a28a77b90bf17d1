package session

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/session/internal/rt"
)

func TestRedefinitionFreesValues(t *testing.T) {
	const declare = `
data := new([1 << 20]byte)
func size() int { return len(data) }
other := func() int { return 1 }
runtime.SetFinalizer(data, func(*[1 << 20]byte) { freed <- true })
len(data)`
	for name, replace := range map[string]string{
		"same type":  "data := new([1 << 20]byte)",
		"other type": "data := \"small\"\nfunc size() int { return len(data) }",
	} {
		t.Run(name, func(t *testing.T) {
			n := newNotebook(t)
			n.expect("freed := make(chan bool, 1)", "")
			n.expect(declare, "1048576")
			n.expect("size()", "1048576")
			n.expect("runtime.GC(); len(freed)", "0")
			n.expect(replace, "")
			n.expect(`
for i := 0; i < 500 && len(freed) == 0; i++ { runtime.GC(); time.Sleep(10 * time.Millisecond) }
len(freed)`, "1")
		})
	}
}

func TestRememberingACellKeepsNoValue(t *testing.T) {
	n := newNotebook(t)
	n.expect("@freed\nfreed := make(chan bool, 2)", "")
	n.expect("@size\nsize := 1", "")
	n.expect("@data\ndata := new([1 << 20]byte)\ndata[0] = byte(size)\nruntime.SetFinalizer(data, func(*[1 << 20]byte) { freed <- true })", "")
	n.expect("@first\nfirst := data[0]", "")
	n.expect("@size\nsize := 2\n%refresh", "Running cell 3 again.\nRunning cell 4 again.")
	n.expect("@clear\ndata = nil", "")
	n.expect(`
for i := 0; i < 500 && len(freed) < 2; i++ { runtime.GC(); time.Sleep(10 * time.Millisecond) }
fmt.Println(len(freed), first)`, "2 2")
}

func TestRunawayMemoryStopsTheCell(t *testing.T) {
	n := newNotebook(t)
	n.expect("kept := 7", "")
	var stats runtime.MemStats
	debug.FreeOSMemory()
	runtime.ReadMemStats(&stats)
	defer rt.MemoryLimit.Store(rt.MemoryLimit.Swap(stats.Sys - stats.HeapReleased + 200<<20))
	for _, code := range []string{
		"func() { s := []byte{1}; for { s = append(s, s...) } }()",
		"func() { var all []string; for { all = append(all, strings.Repeat(`a`, 1<<18)) } }()",
	} {
		if got := n.run(code); got.err == nil || !strings.Contains(got.err.Message, "out of memory") {
			t.Errorf("%s\ngot: %v", code, got)
		}
		n.expect("kept", "7")
	}
}

func TestConcurrentMapWritesSpareTheSession(t *testing.T) {
	n := newNotebook(t)
	n.expect("m := map[int]int{}", "")
	got := n.run("for range 4 { go func() { for i := 0; ; i++ { m[i%1000] = i } }() }; select {}")
	if got.err == nil || got.err.Message != "fatal error: concurrent map writes" {
		t.Errorf("got %v", got)
	}
	n.expect("time.Sleep(50 * time.Millisecond); clear(m); len(m)", "0")
}

func TestRecursionThroughCompiledCode(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	n := newNotebook(t)
	n.expect("type loop int\nfunc (l loop) String() string { return fmt.Sprint(l) }", "")
	if got := n.run("loop(1)"); got.err == nil || !strings.HasPrefix(got.err.Message, "stack overflow") {
		t.Errorf("got %.200v", got)
	}
	n.expect("int(loop(1))", "1")
}

func TestReadingAMapThatIsBeingWrittenSparesTheSession(t *testing.T) {
	if testing.Short() {
		t.Skip("races on purpose")
	}
	n := newNotebook(t)
	// One writer is a cell's, and the other is compiled. A persisted data set makes each cell's end look for owners.
	n.expect(`type guarded struct { mu sync.Mutex; counts map[int]int; decoded map[string]any }
g := &guarded{counts: map[int]int{0: 0}, decoded: map[string]any{}}
kept := sc.Range(0, 3).Cache()
kept.Count()
text, _ := json.Marshal(maps.Collect(slices.All(make([]int, 300))))
var stop atomic.Bool
var writers sync.WaitGroup
writers.Go(func() { for i := 0; !stop.Load(); i++ { g.mu.Lock(); g.counts[i%500] = i; g.mu.Unlock() } })
writers.Go(func() { for !stop.Load() { json.Unmarshal(text, &g.decoded) } })`, "")
	for range 15 {
		for _, code := range []string{"g", "g.counts", "g.decoded", "[]any{g.decoded}", "_ = display.Bar(g.counts)", "sc.PersistentRDDs()"} {
			if got := n.run(code); got.err != nil {
				t.Fatalf("%s: %v", code, got)
			}
		}
	}
	n.expect("stop.Store(true); writers.Wait(); len(g.decoded)", "300")
}

func TestRunawayRecursionInTasksGivesItsMemoryBack(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	for _, native := range []string{"off", "always"} {
		t.Run(native, func(t *testing.T) {
			if native == "always" {
				needToolchain(t)
			}
			held := func() int64 {
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				return int64(stats.Sys-stats.HeapReleased) >> 20
			}
			n := newNotebookIn(t, native)
			n.expect(`func depth(n int) int { if n == 0 { return 0 }; return 1 + depth(n-1) }
				func depths(n int) ([]int, error) { return engine.Map(engine.Parallelize(sc, []int{n, n}, engine.Partitions(2)), depth).Collect() }
				fmt.Print(depths(20_000))`, "[20000 20000] <nil>")
			debug.FreeOSMemory()
			before := held()
			if got := n.run("depths(-1)"); got.err == nil || !strings.HasPrefix(got.err.Message, "stack overflow") {
				t.Errorf("got %.200v", got)
			}
			// On a busy machine the cell may end first. Left alone, Go would not collect for two minutes.
			for deadline := time.Now().Add(time.Minute); held()-before > 200 && time.Now().Before(deadline); {
				time.Sleep(50 * time.Millisecond)
			}
			if kept := held() - before; kept > 200 {
				t.Errorf("%d MB are kept", kept)
			}
			n.expect("fmt.Print(depths(3))", "[3 3] <nil>")
		})
	}
}
