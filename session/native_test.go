package session

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const lastTiers = `func tiers() (all []string) {
	jobs := sc.Jobs()
	for _, f := range jobs[len(jobs)-1].Functions { all = append(all, f.Tier) }
	return all
}`

func TestCompiledCodeTakesOver(t *testing.T) {
	needToolchain(t)
	t.Setenv("SLUICE_CACHE", t.TempDir())
	n := newNotebookIn(t, "auto")
	n.expect(lastTiers, "")
	n.expect(`
func digits(n int) (sum int) { for ; n > 0; n /= 10 { sum += n % 10 }; return }
engine.Map(sc.Range(0, 10), digits).Count()
tiers()[0]`, "interpreted")
	if builds, _ := filepath.Glob(filepath.Join(os.Getenv("SLUICE_CACHE"), "*", "*")); builds != nil {
		t.Errorf("a small job built %v", builds)
	}
	n.expect(`
sums := engine.Map(sc.Range(0, 100_000), digits)
for range 3000 {
	if total, err := engine.Sum(sums); total != 2250000 || err != nil { panic(fmt.Sprint(total, err)) }
	if tiers()[0] == "native" { break }
}
tiers()[0]`, "native")
}

// untilNative declares a function that reports whether it has turned native, by the file that it claims to be in.
const untilNative = `func native() bool { _, file, _, _ := runtime.Caller(0); return strings.Contains(file, "sluice-native") }`

func builds() int {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("SLUICE_CACHE"), "native", "[0-9a-f]*"))
	return len(files)
}

func TestHotCellTurnsNativeWhileItRuns(t *testing.T) {
	needToolchain(t)
	t.Setenv("SLUICE_CACHE", t.TempDir())
	n := newNotebookIn(t, "auto")
	n.expect(untilNative+"\nsum := 0\nfor i := range 100 { sum += i }\nsum", "4950")
	if builds() != 0 {
		t.Error("a trivial cell was built")
	}
	// Neither the loop nor the function that package sort holds ever ends by itself.
	const hot = `
func pick(xs []int, i int) int { return xs[i] }
rounds := 0
for {
	if _, file, _, _ := runtime.Caller(0); strings.Contains(file, "sluice-native") { break }
	rounds++
}
sort.Search(1, func(i int) bool { return pick(nil, i) > 0 })`
	for range 2 {
		n.expectParts(hot, true, "index out of range [0] with length 0\n  at cell ", ":2, in pick\n", ":8, in func1\n", ":8\n")
	}
	if n.expect("rounds > 0", "true"); builds() != 1 {
		t.Errorf("running a cell twice made %d builds", builds())
	}
}

func TestRunningNativeCodeSeesNewDeclarations(t *testing.T) {
	needToolchain(t)
	n := newNotebookIn(t, "auto")
	n.expect(untilNative+`
type unit struct{}
func (unit) String() string { return "m" }
func scale() int { return 1 }
base, ask, answers := 10, make(chan fmt.Stringer), make(chan string)
go func() {
	for !native() {}
	for s := range ask { answers <- fmt.Sprint(base*scale(), s.String(), s.String()) }
}()
ask <- unit{}; <-answers`, "10mm")
	n.expect(`func scale() int { return 2 }
func (unit) String() string { return "s" }
base := 7
ask <- unit{}; <-answers`, "14ss")
	n.expect("close(ask)", "")
}

func TestOneBuildServesAJob(t *testing.T) {
	needToolchain(t)
	t.Setenv("SLUICE_CACHE", t.TempDir())
	n := newNotebookIn(t, "auto")
	// A single call has to change tier for the job to end.
	n.expect(untilNative+`
waited := engine.Map(sc.Range(0, 2), func(x int) int { for !native() {}; return x + 1 })
engine.Sum(engine.Map(waited.Filter(func(x int) bool { return x > 0 }), func(x int) float64 { return float64(x) / 2 }))`, "1.5")
	if parts, _ := filepath.Glob(filepath.Join(os.Getenv("SLUICE_CACHE"), "native", "in*")); builds() != 1 || len(parts) < 3 {
		t.Errorf("%d builds had %d functions", builds(), len(parts))
	}
}

func TestLongLiteralsTakeMemoryInProportion(t *testing.T) {
	n := newNotebook(t)
	for code, limit := range map[string]uint64{
		"xs := []int{" + strings.Repeat("7, ", 20_000) + "}\nlen(xs)":                              60 << 20,
		"xs := []struct{ a int; b string }{" + strings.Repeat(`{1, "b"}, `, 20_000) + "}\nlen(xs)": 450 << 20,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		n.expect(code, "20000")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > limit {
			t.Errorf("%.40s allocated %d MB", code, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

func TestSlowJobSaysOnceWhyItIsInterpreted(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	n := newNotebookIn(t, "auto")
	const slow = `
rows := engine.Parallelize(sc, make([]int, 30), engine.Partitions(30))
engine.Map(rows, func(x int) int { time.Sleep(100 * time.Millisecond); return x }).Count()`
	if got := n.run(slow); got.result != "30\n" || strings.Count(got.stderr, "interpreted, which is about 100 times slower, because") != 1 {
		t.Errorf("got %v", got)
	}
	n.expect(slow, "30")
	if got := n.run("%%native\n6 * 7"); got.result != "42\n" || !strings.HasPrefix(got.stderr, "warning: this cell is interpreted") {
		t.Errorf("got %v", got)
	}
	if _, err := New(Config{Native: "always"}); err == nil {
		t.Error("--native always started without a toolchain")
	}
}

func TestUnknownNativeSetting(t *testing.T) {
	if _, err := New(Config{Native: "sometimes"}); err == nil || !strings.Contains(err.Error(), `"sometimes"`) {
		t.Errorf("got %v", err)
	}
}
