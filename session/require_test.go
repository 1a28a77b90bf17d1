package session

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
	"golang.org/x/tools/txtar"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/script"
)

// writeFiles unpacks a txtar archive into dir.
func writeFiles(t *testing.T, dir, archive string) string {
	t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		name := filepath.Join(dir, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, file.Data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var requiresRan = map[string]bool{}

// newProxy points the go command at an empty proxy in a folder, and returns a function that publishes there.
func newProxy(t *testing.T) (publish func(path, version, goMod, archive string)) {
	needToolchain(t)
	if requiresRan[t.Name()] {
		t.Skip("a process cannot unload the modules of this test's first run")
	}
	requiresRan[t.Name()] = true
	proxy, cache := t.TempDir(), t.TempDir()
	for name, value := range map[string]string{
		"GOPROXY": "file://" + proxy, "GOSUMDB": "off", "GOPRIVATE": "", "GONOPROXY": "none", "GOMODCACHE": cache,
	} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		// The go command makes its cache read-only.
		_ = filepath.WalkDir(cache, func(name string, _ fs.DirEntry, _ error) error { return os.Chmod(name, 0o700) })
	})
	return func(path, version, goMod, archive string) {
		goMod = "module " + path + "\n" + goMod + "\n"
		var zipped bytes.Buffer
		source := writeFiles(t, t.TempDir(), "-- go.mod --\n"+goMod+archive)
		dir := filepath.Join(proxy, path, "@v")
		list, _ := os.ReadFile(filepath.Join(dir, "list"))
		writeFiles(t, dir, "-- list --\n"+string(list)+version+"\n-- "+version+".mod --\n"+goMod+
			"-- "+version+".info --\n"+`{"Version":"`+version+`"}`)
		if err := errors.Join(zip.CreateFromDir(&zipped, module.Version{Path: path, Version: version}, source),
			os.WriteFile(filepath.Join(dir, version+".zip"), zipped.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// expectParts runs a cell that must show each of the parts, and must fail or not.
func (n *notebook) expectParts(code string, fails bool, parts ...string) {
	n.Helper()
	got := n.run(code)
	if (got.err != nil) != fails || slices.ContainsFunc(parts, func(s string) bool { return !strings.Contains(got.String(), s) }) {
		n.Errorf("%s\ngot:\n%s\nwant failure %v, with %q", code, got, fails, parts)
	}
}

const shapesModule = `-- shapes.go --
package shapes
import ("io"; "fmt"; "example.test/units"; "example.test/shapes/internal/tally")
var Made, hidden = 0, len(fmt.Sprint(12345))
const Sides = 4
type Square struct{ Side units.Metres }
func New(side float64) *Square { Made++; return &Square{units.Metres(side)} }
func (s *Square) Write(w io.Writer) { fmt.Fprint(w, s.Side) }
type Stack[T any] struct{ items []T }
func (s *Stack[T]) Push(x T) int { s.items = append(s.items, x); return twice(tally.Next()) }
func twice(n int) int { return 2 * n }
func Hidden[T any]() int { return hidden }
func Last[T any](all []T) T { var f func() T; for i, x := range all { if i == 0 { f = func() T { return x } } }; return f() }
-- internal/tally/tally.go --
package tally
var n int
func Next() int { n++; return n }
-- errors/errors.go --
package errors
func New(string) int { return 7 }
-- broken/broken.go --
package broken
var X int = "text"
-- angry/angry.go --
package angry
func init() { panic("no configuration") }
-- cmd/tool/main.go --
package main
func main() {}
`

// The assembler refuses both packages for a plugin, as it does lz4. The first can be mended, and has no pure Go.
const assemblyModule = `-- calls/calls.go --
package calls
var two = 2
func Answer() int
-- calls/calls.s --
#define ADD(to) \
	ADDQ ·two(SB), to
TEXT ·Answer(SB), 0, $0-8
	MOVQ $38, R15
	MOVQ ·two(SB), AX // A comment.
	ADD(AX)
	ADDQ R15, AX
	MOVQ AX, ret+0(FP)
	RET
-- reads/fast.go --
//go:build !noasm
package reads
var answer = 43
func Answer() int
-- reads/fast.s --
//go:build !noasm

TEXT ·Answer(SB), 0, $0-8
	MOVQ $0, R15
	ADDQ ·answer(SB), R15
	MOVQ R15, ret+0(FP)
	RET
-- reads/pure.go --
//go:build noasm
package reads
func Answer() int { return 43 }
`

func TestRequireAssembly(t *testing.T) {
	if runtime.GOARCH != "amd64" || testing.Short() {
		t.Skip("slow, and written for amd64")
	}
	newProxy(t)("example.test/assembly", "v1.0.0", "go 1.26", assemblyModule)
	n := newNotebook(t)
	n.expectParts("%require example.test/assembly\ncalls.Answer() + reads.Answer()", false, "85")
}

func TestAFaultInAMagicSparesTheSession(t *testing.T) {
	magics["%faulty"] = magic{run: func(context.Context, *cellRun, script.Directive) error { panic("a slip") }}
	defer delete(magics, "%faulty")
	n := newNotebook(t)
	n.expect("kept := 7", "")
	n.expectParts("%faulty", true, "internal error in Sluice: a slip")
	n.expect("kept", "7")
}

func TestRequireFromProxy(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	publish := newProxy(t)
	for _, version := range []string{"v1.0.0", "v1.1.0", "v1.2.0"} {
		publish("example.test/units", version, "go 1.22", `-- units.go --
package units
import "fmt"
type Metres float64
func (m Metres) String() string { return fmt.Sprint(float64(m), " m in `+version+`") }`)
	}
	publish("example.test/shapes", "v1.0.0", "go 1.20\nrequire example.test/units v1.1.0", shapesModule)
	const usesUnits = "-- a.go --\npackage NAME\nimport \"example.test/units\"\nvar One units.Metres = 1"
	publish("example.test/older", "v1.0.0", "require example.test/units v1.0.0", strings.Replace(usesUnits, "NAME", "older", 1))
	publish("example.test/newer", "v1.0.0", "require example.test/units v1.2.0", strings.Replace(usesUnits, "NAME", "newer", 1))
	publish("example.test/future", "v1.0.0", "go 1.99", "-- a.go --\npackage future")
	publish("gonum.org/v1/gonum", "v0.99.0", "", "-- mat/a.go --\npackage mat")
	publish("example.test/algebra", "v1.0.0", "require gonum.org/v1/gonum v0.99.0",
		"-- a.go --\npackage algebra\nimport _ \"gonum.org/v1/gonum/mat\"")

	n := newNotebook(t)
	n.expectParts(`import "example.test/shapes"`, true, "load it with %require example.test/shapes")
	n.expectParts("%require example.test/shapes\ns := shapes.New(2)", false, "example.test/shapes v1.0.0\n",
		"shapes/broken is left out", "shapes/angry is left out", "no configuration", "errors still means errors")
	n.expect(`var b strings.Builder; s.Write(&b); fmt.Println(b.String(), s.Side.String(), shapes.Made, shapes.Sides)`,
		"2 m in v1.1.0 2 m in v1.1.0 1 4")
	n.expect("type point struct{ x int }\nvar st shapes.Stack[point]\nst.Push(point{1}) + st.Push(point{2})", "6")
	// Before Go 1.22, a loop has one variable for all its iterations.
	n.expect(`shapes.Last([]int{1, 2, 3})`, "3")
	n.expect(`shapes.Hidden[int]()`, "5")
	n.expect(`fmt.Println(errors.New("x"))`, "x")
	n.expect("import mine \"example.test/shapes/errors\"\nmine.New(\"x\")", "7")
	n.expectParts(`import "example.test/shapes/internal/tally"`, true, "not available")
	n.expect(`engine.Map(sc.Range(1, 2), func(i int) string { return shapes.Square{Side: 3}.Side.String() }).Collect()`, "3 m in v1.1.0\n1 row")
	if paths := bind.Paths(); !slices.Contains(paths, "example.test/shapes") || slices.Contains(paths, "example.test/units") {
		t.Error("the paths must list what was required, and not its dependencies")
	}

	n.expect("%require example.test/older\ns.Side = older.One\nfmt.Println(s.Side)", "example.test/older v1.0.0\n1 m in v1.1.0")
	n.expect("%require example.test/units\ns.Side == units.Metres(1)", "example.test/units v1.1.0\ntrue")
	n.expectParts("%require example.test/units@v1.0.0", true, "version clash", "v1.0.0", "v1.1.0", "restart")
	n.expectParts("%require example.test/units@latest", true, "version clash", "v1.2.0")
	n.expectParts("%require example.test/newer", true, "version clash", "example.test/units v1.2.0")
	// A test's executable does not list its modules, so here it is the trial that finds the clash.
	n.expectParts("%require example.test/algebra", true, "version clash", "gonum.org/v1/gonum")
	n.expectParts("%require example.test/future", true, "needs a newer Go", "1.99")
	n.expectParts("%require example.test/absent", true, "cannot require example.test/absent")

	t.Setenv("PATH", t.TempDir())
	t.Setenv("GOPROXY", "off")
	n.expectParts("%require example.test/shapes\nshapes.Made", false, "\n1\n")
	n.expectParts("%require example.test/newer", true, "there is no C compiler")
	self, _ := os.Executable()
	later := exec.CommandContext(t.Context(), self, "-test.run=^TestRequireInLaterSession$", "-test.v")
	later.Env = append(os.Environ(), "SLUICE_EARLIER_CACHE="+os.Getenv("SLUICE_CACHE"))
	if out, err := later.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS")) {
		t.Errorf("a later session, offline and without go: %v\n%s", err, out)
	}
}

func TestRequireInLaterSession(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	if os.Getenv("SLUICE_EARLIER_CACHE") == "" {
		t.Skip("TestRequireFromProxy runs this in a process of its own")
	}
	t.Setenv("SLUICE_CACHE", os.Getenv("SLUICE_EARLIER_CACHE"))
	newNotebook(t).expectParts("%require example.test/shapes\nfmt.Println(shapes.New(5).Side)", false, "5 m in v1.1.0")
}

func TestRequireFolderAndItsEdits(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	newProxy(t)
	t.Chdir(writeFiles(t, t.TempDir(), `-- my lib/go.mod --
module greet
go 1.26
require words v0.0.0
replace words => ../words
-- my lib/greet.go --
package greet
import ("greet/internal/mark"; "words")
type Greeter struct{}
func (Greeter) Say() string { return words.Hello + mark.End }
func To[T any](x T) (string, T) { return mark.End, x }
-- my lib/internal/mark/mark.go --
package mark
const End = "!"
-- words/go.mod --
module words
-- words/words.go --
package words
const Hello = "hello"
`))
	n := newNotebook(t)
	n.expectParts("%require ./my lib\nimport \"greet\"\nold := greet.Greeter{}\nold.Say()", false, "greet from ", "hello!")
	edit := func(end string) {
		writeFiles(t, "my lib", "-- internal/mark/mark.go --\npackage mark\nconst End = "+end)
	}
	edit("oops")
	n.expectParts("%require ./my lib", true, "mark.go:2", "undefined: oops")
	edit(`"?"`)
	n.expectParts("%require ./my lib\nfmt.Println(old.Say(), greet.Greeter{}.Say())\nfmt.Println(greet.To(1))", false, "hello! hello?\n? 1")
	edit(`"!"`)
	n.expectParts("%require ./my lib\nold = greet.Greeter{}\nold.Say()", false, "hello!")
}

func TestRequiredCodeRecoversAndSetsLabels(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	newProxy(t)
	t.Chdir(writeFiles(t, t.TempDir(), `-- go.work --
go 1.26
use (
	./guard
	./prefix
)
-- prefix/go.mod --
module example.test/prefix
-- prefix/prefix.go --
package prefix
const Text = "caught "
-- guard/go.mod --
module guard
go 1.26
-- guard/guard.go --
package guard
import ("context"; "fmt"; "runtime/pprof"; "example.test/prefix")
func Catch(err *error) { if p := recover(); p != nil { *err = fmt.Errorf("%s%v", prefix.Text, p) } }
func Again() { panic(fmt.Sprint(recover(), " again")) }
func Call(f func()) { f() }
func Labelled(f func()) { pprof.Do(context.Background(), pprof.Labels("k", "v"), func(context.Context) { f() }) }
`))
	n := newNotebook(t)
	n.expectParts("%require ./guard", false)
	for body, want := range map[string]string{
		`panic("boom")`:                                         "caught boom",
		`defer guard.Again(); panic("boom")`:                    "caught boom again",
		`defer guard.Call(func() { recover() }); panic("boom")`: "caught boom",
		`guard.Labelled(func() { panic("boom") })`:              "caught boom",
		`defer func() { err = fmt.Errorf("own %v", recover()) }(); guard.Labelled(func() {}); panic("boom")`: "own boom",
		`guard.Labelled(func() {})`: "<nil>",
	} {
		n.expect("fmt.Print(func() (err error) { defer guard.Catch(&err); "+body+"; return }())", want)
	}
}

func TestRequireSurvivesInitialisation(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	newProxy(t)
	n := newNotebook(t)
	n.expect(`kept := 42; _ = flag.Int("twice", 0, "")`, "")
	for name, c := range map[string][2]string{
		"exits":    {`import "log"; func init() { log.Fatal("no licence") }`, "no licence"},
		"collides": {`import "flag"; func init() { flag.Int("twice", 0, "") }`, "initialisation panicked"},
	} {
		dir := writeFiles(t, t.TempDir(), "-- go.mod --\nmodule "+name+"\n-- a.go --\npackage "+name+"\n"+c[0])
		n.expectParts("%require "+dir, true, c[1])
		n.expectParts("%require "+dir, true)
	}
	n.expect("kept", "42")
}

func TestRequireIsInterrupted(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	newProxy(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stalled := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	defer stalled.Close()
	t.Setenv("GOPROXY", stalled.URL)
	n := newNotebook(t)
	if got := n.runContext(ctx, "%require example.test/slow"); !strings.Contains(got.String(), "interrupted") {
		t.Errorf("got %v", got)
	}
	n.expect("6 * 7", "42")
}

func TestRequireRefusesBadArguments(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	n := newNotebook(t)
	for _, argument := range []string{"", "-x", "-modfile=a.b", "all", "go@1.27", "a.test/b@none", "a.test/.../b", "a.test/b c d"} {
		n.expectParts("%require "+argument, true, "takes one module")
	}
	n.expectParts("%require ./absent", true, "there is no folder")
	n.expectParts("%require "+t.TempDir(), true, "go mod init")
	n.expectParts("%require ..", true, "a copy of Sluice")
}

func TestRequireRealModules(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	needToolchain(t)
	download := exec.CommandContext(t.Context(), "go", "mod", "download",
		"github.com/google/uuid@latest", "github.com/dustin/go-humanize@v1.0.1")
	download.Dir = t.TempDir()
	if out, err := download.CombinedOutput(); err != nil {
		t.Skipf("the modules cannot be downloaded: %s", out)
	}
	newNotebook(t).expectParts(`%require github.com/google/uuid
%require github.com/dustin/go-humanize@v1.0.1
fmt.Println(uuid.NewSHA1(uuid.NameSpaceDNS, []byte("python.org")), humanize.Comma(1234567), english.Plural(2, "box", ""))`,
		false, "886313e1-3b8a-5372-9b90-0c9aee199e5d 1,234,567 2 boxes")
}
