package session

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/modules"
)

// recording keeps what a session would send to Spark's workers.
type recording struct {
	preambles []preamble
	functions [][]byte
}

func (*recording) Ready(context.Context) error { return nil }

func (*recording) AnswerWith(func([]byte) ([]byte, error)) {}

func (r *recording) AddPreamble(p ship.Preamble) error {
	sent, err := ship.Copy(p)
	if err == nil {
		r.preambles = append(r.preambles, sent.(preamble))
	}
	return err
}

func (r *recording) Prepare(f *udf.Func) error {
	data, err := ship.AppendRows(nil, batch.Of([]*udf.Func{f}))
	r.functions = append(r.functions, data)
	return err
}

// record runs cells as a driver would, and then gives the session's name up to whatever mirrors it.
func record(t *testing.T, cells ...string) *recording {
	n, r := newNotebook(t), &recording{}
	n.session.joinCluster(r)
	n.expect("rows := sc.Range(0, 1)", "")
	for _, cell := range cells {
		if got := n.run(cell); got.err != nil {
			t.Fatalf("%s\n%v", cell, got)
		}
	}
	n.session.cluster.leave()
	return r
}

// replay acts as a worker. It calls each function, a func(int) string, with 2, and returns the results and errors.
func (r *recording) replay(t *testing.T) (results []string) {
	for _, p := range r.preambles {
		if err := p.Apply(); err != nil {
			t.Fatal(err)
		}
	}
	for _, data := range r.functions {
		one, _, err := ship.ReadRows(data, batch.TypeOf(reflect.TypeFor[*udf.Func]()))
		if err != nil {
			results = append(results, err.Error())
			continue
		}
		in, out := 2, ""
		columns := []udf.Column{{Base: reflect.ValueOf(&in).UnsafePointer()}, {Base: reflect.ValueOf(&out).UnsafePointer()}}
		batch.View[*udf.Func](one)[0].Loop(1, columns, new(int))
		results = append(results, out)
	}
	return results
}

func (r *recording) piece(t *testing.T, containing string) (index int, d declaring) {
	index = slices.IndexFunc(r.preambles, func(p preamble) bool {
		d, _ = p.Change.(declaring)
		return d.Piece != nil && strings.Contains(d.Piece.Code, containing)
	})
	if index < 0 {
		t.Fatalf("no cell with %q was sent", containing)
	}
	return index, d
}

func mapping(expression string) string {
	return "_ = engine.Map(rows, func(x int) string { return fmt.Sprint(" + expression + ") })"
}

func TestMirrorRunsEachFunctionAsItWasPassed(t *testing.T) {
	r := record(t,
		"unit := \"kg\"\ntype weight int\nfunc (w weight) String() string { return strconv.Itoa(int(w)) + unit }",
		"func twice[T ~int](x T) T { return 2 * x }\n"+mapping("twice(weight(x))"),
		`os.Getenv("a secret")`,
		"unit = \"g\"\nfunc twice[T ~int](x T) T { return 0 }\n!echo a secret\n"+mapping("twice(weight(x))"),
		"type weight struct{ n int }\n"+mapping("struct{ weight }{weight{x}}, slices.Max([]int{x, 5})"),
		"_ = engine.Map(rows, strconv.Itoa)",
	)
	for _, p := range r.preambles {
		if d, ok := p.Change.(declaring); ok && strings.Contains(d.Piece.Code, "secret") {
			t.Errorf("workers are sent %q", d.Piece.Code)
		}
	}
	if got, want := r.replay(t), []string{"4kg", "0g", "{{2}} 5", "2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMirrorFailsOnlyWhatNeedsALostCell(t *testing.T) {
	r := record(t,
		"func max(a, b int) int { return -1 } // lost",
		mapping("max(x, 5)"),
		mapping("min(x, 5)"),
		"func max(a, b int) int { return -2 }",
		mapping("max(x, 5)"),
	)
	i, lost := r.piece(t, "// lost")
	lost.Piece.Requires = []string{"example.com/absent"}
	absent := modules.Report{Argument: t.TempDir(), Packages: lost.Piece.Requires}
	r.preambles = slices.Insert(r.preambles, i, preamble{r.preambles[i].Session, requiring{absent}})
	got := r.replay(t)
	if len(got) != 3 || !strings.HasPrefix(got[0], "%require failed on an executor: ") || got[1] != "2" || got[2] != "-2" {
		t.Errorf("got %q", got)
	}
}

func TestMirrorTrustsNoTypeAfterLosingAMethod(t *testing.T) {
	r := record(t, "type id int\n"+mapping("id(x)"), `func (id) String() string { return "lost" }`, mapping("id(x)"))
	_, lost := r.piece(t, `"lost"`)
	lost.Piece.Code = strings.Replace(lost.Piece.Code, `"lost"`, "absent", 1)
	for _, got := range r.replay(t) {
		if !strings.HasPrefix(got, "an executor cannot compile cell 3: ") {
			t.Errorf("got %q", got)
		}
	}
}
