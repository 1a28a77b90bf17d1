package session

import (
	"strings"
	"testing"
)

func TestDroppedErrorFailsTheCell(t *testing.T) {
	t.Chdir(t.TempDir())
	n := newNotebook(t)
	n.expect(`bad := engine.Map(sc.Range(0, 4), func(i int) int { return 1 / (i - 3) })
good := sc.Range(0, 4)
type table struct{ engine.RDD[int] }
func earlier() { bad.Count() }
func generic[T any](r engine.RDD[T]) { defer r.Collect() }
func helper() error { _, err := bad.Count(); return fmt.Errorf("helper: %w", err) }
func own() (int, error) { return 0, errors.New("mine") }
func where() (string, engine.SaveOption) { return "taken/_SUCCESS/below", engine.Overwrite }
func logPlot() *plot.Plot { p := plot.New(); p.Y.Scale, p.Y.Min, p.Y.Max = plot.LogScale{}, 0, 1; p.Y.Tick.Marker = plot.LogTicks{}; return p }
good.SaveAsTextFile("taken")`, "")
	const divide, mismatch = "divide by zero", "x has 2 values"
	const chart = "display.Line([]int{1, 2}, []int{1})"
	for code, want := range map[string]string{
		"bad.Count()":                                       divide,
		"(engine.Sum(bad))":                                 divide,
		"engine.RDD[int].Count(bad)":                        divide,
		"table{bad}.Count()":                                divide,
		"for range 2 { bad.Foreach(func(int) {}) }":         divide,
		"if bad.Count(); true {}":                           divide,
		"for i := 0; i < 1; bad.Count() { i++ }":            divide,
		"earlier()":                                         divide,
		"go helper(); select {}":                            divide,
		"f := bad.Count; go f(); f = good.Count; select {}": divide,
		"go func(r engine.RDD[int]) error { return r.Foreach(func(int) {}) }(bad); select {}": divide,
		"helper()":                                                           divide,
		"for helper(); false; {}":                                            divide,
		"func() { L: helper(); goto L }()":                                   divide,
		"count := bad.Count; count()":                                        divide,
		"[]func() (int64, error){bad.Count}[0]()":                            divide,
		"interface{ Count() (int64, error) }(bad).Count()":                   divide,
		"absent := sc.TextFile(`absent`).Count; absent()":                    "absent",
		"func() error { return good.WriteCSV(`taken`) }()":                   "taken",
		"func() error { return display.Line([]int{1}).Save(`chart.gif`) }()": "chart.gif",
		"generic(bad)": divide,
		"func() { defer func() { recover() }(); bad.Count() }()":               divide,
		"func() { r := bad; defer r.Count(); r = good }()":                     divide,
		"func() { r := bad; L: defer engine.Top(r, 1); r = good }()":           divide,
		"func() { for range slices.Values([]int{1}) { defer bad.Count() } }()": divide,
		"func() { defer bad.Reduce(func(a, b int) int { return a }) }()":       divide,
		"func() { defer good.SaveAsTextFile(\"taken\", nil...) }()":            "taken",
		"func() { defer good.SaveAsTextFile(where()) }()":                      "below",
		"go bad.Count(); select {}":                                            divide,
		"%time bad.Count()":                                                    divide,
		"%timeit -n 1 -r 1 bad.Checkpoint()":                                   divide,
		"good.SaveAsTextFile(\"taken\")":                                       "taken",
		"als.Load(sc, \"absent\")":                                             "absent",
		"matrix.Read(sc, \"absent\").Sum()":                                    "absent",
		"display.Line([]int{1}).Save(\"chart.gif\")":                           "chart.gif",
		"display.Bar(engine.CountByValue(bad))":                                divide,
		chart:                                                                  mismatch,
		"display.Show(" + chart + ")":                                          mismatch,
		"display.Live(" + chart + ")":                                          mismatch,
		"display.Show(logPlot())":                                              "cannot be drawn",
	} {
		got := n.run(code + "\nfmt.Println(`went on`)")
		if got.err == nil || got.err.Name != "Error" || !strings.Contains(got.err.Message, want) || strings.Contains(got.stdout, "went on") {
			t.Errorf("%s: want a failure with %q, got:\n%v", code, want, got)
		}
	}
	for _, code := range []string{"defer bad.Count()", chart, "c := " + chart + "\nc", "logPlot()"} {
		if got := n.run(code); got.err == nil || got.err.Name != "Error" {
			t.Errorf("%s: want a failure, got:\n%v", code, got)
		}
	}
	got := n.run("x := 1\nbad.Count()\nx = 2").String()
	if !strings.HasSuffix(got, ":2\n      bad.Count()\n") {
		t.Errorf("the failure does not end at its line:\n%s", got)
	}
	n.expect("_, _ = bad.Count()\n_ = "+chart+"\n_ = helper()\nown()\ngo own()\nos.Remove(`absent`)\ngood.Count()\ndefer good.Count()\nx", "1")
}

func TestDroppedErrorFailsANativeCell(t *testing.T) {
	needToolchain(t)
	got := newNotebookIn(t, "auto").run("%%native\nfunc() { defer sc.TextFile(`absent`).Count() }()\n1")
	if got.err == nil || !strings.Contains(got.err.Message, "absent") {
		t.Errorf("got %v", got)
	}
}

func TestEnvHidesSecrets(t *testing.T) {
	n := newNotebook(t)
	for name, value := range map[string]string{"A_TOKEN": "hunter2", "A_URL": "postgres://me:hunter2@db/x", "A_OPTS": "-Dpassword=hunter2"} {
		t.Setenv(name, "")
		n.expect("%env "+name+"="+value, "env: "+name+"=<hidden>")
		n.expect("%env "+name, value)
	}
	if got := n.run("%env").stdout; strings.Contains(got, "hunter2") || !strings.Contains(got, "A_URL=<hidden>") {
		t.Error("the list shows a secret, or lacks its name")
	}
}
