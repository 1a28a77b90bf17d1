package session

import (
	"strings"
	"testing"
)

const (
	declareCached = "func cached() engine.RDD[int] { r := sc.Range(0, 100).Cache(); r.Count(); r.Count(); return r }"
	listOwners    = `for _, p := range sc.PersistentRDDs() { fmt.Println(p.Owner) }`
)

func TestOwnersAreFoundInsideVariables(t *testing.T) {
	n := newNotebook(t)
	n.expect(declareCached+`
type holder struct{ next *holder; data any }
direct := cached()
all := []engine.RDD[int]{cached()}
byName := map[string]engine.RDD[int]{"a": cached()}
ring := &holder{data: cached()}
ring.next = ring
getter := func(r engine.RDD[int]) func() engine.RDD[int] { return func() engine.RDD[int] { return r } }(cached())
queue := make(chan engine.RDD[int], 1)
queue <- cached()
_ = cached()`, "")
	n.expect(listOwners, "direct\nall[0]\nbyName[\"a\"]\nring.data\ngetter\nprogram\nnobody")
}

func TestReusingAVariableIsNoticedOnce(t *testing.T) {
	n := newNotebook(t)
	n.expect("sc.SetNotices(true)\n"+declareCached, "")
	n.expect("r := cached()", "")
	if got := n.run("r := cached()"); !strings.HasPrefix(got.stderr, "missing-unpersist at cell 1:2") || got.err != nil {
		t.Errorf("got %v", got)
	}
	n.expect(listOwners, "nobody\nr")
	n.expect("sc.SetNotices(false)\nr := cached()", "")
}

func TestLiveModelsAreNoFinding(t *testing.T) {
	n := newNotebook(t)
	n.session.strict = true
	n.expect(`
docs := engine.Parallelize(sc, []lda.Document{{Counts: []float64{1, 2}}, {Counts: []float64{3, 1}}})
em, err := lda.Fit(docs, lda.K(2), lda.EM)
online, err := lda.Fit(docs, lda.K(2))
rec, err := als.Fit(engine.Parallelize(sc, []als.Rating{{1, 1, 5}, {2, 1, 3}, {2, 2, 1}}))`, "")
	n.expect(`
docs.Cache().Count()
again, err := lda.Fit(docs, lda.K(2), lda.EM)
docs.Unpersist()
sc.UnpersistDead()`, "0")
	got := n.run("em = nil")
	if got.err == nil || got.err.Name != "Finding" || !strings.HasPrefix(got.err.Message, "missing-unpersist at mllib/lda/") {
		t.Errorf("got %v", got)
	}
}
