package session

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
)

// inspectMarked inspects at the ‸ in code, or at its end, and lets a panic through.
func inspectMarked(s *Session, code string) string {
	before, after, _ := strings.Cut(code, "‸")
	return strings.Join(strings.Fields(s.inspect(before+after, len(before), false)), " ")
}

func TestInspect(t *testing.T) {
	s := completingSession(t)
	// The parts of a description are divided by "…", and the first begins it.
	for code, want := range map[string]string{
		"dou‸ble(1)":                        "func double(x int) int",
		`f("😀", grö‸ße`:                     "var größe int",
		"point.X":                           "field X float64",
		"point.re‸set()":                    "func (*base) reset()",
		"Point{‸X: 1}":                      "field X float64",
		"point.":                            "var point Point",
		"strings.Repeat(":                   "func strings.Repeat(s string, count int) string…returns a new string",
		`strings.Repeat("😀(", ‸)`:           "func strings.Repeat(",
		"strings.Repeat(f(1), []int{1,":     "func strings.Repeat(",
		"fmt.Println(double(":               "func double(",
		"fmt.Println(double(1), ":           "func fmt.Println(",
		"fmt.Println(double":                "func double(",
		"double(größe":                      "var größe int…In a call of func double(",
		"double(unknown":                    "func double(",
		"double(1)":                         "func double(",
		"slices.Sort[[]int](":               "func slices.Sort[",
		"x := (1 +\nif math.Sq‸rt(2":        "func math.Sqrt(…square root",
		"append(":                           "func append(…appends elements",
		"error":                             "type error interface { Error() string }…error condition",
		"any":                               "type any = interface{} any is an alias",
		"nil":                               "nil nil is a predeclared identifier",
		"os.FileInfo":                       "type os.FileInfo = fs.FileInfo type fs.FileInfo interface {…Name() string",
		"engine.Site":                       "type engine.Site struct { User string",
		"unsafe.Sizeof":                     "func unsafe.Sizeof…size in bytes",
		"str‸ings.Repeat":                   "package strings…Package strings…Members:",
		"ra‸nd.IntN(3)":                     `package rand // import "math/rand/v2"`,
		`import "net/u‸rl"`:                 "package url…parses URLs",
		"var u url.URL\nu.RawQuery":         "field RawQuery string…query",
		"var b bytes.Buffer\nb.Len":         "func (*bytes.Buffer) Len() int…number of bytes",
		"var f fs.File\nf.Stat":             "func (fs.File) Stat()",
		"var c net.Conn\nc.Close":           "func (net.Conn) Close() error…closes the connection",
		"var t testing.T\nt.Helper":         "func (*testing.common) Helper()…helper function",
		"var p atomic.Pointer[int]\np.Load": "func (*atomic.Pointer[int]) Load() *int…atomically loads",
		"mat.NewDense(":                     "func mat.NewDense(…creates a new Dense",
		"engine.Map(r, ":                    "func engine.Map[…Map ",
		"r.Collect":                         "func (engine.RDD[int]) Collect() ([]int, error)…Collect ",
		"sc":                                "var sc *engine.Context…Context owns",
		"// Fresh is new.\nfunc fresh() {}\nfresh": "func fresh() Fresh is new.",
		"// Fresh is new.\nfunc fr‸esh() {}":       "func fresh() Fresh is new.",
		"func f(point string) { poi‸nt }":          "var point string",
		"ze‸ta := 1.5":                             "var zeta float64",
		"%time‸it double(1)":                       "%timeit [-n N]",
		"%timeit -n 3 dou‸ble(1)":                  "func double(",
		"!ls -l /":                                 "!command",
		"%who\nzeta := 1\n!echo (\nzeta":           "var zeta int",
		"dou‸ble?":                                 "func double(",
	} {
		got := inspectMarked(s, code)
		parts := strings.Split(want, "…")
		for i, part := range parts {
			if !strings.Contains(got, part) || i == 0 && !strings.HasPrefix(got, part) {
				t.Errorf("%q: got %.200q, want %q", code, got, want)
			}
		}
	}
	for _, code := range []string{"", "unknown", "point.Z", "1 + ‸ 2", "// double", `"double`, "double(1) ", "%unknown"} {
		if got := s.Inspect(code, len(code), false); got != "" {
			t.Errorf("%q: got %s", code, got)
		}
	}
	if got := inspectMarked(s, "// About f.\nfunc f(n int) { n‸ }"); got != "var n int" {
		t.Errorf("a parameter is %q", got)
	}
}

func TestInspectDamagedCells(t *testing.T) {
	s, random := completingSession(t), rand.New(rand.NewPCG(3, 4))
	source := completionPrelude + "\n%time double(größe) // 😀\n!(point.X > 1)\n?r\ntype T[E any] interface{ ~int; M(E) }\nconst c = iota"
	for range 300 {
		at, from := random.IntN(len(source)), random.IntN(len(source)-12)
		code := source[:at] + source[from:from+random.IntN(12)] + source[min(at+random.IntN(12), len(source)):]
		cursor := random.IntN(len(code) + 1)
		if got := s.inspect(code, cursor, true); strings.ContainsAny(got, "ǁ·") {
			t.Errorf("%q at %d: got %q", code, cursor, got)
		}
		checkCompletion(t, s, code, cursor)
	}
}

func TestInspectAndCompleteDuringResets(t *testing.T) {
	s := completingSession(t)
	ended := make(chan error)
	go func() {
		_, err := s.Run(context.Background(), Cell{Code: strings.Repeat("%reset\n"+completionPrelude+"\n", 3)})
		ended <- err
	}()
	for {
		select {
		case err := <-ended:
			if got := inspectMarked(s, "point.Norm"); err != nil || got != "func (Point) Norm() float64" {
				t.Errorf("got %q, %v", got, err)
			}
			return
		default:
			inspectMarked(s, "point.Norm")
			completeMarked(s, "point.")
		}
	}
}

func BenchmarkInspect(b *testing.B) {
	s := completingSession(b)
	for b.Loop() {
		if s.Inspect("http.Get(", 9, false) == "" {
			b.Fatal("not found")
		}
	}
}
