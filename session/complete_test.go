package session

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const completionPrelude = `type base struct{ id int }
func (b *base) reset() {}
type Point struct { base; X, Y float64; label string }
func (p Point) Norm() float64 { return 0 }
func double(x int) int { return 2 * x }
func origin() Point { return Point{} }
point := Point{}
größe := 1
r := engine.Parallelize(sc, []int{1, 2})`

func completingSession(tb testing.TB) *Session {
	tb.Helper()
	s, err := New(Config{Native: "off"})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	if _, err := s.Run(context.Background(), Cell{Code: completionPrelude}); err != nil {
		tb.Fatal(err)
	}
	return s
}

// completeMarked completes at the ‸ in code, or at its end, and lets a panic through.
func completeMarked(s *Session, code string) []Match {
	before, after, _ := strings.Cut(code, "‸")
	return s.complete(before+after, len(before)).Matches
}

func matchTexts(matches []Match) string {
	var texts []string
	for _, m := range matches {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, " ")
}

func TestComplete(t *testing.T) {
	s := completingSession(t)
	for code, want := range map[string]string{
		"poi":                             "point",
		"grö":                             "größe",
		"zeta := 1\nze‸\nzebra := 2":      "zeta",
		"zeta := 1\nzeta := ``\nze":       "zeta",
		"zeta := ze":                      "",
		"func f() { ze‸ }\nzeta := 1":     "zeta",
		"func f(zed int) { zoo := 1; zo":  "zoo",
		"func f[Zed any](x Ze":            "Zed",
		"if zed := 1; true {}\nze":        "",
		"for zed := range 3 {\n print(ze": "zed",
		"fallt":                           "fallthrough",
		"appe":                            "append",
		"strco":                           "strconv",
		"schedul":                         "",
		"scheduler.":                      "",
		"ǁ":                               "",
		"strings.ToU":                     "ToUpper ToUpperSpecial",
		"strings.ToU‸pper(``)":            "ToUpper ToUpperSpecial",
		"rand.Int64":                      "Int64 Int64N",
		"rand.Intn(1)\nrand.Int64":        "",
		"import str \"strings\"\nstr.Rep": "Repeat Replace ReplaceAll Replacer",
		"import . \"strings\"\nRepe":      "Repeat",

		"point.":                                      "Norm X Y base id label reset",
		"origin().":                                   "Norm X Y base id label",
		"Point.":                                      "Norm",
		"point.\n\tN":                                 "Norm",
		"point.N‸\nx := 1":                            "Norm",
		"var b strings.Builder\nb.a":                  "",
		"engine.Map(r, double).Collec":                "Collect",
		"func f[T fmt.Stringer](v T) { v.":            "String",
		"func (p Point) Zoom() { p.Z":                 "Zoom",
		"engine.Map(r, func(p Point) int { p.N":       "Norm",
		"switch v := any(1).(type) {\ncase error: v.": "Error",
		"type A struct{ N, M int }; type B struct{ N int }\nvar v struct{ A; B }\nv.": "A B M",

		"Point{X: 1, ":            "base Y label",
		"Point{la‸: ``}":          "label",
		"[]*Point{{lab":           "label",
		"Point{1, lab":            "",
		"Point{X: poi":            "point",
		"image.Point{Y: 1,\n‸\n}": "X",

		"if point.N":                                            "Norm",
		"if x := double(point.N":                                "Norm",
		"for i := 0; i < point.N":                               "Norm",
		"for _, p := range []Point{{}} { p.N":                   "Norm",
		"for _, p := range []Point{{}} { if p.N":                "Norm",
		"func f(p Point) { switch { case p.N":                   "Norm",
		"func f(p Point) { defer p.N":                           "Norm",
		"m := map[Poi":                                          "Point",
		"a := nothing + 1\nb := point\nb.N":                     "Norm",
		"a := double(1\nb := point\nb.N":                        "Norm",
		"b := point\na :=\nc := ]\nb.N‸\n)(":                    "Norm",
		"func f(p Point) {\nif 1 + {\n}\np.N‸\n}":               "Norm",
		"print(later().N‸\nfunc later() Point { return point }": "Norm",
		"s := \"😀\"; point.N":                                   "Norm",
		"😀 point.N":                                             "Norm",
		"x := 1\r\npoint.N‸\r\n":                                "Norm",

		"// poi":                           "",
		"/* a\npoi‸ */":                    "",
		"/* a */ poi":                      "point",
		"// a\npoi":                        "point",
		"1.":                               "",
		"'p":                               "",
		"%%nat":                            "%%native",
		"x := 1\n %nat":                    "%%native",
		"%%native\npoi":                    "point",
		"x := (5\n%poi":                    "point",
		`import "encoding/xm`:              "encoding/xml",
		"import (\n\"os\"\nx \"strc‸\"\n)": "strconv",
		`import "github.com/sluice/sluice/int`: "",
	} {
		if got := matchTexts(completeMarked(s, code)); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}

func TestCompletionKindsAndSignatures(t *testing.T) {
	s := completingSession(t)
	for code, want := range map[string]Match{
		"poi":                 {"point", "variable", "Point"},
		"point := 1\npoi":     {"point", "variable", "int"},
		"poi‸\npoint := 1":    {"point", "variable", "Point"},
		"doubl":               {"double", "function", "func(x int) int"},
		"Poi":                 {"Point", "type", "struct"},
		"point.la":            {"label", "field", "string"},
		"point.N":             {"Norm", "method", "func() float64"},
		"time.Hou":            {"Hour", "constant", "time.Duration"},
		"filep":               {"filepath", "package", "path/filepath"},
		"zed := missing\nzed": {"zed", "variable", ""},
	} {
		if got := completeMarked(s, code); !slices.Equal(got, []Match{want}) {
			t.Errorf("%q: got %v, want %v", code, got, want)
		}
	}
}

func TestCompleteFilePaths(t *testing.T) {
	s := completingSession(t)
	t.Chdir(t.TempDir())
	if err := os.Mkdir("my data", 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"my data/é.csv", "my data/.hidden"} {
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for code, want := range map[string]string{
		`os.Open("my d`: `os.Open("my data/`, `"my data/`: `"my data/é.csv`, "`./my data/.": "`./my data/.hidden",
	} {
		if c := s.complete(code, len(code)); len(c.Matches) != 1 || code[:c.Start]+c.Matches[0].Text != want {
			t.Errorf("%q: got %v, want %q", code, c, want)
		}
	}
}

func TestCompleteLeavesTheSessionAlone(t *testing.T) {
	s := completingSession(t)
	base, before := s.scope.Files.Base(), completeMarked(s, "")
	completeMarked(s, "import z \"os\"\nfunc (Point) Zoom() {}\ntype base int\npoint := 1\nz.Exit(1)\npoint.")
	if !slices.Equal(completeMarked(s, ""), before) || completeMarked(s, "point.Z") != nil || s.scope.Files.Base() != base {
		t.Error("completion changed the session")
	}
}

func TestCompleteWhileACellRuns(t *testing.T) {
	s := completingSession(t)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := s.Run(ctx, Cell{Code: "func (Point) Zoom() {}\nzeta := point\nfor { time.Sleep(time.Millisecond) }"})
		ended <- err
	}()
	for matchTexts(completeMarked(s, "zeta.Z")) != "Zoom" {
		if len(ended) > 0 {
			t.Fatal("the cell ended:", <-ended)
		}
	}
	cancel()
	<-ended
}

func checkCompletion(t *testing.T, s *Session, code string, cursor int) {
	t.Helper()
	defer func() {
		if p := recover(); p != nil {
			t.Errorf("%q at %d: panic: %v", code, cursor, p)
		}
	}()
	c := s.complete(code, cursor)
	for _, m := range c.Matches {
		hidden := strings.ContainsAny(m.Text+m.Signature, "ǁ·") && !strings.ContainsAny(code, "ǁ·")
		internal := m.Kind == "package" && strings.Contains(m.Text+m.Signature, "internal")
		if hidden || internal || m.Kind == "" || !strings.Contains(m.Text, code[c.Start:cursor]) {
			t.Errorf("%q at %d: offered %v", code, cursor, m)
		}
	}
}

func TestCompleteEveryPrefixOfRealCells(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	data, err := os.ReadFile(filepath.Join("testdata", "cells.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	s := completingSession(t)
	for line := range strings.Lines(string(data) + fmt.Sprintf(`{"cells": [{"code": %q}]}`, completionPrelude)) {
		var story struct{ Cells []struct{ Code string } }
		if err := json.Unmarshal([]byte(line), &story); err != nil {
			t.Fatal(err)
		}
		for _, cell := range story.Cells {
			for cursor := range len(cell.Code) + 1 {
				checkCompletion(t, s, cell.Code[:cursor], cursor)
				if cursor%7 == 0 {
					checkCompletion(t, s, cell.Code, cursor)
				}
			}
		}
	}
}

// TestCompleteDamagedCells splices pieces of cells together, which makes errors that no prefix has.
func TestCompleteDamagedCells(t *testing.T) {
	s, random := completingSession(t), rand.New(rand.NewPCG(1, 2))
	source := completionPrelude + `
import ( m "math"; . "os" )
type T[E any] struct{ *T[E]; f func(E) }
const ( a = iota; b )
var u, w = map[string]*Point{"😀": {X: m.Pi}}, u
func (t T[E]) M() { L: for range t.T { switch x := any(t).(type) { case Point: go x.Norm(); continue L } } } // c`
	for range 500 {
		code := source
		for range 1 + random.IntN(3) {
			at, from := random.IntN(len(code)), random.IntN(len(source)-12)
			code = code[:at] + source[from:from+random.IntN(12)] + code[min(at+random.IntN(12), len(code)):]
		}
		checkCompletion(t, s, code, random.IntN(len(code)+1))
	}
}

// BenchmarkComplete times one completion in a session that has declared a thousand variables.
func BenchmarkComplete(b *testing.B) {
	s := completingSession(b)
	for i := range 1000 {
		mustRun(b, s, fmt.Sprintf("v%d := point", i))
	}
	long := strings.Repeat("if n := double(1); n > 0 {\n\tfmt.Println(point.Norm(), n)\n}\n", 66)
	for _, c := range []struct{ name, code string }{
		{"everything", ""}, {"package", "strings."}, {"chain", "engine.Map(r, double).Co"},
		{"long", long + "x := double(1\nfmt.Println(point."},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if len(s.Complete(c.code, len(c.code)).Matches) == 0 {
					b.Fatal("no matches")
				}
			}
		})
	}
}

func TestCompleteRequiredPackage(t *testing.T) {
	newProxy(t)("example.test/kettle", "v1.0.0", "go 1.22", `-- kettle.go --
package kettle
type Pot struct{ Litres, scale int }
// New returns an empty pot.
func New() Pot { return Pot{} }
-- internal/coil/coil.go --
package coil
`)
	s := completingSession(t)
	if _, err := s.Run(context.Background(), Cell{Code: "%require example.test/kettle@v1.0.0"}); err != nil {
		t.Fatal(err)
	}
	if got, want := inspectMarked(s, "kettle.New("), "func kettle.New() kettle.Pot New returns an empty pot."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for code, want := range map[string]string{
		"kett": "kettle", "kettle.": "New Pot", "kettle.New().": "Litres", `import "example.test/kett`: "example.test/kettle",
	} {
		if got := matchTexts(completeMarked(s, code)); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}
