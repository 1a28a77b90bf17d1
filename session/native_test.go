package session

import (
	"os"
	"path/filepath"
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
tiers()`, "[interpreted]")
	if builds, _ := filepath.Glob(filepath.Join(os.Getenv("SLUICE_CACHE"), "*", "*")); builds != nil {
		t.Errorf("a small job built %v", builds)
	}
	n.expect(`
sums := engine.Map(sc.Range(0, 100_000), digits)
for range 3000 {
	if total, err := engine.Sum(sums); total != 2250000 || err != nil { panic(fmt.Sprint(total, err)) }
	if tiers()[0] == "native" { break }
}
tiers()`, "[native]")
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
