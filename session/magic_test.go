package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// inFolder moves the test to a new folder with these files.
func inFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	t.Setenv("HOME", root)
	t.Setenv("USERPROFILE", root)
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestChangeFolder(t *testing.T) {
	root := inFolder(t, map[string]string{"a.txt": "outer\n", "my data/a.txt": "inner\n"})
	inner := filepath.Join(root, "my data")
	n := newNotebook(t)
	n.expectParts("%cd -", true, "no earlier folder")
	n.expectParts("%cd a.txt", true, "cannot go to a.txt")
	// A data set keeps the file that its path meant when it was defined.
	n.expect("lines := sc.TextFile(\"a.txt\")\n%cd my data\nlines.Union(sc.TextFile(\"a.txt\")).Collect()",
		inner+"\nouter\ninner\n2 rows")
	n.expect("%cd -\n%cd '~/my data'\n%pwd\n%cd", strings.Join([]string{root, inner, inner, root}, "\n"))
}

func TestEnvironmentHidesSecrets(t *testing.T) {
	t.Setenv("SLUICE_API_TOKEN", "hush")
	t.Setenv("SLUICE_PLAIN", "seen")
	got := newNotebook(t).run("%env").stdout
	if !strings.Contains(got, "SLUICE_API_TOKEN=<hidden>\n") || !strings.Contains(got, "SLUICE_PLAIN=seen\n") {
		t.Error("the list lacks one of the variables, or shows the secret")
	}
}

func TestLoadFillsTheEditor(t *testing.T) {
	inFolder(t, map[string]string{"a.go": "a := 1\n", "b.go": "b := 2"})
	n := newNotebook(t)
	var replaced []string
	cell := Cell{Code: "%load a.go\nx := 0\n%load b.go\n", Replace: func(code string) { replaced = append(replaced, code) }}
	if _, err := n.session.Run(t.Context(), cell); err != nil {
		t.Fatal(err)
	}
	if want := "// %load a.go\na := 1\nx := 0\n// %load b.go\nb := 2\n"; len(replaced) != 1 || replaced[0] != want {
		t.Errorf("got %q, want %q", replaced, want)
	}
	n.expect("%who", "x  variable  int")
}

func TestResetReleasesMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	n := newNotebook(t)
	n.expect(`plain, used, ofMethod := make([]byte, 32<<20), make([]byte, 32<<20), make([]byte, 32<<20)
func size() int { return len(used) }
type T struct{}
func (T) String() string { return fmt.Sprint(len(ofMethod) >> 20) }
fmt.Println(size() >> 20, T{})`, "32 32")
	before := heap()
	n.expect("%reset", "")
	if freed := before - heap(); freed < 90<<20 {
		t.Errorf("freed %d MiB of 96", freed>>20)
	}
	// A value that outlives the reset fails plainly, and does not read zeros.
	n.expect(`n := 1
type V struct{}
func (V) String() string { return fmt.Sprint(n) }
kept := new(expvar.Map)
kept.Set("v", V{})
expvar.Publish(fmt.Sprintf("%p", kept), kept)
os.Setenv("SLUICE_KEPT", fmt.Sprintf("%p", kept))
kept.String()`, `{"v": 1}`)
	n.expectParts("%reset\nexpvar.Get(os.Getenv(`SLUICE_KEPT`)).String()", true, "method String used names that %reset has forgotten")
}

func TestTimeitChoosesItsLoops(t *testing.T) {
	got := newNotebook(t).run("%timeit -r 2 time.Sleep(20 * time.Millisecond)").String()
	m := regexp.MustCompile(`^([\d.]+) (m?s) ± .* of 2 runs, \d+ loops? each\), interpreted\n$`).FindStringSubmatch(got)
	var mean float64
	if m == nil {
		t.Fatalf("got %q", got)
	}
	if _, err := fmt.Sscan(m[1], &mean); err != nil || m[2] == "ms" && mean < 20 {
		t.Errorf("got %q", got)
	}
}

func TestCompleteInDirectives(t *testing.T) {
	s := completingSession(t)
	inFolder(t, map[string]string{"my data/é.csv": "", "main.go": ""})
	t.Setenv("SLUICE_SOME_NAME", "")
	cases := map[string]string{
		"%load ma": "%load main.go", "%load my data/": "%load my data/é.csv", "%cd m": "%cd my data/", "%cd ~/my": "%cd ~/my data/",
		"!cat '😀' ma": "!cat '😀' main.go", `!cat "my d`: `!cat "my data/`, "!sort <ma": "!sort <main.go", "!./ma": "!./main.go",
		"%time poi": "%time point", "%timeit -n 3 point.No": "%timeit -n 3 point.Norm", "?poi": "?point", "!poi": "!point",
		"%help res": "%help %reset", "?%res": "?%reset", "%env SLUICE_SOME": "%env SLUICE_SOME_NAME",
		"!echo \"\n%env A=😀\npoi": "!echo \"\n%env A=😀\npoint",
	}
	if runtime.GOOS != "windows" {
		cases["!cat my"], cases[`!cat my\ d`], cases[`!cat my\ data/`] = `!cat my\ data/`, `!cat my\ data/`, `!cat my\ data/é.csv`
	}
	for code, want := range cases {
		if c := s.complete(code, len(code)); len(c.Matches) != 1 || code[:c.Start]+c.Matches[0].Text != want {
			t.Errorf("%q: got %v, want %q", code, c, want)
		}
	}
}

func TestEvaluate(t *testing.T) {
	s := completingSession(t)
	if b, err := s.Evaluate(context.Background(), "double(größe)"); err != nil || b.String() != "2" {
		t.Errorf("got %s, %v", b, err)
	}
	for _, code := range []string{"x := 1", "%reset", "!pwd", "double(0) / double(0)"} {
		if _, err := s.Evaluate(context.Background(), code); err == nil {
			t.Errorf("%q is accepted", code)
		}
	}
}
