package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// sharedData returns the path of a public data set kept beside the checkout, or skips the test.
func sharedData(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "shared", "data", name))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		t.Skipf("no shared data: %v", err)
	}
	return path
}

func dataFile(t *testing.T, name, content string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), name), content)
}

// inBothFrontEnds gives check what the cells print, as a script and in the REPL.
func inBothFrontEnds(t *testing.T, cells []string, check func(t *testing.T, stdout string)) {
	t.Run("run", func(t *testing.T) { check(t, finish(t, sluice(t, "run", script(t, cells...)), 0).stdout) })
	t.Run("repl", func(t *testing.T) { check(t, pipe(t, strings.Join(cells, "\n"), 0).stdout) })
}

func wantMatches(t *testing.T, text, pattern string, least, most int) {
	t.Helper()
	if n := len(regexp.MustCompile("(?m)"+pattern).FindAllString(text, -1)); n < least || n > most {
		t.Errorf("%d matches of %q, want %d to %d, in:\n%s", n, pattern, least, most, text)
	}
}

func TestLDALeavesOnlyItsModelUnlessItLeaks(t *testing.T) {
	corpus := dataFile(t, "corpus.txt", "0 1:4 2:3\n1 2:1 3:5\n2 1:2 4:6\n")
	inBothFrontEnds(t, []string{
		fmt.Sprintf("docs := lda.ReadLibSVM(sc, %q)", corpus),
		"model, err := lda.Fit(docs, lda.K(10), lda.MaxIter(100), lda.EM)",
		"sc.PersistentRDDs()",
		"model.Unpersist()",
		`fmt.Println("left:", len(sc.PersistentRDDs()))`,
		"leaky, err := lda.Fit(docs, lda.K(10), lda.MaxIter(100), lda.EM, lda.ReproduceLeak)",
		`fmt.Println("leaked:", len(sc.PersistentRDDs()))`,
		"sc.PersistentRDDs()",
	}, func(t *testing.T, stdout string) {
		healthy, leaky, _ := strings.Cut(stdout, "left: 0\n")
		wantMatches(t, healthy, `^ *\d+ +\S+-100 .* lda\.Model\n.* from cell 2:1$`, 1, 4)
		wantMatches(t, healthy, `^[1-4] persisted, `, 1, 1)
		wantMatches(t, leaky, `^leaked: (10\d|110)$`, 1, 1)
		wantMatches(t, leaky, `9\d × tokenCounts-\* .* nobody\n.* persisted at mllib/lda/em\.go:\d+ from cell 6:1$`, 1, 1)
	})
}

func TestBlockLoadAndFit(t *testing.T) {
	ratings := dataFile(t, "ratings.csv", "userId,movieId,rating\n0,100,4\n0,101,3\n0,102,5\n1,102,2\n-2,103,1\n")
	cells := []string{
		fmt.Sprintf("ratings := als.ReadRatings(sc, %q)", ratings),
		"stats, err := als.AnalyzeBlocks(ratings, 1, 1)",
		"stats",
		"display.BlockLoad(stats)",
		"model, err := als.Fit(ratings, als.Rank(2), als.Blocks(1, 1))",
		"sc.PersistentRDDs()",
	}
	inBothFrontEnds(t, cells, func(t *testing.T, stdout string) {
		wantMatches(t, stdout, `^(user +0 +3 +5 +4 +3|product +0 +4 +5 +3 +4)$`, 2, 2)
		wantMatches(t, stdout, `^ *skew( +1\.00×){4}`, 2, 2)
		wantMatches(t, stdout, `(users|products)Out .* als\.Model$`, 2, 2)
	})

	out := filepath.Join(t.TempDir(), "out.ipynb")
	finish(t, sluice(t, "run", script(t, cells...), "-o", out), 0)
	wantContains(t, readFile(t, out), `"image/png"`, `"image/svg+xml"`, "<table")
}

