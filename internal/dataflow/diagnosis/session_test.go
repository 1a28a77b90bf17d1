package diagnosis_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/output/render"
)

// session plays the part of a notebook.
type session struct {
	program
	variables    map[string]ints
	incomplete   bool
	walks, cells int
}

func (p program) session() *session {
	s := &session{program: p, variables: map[string]ints{}}
	p.runtime().SetRoots(func() (roots []scheduler.Root, complete bool) {
		s.walks++
		for name, r := range s.variables {
			roots = append(roots, scheduler.Root{Name: name, Dataset: lineage.Of(r).Dataset})
		}
		return roots, !s.incomplete
	})
	return s
}

func (s *session) cell(run func()) []string {
	s.cells++
	s.runtime().Tracker().BeginCell(diagnosis.Cell{Serial: s.cells, Number: s.cells})
	run()
	return s.runtime().EndCell(true)
}

func TestMistakesAreFoundAcrossCells(t *testing.T) {
	s := open(t).session()
	r := s.numbers()
	s.variables["r"] = r
	s.cell(func() { s.count(r) })
	s.equal(s.walks, 0)
	s.says(s.cell(func() { s.count(r.Cache(), r) }), "lagging-persist", "r (#")
	s.sc.ClearFindings()
	s.cell(func() { s.count(s.numbers()) })
	s.cell(func() { r.Unpersist() })
	s.want(engine.LaggingUnpersist)
	s.says(s.cell(func() { s.count(next(r)) }), "premature-unpersist", "r (#")
	s.equal(s.cell(func() {}), "[]")
	s.sc.ClearFindings()
	s.says(s.want(), "No persistence problems")
}

func TestTidyingUpIsNoMistake(t *testing.T) {
	s := open(t).session()
	a, b := s.numbers().Cache(), s.numbers().Cache()
	s.cell(func() { s.count(a, a, b, b) })
	s.cell(func() { s.count(s.numbers()) })
	s.cell(func() { a.Unpersist(); b.Unpersist() })
	s.want()
}

func TestNoticesCanBeSwitchedOff(t *testing.T) {
	s := open(t).session()
	s.sc.SetNotices(false)
	s.equal(s.cell(func() { s.count(s.numbers().Cache()) }), "[]")
	s.want(engine.MissingUnpersist)
}

func TestWhatIsNotDead(t *testing.T) {
	s := open(t).session()
	local := s.numbers().Cache()
	s.count(local)
	s.want()
	s.equal(s.sc.PersistentRDDs()[0].Owner, "program")

	s.variables["child"] = sums(engine.Values(engine.Zip(local, local)))
	s.want()
	s.equal(s.sc.PersistentRDDs()[0].Owner, "child")

	s.count(s.variables["child"]) // The shuffle now hides the parent.
	s.incomplete = true
	s.want()
	s.incomplete = false
	s.want(engine.MissingUnpersist)
}

func TestRunningJobKeepsItsInputAlive(t *testing.T) {
	p := open(t)
	for row, err := range p.numbers().Cache().Rows() {
		if p.must(err); row == 1 {
			p.want()
		}
	}
}

func TestEmptyListShowsShufflesAndCheckpoints(t *testing.T) {
	p := open(t)
	shuffled, saved := p.numbers().Repartition(2), p.numbers()
	p.count(shuffled)
	p.must(saved.Checkpoint())
	p.equal(render.Text(p.sc.PersistentRDDs()), "Nothing is persisted; shuffle output 8.0 kB, checkpoints 8.0 kB")
	runtime.KeepAlive([]ints{shuffled, saved})
}

func TestNamesStayText(t *testing.T) {
	p := open(t)
	p.numbers().SetName("<b>\x1b" + strings.Repeat("long", 50)).Persist(engine.MemoryAndDiskSerialized)
	for kind, data := range render.Value(p.sc.PersistentRDDs()).Data {
		if text := string(data); strings.Contains(text, "\x1b") || kind == "text/html" && strings.Contains(text, "<b>") {
			t.Errorf("%s: %s", kind, text)
		}
	}
	if text := render.Text(p.sc.Diagnose()); strings.Contains(text, "\x1b") {
		t.Error(text)
	}
}
