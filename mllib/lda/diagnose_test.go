package lda_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

func TestFitsRaiseNoFinding(t *testing.T) {
	for name, options := range map[string][]lda.Option{"online": nil, "EM": {lda.EM}, "one step of EM": {lda.EM, lda.MaxIter(1)}} {
		t.Run(name, func(t *testing.T) {
			mltest.WantNoFindings(t, randomDocs(30, 11), func(t *testing.T, docs engine.RDD[lda.Document]) func() {
				return fit(t, docs, options...).Unpersist
			})
		})
	}
}

// codeAt returns the line of this package that the text names after the prefix.
func codeAt(t *testing.T, text, prefix string) string {
	t.Helper()
	m := regexp.MustCompile(prefix + `mllib/lda/(\w+\.go):(\d+)`).FindStringSubmatch(text)
	if m == nil {
		t.Fatalf("%q names no line of mllib/lda after %q", text, prefix)
	}
	source, err := os.ReadFile(m[1])
	if err != nil {
		t.Fatal(err)
	}
	line, _ := strconv.Atoi(m[2])
	return strings.Split(string(source), "\n")[line-1]
}

func TestLeakIsTracedToItsLines(t *testing.T) {
	sc := mltest.Context(t)
	model := fit(t, engine.Parallelize(sc, randomDocs(12, 11)), lda.EM, lda.MaxIter(30), lda.ReproduceLeak)
	defer model.Unpersist()
	leaked := 0
	for _, f := range sc.Diagnose() {
		if f.Kind == engine.EmptyUnpersist && strings.Contains(codeAt(t, f.Site.Library, "^"), "checkpointer.Update(g.View(), compute)") {
			continue
		}
		if f.Kind != engine.MissingUnpersist {
			t.Errorf("besides the leak: %v", f)
			continue
		}
		leaked += f.Count
		if code := codeAt(t, f.Site.Library, "^"); !strings.Contains(code, ".Persist(") {
			t.Errorf("%v\nblames the line %q", f, code)
		}
		if code := codeAt(t, f.Evidence, "The Unpersist at "); !strings.Contains(code, "checkpointer.Update(g.View(), compute)") {
			t.Errorf("%v\nblames the Unpersist on the line %q", f, code)
		}
	}
	if leaked != 28 { // The model holds the last 3 of 31 graphs.
		t.Errorf("%d data sets are reported, want 28", leaked)
	}
}