func TestWordCountWithOwnTypes(t *testing.T) {
	text := dataFile(t, "text.txt", "The cat and the hat\nand THE bat\n")
	inBothFrontEnds(t, []string{
		"type Tally struct{ Times, Letters int }",
		"shortest := 3",
		fmt.Sprintf("words := engine.FlatMap(sc.TextFile(%q), strings.Fields)", text),
		"long := words.Filter(func(w string) bool { return len(w) >= shortest })",
		"ones := engine.MapToPair(long, func(w string) (string, Tally) { return strings.ToLower(w), Tally{1, len(w)} })",
		"counts := engine.ReduceByKey(ones, func(a, b Tally) Tally { return Tally{a.Times + b.Times, a.Letters + b.Letters} })",
		"top, err := engine.SortByKey(counts).Collect()",
		"fmt.Println(top)",
		"top[4].Value.Letters + len(top[4].Key)",
	}, func(t *testing.T, stdout string) {
		wantEqual(t, stdout, "[{and {2 6}} {bat {1 3}} {cat {1 3}} {hat {1 3}} {the {3 9}}]\n12\n")
	})
}

func TestBadInputLeavesNothingBehind(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent.txt")
	fitLDA := func(path, options string) string {
		return fmt.Sprintf("model, err := lda.Fit(lda.ReadLibSVM(sc, %q), %s)", path, options)
	}
	fitALS := func(path string) string { return fmt.Sprintf("model, err := als.Fit(als.ReadRatings(sc, %q))", path) }
	for name, c := range map[string]struct {
		cell string
		want []string
	}{
		"missing corpus":  {fitLDA(absent, "lda.EM"), []string{"absent.txt"}},
		"missing ratings": {fitALS(absent), []string{"absent.txt"}},
		"bad document":    {fitLDA(dataFile(t, "bad.txt", "0 1:2\n1 2:many\n"), "lda.EM"), []string{"bad.txt:2", "many"}},
		"bad rating":      {fitALS(dataFile(t, "bad.csv", "1,2,3\n4,5,3\n6,7,good\n")), []string{"bad.csv:3", "good"}},
		"empty corpus":    {fitLDA(dataFile(t, "none.txt", ""), "lda.EM"), []string{"empty"}},
		"one topic":       {fitLDA(dataFile(t, "good.txt", "0 1:2\n"), "lda.EM, lda.K(1)"), []string{"k is 1", "at least 2"}},
		"type error":      {"sc.Range(0, 3).Cache(); kept = `text`", []string{"cannot use"}},
		"syntax error":    {"sc.Range(0, 3).Cache(); kept = = 1", []string{"expected operand"}},
	} {
		t.Run(name, func(t *testing.T) {
			o := pipe(t, "kept := 7\n"+c.cell+"\nfmt.Println(kept, len(sc.PersistentRDDs()))\nsc.Range(0, 5).Count()\n", 1)
			wantContains(t, o.stderr, append(c.want, "cell 2:1", "1 of 4 cells failed")...)
			wantEqual(t, o.stdout, "7 0\n5\n")
			t.Log(o.stderr)
		})
	}
}

func TestNotebooksTakeRealData(t *testing.T) {
	t.Run("lda", func(t *testing.T) {
		path := sharedData(t, "spark/sample_lda_libsvm_data.txt")
		o := finish(t, sluice(t, "run", "notebooks/lda-persistence.ipynb", "-p", "path="+path), 0)
		wantMatches(t, o.stdout, `\A12\n(?s:.*)^0\n(10\d|110)\n(?s:.*)^true\n100 entries after Unpersist\n0 after`, 1, 1)
	})
	t.Run("recommender", func(t *testing.T) {
		path := sharedData(t, "movielens/ratings.csv.gz")
		o := finish(t, sluice(t, "run", "notebooks/recommender.ipynb", "-p", "path="+path), 0)
		wantMatches(t, o.stdout, `^popularity +— +0\.07(?s:.*)^explicit +0\.8(?s:.*)^implicit +— +0\.1(?s:.*)^0 persisted, 0 findings\n\z`, 1, 1)
	})
	t.Run("als", func(t *testing.T) {
		path := sharedData(t, "movielens/ratings.csv.gz")
		o := finish(t, sluice(t, "run", "notebooks/als-block-load.ipynb", "-p", "path="+path), 0)
		wantMatches(t, o.stdout, `\A100836\nALS block load(?s:.*)RMSE:[01]\.(?s:.*)^0\n\z`, 1, 1)
	})
}
