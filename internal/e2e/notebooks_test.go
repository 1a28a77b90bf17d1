package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// examples returns a copy of each example notebook, so that running it leaves the checkout alone.
func examples(t *testing.T) []string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("notebooks")); err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.ipynb"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no notebooks: %v", err)
	}
	return paths
}

// Each example must show what its prose says that it shows.
func TestExamplesShowWhatTheyClaim(t *testing.T) {
	claims := map[string]func(shown){
		"als-block-load.ipynb": blockLoadClaims, "display.ipynb": displayClaims, "lda-persistence.ipynb": leakClaims,
		"persistence-bugs.ipynb": bugClaims, "read-caching.ipynb": readCachingClaims, "recommender.ipynb": recommenderClaims,
		"topics.ipynb": topicClaims, "weighted-sampling.ipynb": samplingClaims, "spark-event-log.ipynb": eventLogClaims,
		"movielens.ipynb": genreClaims,
	}
	for _, path := range examples(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			check := claims[filepath.Base(path)]
			if check == nil {
				t.Fatal("its claims have no test")
			}
			cmd := sluice(t, "run", path, "-o", path)
			cmd.Env = append(cmd.Env, "SLUICE_PROGRESS=")
			finish(t, cmd, 0)
			check(readShown(t, path))
		})
	}
}

// A reader points a variable at their own folder and runs all the cells.
func TestExamplesDeleteNothing(t *testing.T) {
	deleting := regexp.MustCompile(`os\.Remove|!rm `)
	for _, pattern := range []string{"notebooks/*.ipynb", "docs/*.md", "README.md"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if found := deleting.FindString(readFile(t, path)); found != "" {
				t.Errorf("%s has %s", path, found)
			}
		}
	}
}

// shown is the text under each cell of a notebook, by the cell's id.
type shown struct {
	*testing.T
	text map[string]string
}

func readShown(t *testing.T, path string) shown {
	var file struct {
		Cells []struct {
			ID      string
			Outputs []struct {
				Text []string
				Data struct {
					Text []string `json:"text/plain"`
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(readFile(t, path)), &file); err != nil {
		t.Fatal(err)
	}
	s := shown{t, map[string]string{}}
	for _, c := range file.Cells {
		for _, o := range c.Outputs {
			s.text[c.ID] += strings.TrimSuffix(strings.Join(append(o.Text, o.Data.Text...), ""), "\n") + "\n"
		}
	}
	return s
}

// has checks that a cell shows each pattern.
func (s shown) has(id string, patterns ...string) {
	s.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(s.text[id]) {
			s.Errorf("%s does not show %q:\n%s", id, pattern, s.text[id])
		}
	}
}

// numbers returns the n numbers for which # stands in the matches of a pattern.
func (s shown) numbers(id, pattern string, n int) (found []float64) {
	s.Helper()
	for _, match := range regexp.MustCompile("(?m)"+strings.ReplaceAll(pattern, "#", `([-+]?\d[\d.e+-]*)`)).FindAllStringSubmatch(s.text[id], -1) {
		for _, text := range match[1:] {
			x, err := strconv.ParseFloat(text, 64)
			if err != nil {
				s.Fatal(err)
			}
			found = append(found, x)
		}
	}
	if len(found) != n {
		s.Fatalf("%s has %v for %q, want %d numbers:\n%s", id, found, pattern, n, s.text[id])
	}
	return found
}

func (s shown) between(claim string, least, most float64, values ...float64) {
	s.Helper()
	if slices.Min(values) < least || slices.Max(values) > most {
		s.Errorf("%s: got %v, want %v to %v", claim, values, least, most)
	}
}

func blockLoadClaims(s shown) {
	skew := s.numbers("cell-6", `skew +#× +#×`, 4)
	s.between("users are even, and products even in solves", 1, 1.15, skew[0], skew[1], skew[3])
	s.between("the busiest product block has 1.5 times the mean", 1.45, 1.55, skew[2])
	s.has("cell-8", `^product +0 +\d+ +\d+ +1500 `, `^product +6 +\d+ +\d+ +1500 `)
	busiest, sent := s.numbers("cell-10", `^ +\d+ +# +[\d.]+ +\d+$`, 6), s.numbers("cell-10", `^ +\d+ +\d+ +[\d.]+ +#$`, 6)
	s.between("from 2 blocks to 8 it shrinks to under a third", 0, 1.0/3, busiest[2]/busiest[0])
	s.between("from 16 to 64 it loses a quarter", 0.7, 0.8, busiest[5]/busiest[3])
	if !slices.IsSorted(sent) {
		s.Errorf("not every step sends more vectors: %v", sent)
	}
	s.between("the error is 0.33", 0.325, 0.335, s.numbers("cell-13", `RMSE:#`, 1)...)
	s.has("cell-15", `^3 persisted`, ` ratings$`, `usersOut.* als\.Model$`, `productsOut.* als\.Model$`)
	s.has("cell-16", `^0$`)
}

func displayClaims(s shown) {
	s.has("cell-1", `^Northport +14\.5 +-3(\.0)? +2\.4 MB$`)
	s.has("cell-3", `^RDD\[string\] \(2 partitions\)`, `Distinct`, `Parallelize`)
	s.has("cell-5", `^ *be 2 █`, `^question 1 █`)
	s.has("cell-6", `^Two springs`, `damped`, `free`, `seconds`)
	s.has("cell-7", `^ *-0\.2 to 0 71 █`)
	s.has("cell-8", `^cat +41 `, `actual down, predicted across`)
	s.has("cell-10", `\ACount: done in .* 2 stages · 32 tasks$`, `^1$`)
	s.has("cell-12", `\Aloss\n`, `0\.2 ┤`, ` 25\b`)
	s.has("cell-14", `^Northport: -3 to 14\.5 °C$`)
}

func genreClaims(s shown) {
	s.has("cell-6", "^\\s+MovieID +int +`csv:\"movieId\"`$", `^movies := engine\.ReadCSV\[MoviesRow\]`, `Film 5`)
	s.has("cell-9", `^userId +int +12000 +0 +500 `, `^movieId +int +12000 +0 +300 `, `^rating +float64 +12000 +0 +10 +\S+ +\S+ +3\.50* `)
	s.has("cell-13", `^─.*\nDocumentary `, `^Horror .*\n6 rows`)
	means := s.numbers("cell-13", `^\pL+ +\d+ +[\d.]+ +# `, 6)
	s.between("the first and the last are about three quarters of a star apart", 0.7, 0.8, means[0]-means[5])
	s.has("cell-14", `^Mean rating by genre`, `^Documentary +[34][\d.]* █`)
	s.has("cell-16", `^\s+Mean +float64`, `^written := engine\.ReadParquet`, `^Documentary `)
	s.has("cell-17", `^0$`)
}

func leakClaims(s shown) {
	var themes []int
	for _, row := range regexp.MustCompile(`(?m)^ +\d+ +\S+% +#.*`).FindAllString(s.text["cell-6"], -1) {
		for _, term := range regexp.MustCompile(`#(\d+)`).FindAllStringSubmatch(row, -1) {
			n, _ := strconv.Atoi(term[1])
			themes = append(themes, n/5)
		}
	}
	s.eachGroupOnce(themes, 10)
	s.has("cell-8", `^2 persisted`, `topicCounts-100 .* lda\.Model$`, `tokenCounts-100 .* lda\.Model$`)
	s.has("cell-10", `^0$`)
	s.has("cell-12", `^missing-unpersist`, `^1(0\d|10)$`)
	s.has("cell-14", `9\d × tokenCounts-\* .* nobody$`)
	s.has("cell-16", `^missing-unpersist at mllib/lda/\w+\.go:\d+ from cell 6:1`, `The\s+Unpersist\s+at\s+mllib/`)
	s.has("cell-18", `^true$`)
	s.has("cell-20", `^(9\d|10\d) entries after Unpersist\n0 after`)
	sets := s.numbers("cell-22", `^ +(?:leak|fixed) +\S+ +# +#$`, 4)
	s.between("the leak grows with every iteration", 95, 110, sets[0], sets[1])
	s.between("the fix holds two graphs at most", 0, 4, sets[2], sets[3])
}

// eachGroupOnce checks that each topic has recovered one group, given the groups of the topics' terms in order.
func (s shown) eachGroupOnce(groups []int, n int) {
	s.Helper()
	runs := slices.Compact(slices.Clone(groups))
	if slices.Sort(runs); len(runs) != n || len(slices.Compact(runs)) != n || runs[0] != 0 {
		s.Errorf("the topics are not the %d groups: %v", n, groups)
	}
}

func bugClaims(s shown) {
	for id, kind := range map[string]string{
		"cell-5": "missing-persist", "cell-11": "lagging-persist", "cell-14": "unnecessary-persist", "cell-17": "premature-unpersist",
		"cell-20": "lagging-unpersist", "cell-24": "missing-unpersist", "cell-28": "different-rows", "cell-32": "missing-unpersist",
	} {
		s.has(id, "^"+kind+" at cell")
	}
	for _, id := range []string{"cell-9", "cell-12", "cell-15", "cell-18", "cell-21", "cell-26", "cell-30", "cell-34"} {
		s.has(id, `^No persistence problems found\.$`)
	}
	s.has("cell-7", `Map .*\[recomputed, 4 partitions\]`)
	s.has("cell-23", `^3 persisted.*\(2 dead`)
	s.has("cell-30", `^true$`)
	left := s.numbers("cell-34", `^ +(?:leak|fixed) +\S+ +\d+ +#$`, 2)
	s.between("the loop leaks in each of its 20 rounds", 19, 42, left[0])
	s.between("the fixed loop leaves nothing", 0, 0, left[1])
}

func eventLogClaims(s shown) {
	s.has("cell-5", `^8 persisted.*\(7 never read again\)`)
	s.has("cell-7", `\Amissing-unpersist at scores\.py:9: 7 caches`)
	s.has("cell-9", `#3 PythonRDD .* ← #1 \[cached`, `#13 PythonRDD .* ← #11 \[cached`)
	s.has("cell-11", `^missing-unpersist at cell .* and 6 more`)
	s.has("cell-13", `^No persistence problems found\.$`)
	s.between("the fixed loop has two caches at most", 2, 2, s.numbers("cell-13", `^ +fixed +\S+ +# +\d+$`, 1)...)
	s.has("cell-15", `1 fixed, 0 remaining, 0 new`)
	peaks := s.numbers("cell-15", `^bytes at the peak +# MB +# MB`, 2)
	s.between("the peak is under a third", 0.2, 1.0/3, peaks[1]/peaks[0])
	s.has("cell-16", `scores-leak`, `scores-fixed`)
}

func readCachingClaims(s shown) {
	s.has("cell-5", `times parsed: 8\)`)
	s.has("cell-7", `\Amissing-persist\n\z`)
	s.has("cell-9", `times parsed: 0\)`, `marked to be kept, because it is assigned`)
	s.has("cell-10", `times parsed: 1\)`)
	s.has("cell-11", `^1 persisted`, `automatic`)
	s.has("cell-13", `times parsed: 1\)\n +not kept`, `Scale of m1\n +kept .* a loop reads it`)
	s.has("cell-16", `^0 persisted, 0 findings$`)
}

func recommenderClaims(s shown) {
	rows := s.numbers("cell-4", `^# ratings to train on, # to test`, 2)
	s.between("a fifth are held out", 0.19, 0.21, rows[1]/(rows[0]+rows[1]))
	s.has("cell-6", `^the best RMSE is 0\.4`)
	s.has("cell-8", `^the best NDCG is \S+ at rank 6 `)
	s.between("the explicit model predicts stars well", 0.3, 0.5, s.numbers("cell-10", `^explicit +# `, 1)...)
	precision := s.numbers("cell-10", `^(?:popularity|explicit|explicit, well known|implicit)  +\S+ +# `, 4)
	s.between("few would pick what it lists", 0, 0.8, precision[1]/precision[0])
	s.between("well-known products help it", 1.01, 100, precision[2]/precision[1])
	s.between("the implicit model finds far more than popularity", 2, 100, precision[3]/precision[0])

	liked, _, _ := strings.Cut(s.text["cell-12"], "\n")
	for _, product := range s.numbers("cell-12", `^ +# +[A-Z]\w+ \d+ `, 5) {
		shelf := []string{"Baking", "Camping", "Garden", "Music", "Stationery", "Tools"}[int(product)/100-1]
		if !strings.Contains(liked, shelf) {
			s.Errorf("%v is from %s, but %s", product, shelf, liked)
		}
	}
	s.has("cell-14", `^like Stationery`)
	s.numbers("cell-14", `^ +5\d[02468] +Stationery # `, 5)
	s.between("the most rated are the first on their shelves", 1, 3, s.numbers("cell-16", `^ +\d+ +[A-Z]\w+ # `, 5)...)
	s.numbers("cell-18", `^ +# +Stationery `, 5)
	s.has("cell-20", `^true$`)
	s.has("cell-22", `^0 persisted, 0 findings$`)
}

func topicClaims(s shown) {
	s.has("cell-6", `^vocabulary of 56 terms`) // The subjects' words and two pairs, without "today" or numbers.
	s.has("cell-8", `^coherence favours 5 topics$`)
	s.has("cell-10", `\A.*\nTopic.*: soil, `, `: oven, .*olive oil`, `black hole`)
	football, tennis := s.numbers("cell-10", `^Topic # .* nearest to #\): goal`, 2), s.numbers("cell-10", `^Topic # .* nearest to #\): serve`, 2)
	if football[0] != tennis[1] || football[1] != tennis[0] {
		s.Errorf("football and tennis are not each other's nearest: %v, %v", football, tennis)
	}
	var groups []int
	for _, match := range regexp.MustCompile(`% +(\w+)[/\\]`).FindAllStringSubmatch(s.text["cell-12"], -1) {
		groups = append(groups, slices.Index([]string{"cooking", "space", "football", "tennis", "garden"}, match[1]))
	}
	s.eachGroupOnce(groups, 5)
	s.between("the new text is mostly about football", 50, 100, s.numbers("cell-14", `^goal.* #$`, 1)...)
	s.has("cell-16", `^true$`)
	s.has("cell-17", `^No persistence problems found\.$`)
}

func samplingClaims(s shown) {
	s.between("both hold one edge in twenty", 900, 1100, s.numbers("cell-6", `^(?:uniform|weighted) +# `, 2)...)
	s.has("cell-6", `^all edges .* 756$`, `^uniform .* 31$`)
	s.between("the weighted one has a third of the heavy edges", 0.3*756, 0.37*756, s.numbers("cell-6", `^weighted .* #$`, 1)...)
	s.has("cell-8", `^recomputed.* true\nanother seed.* false$`)
	s.between("exactly 2% are kept, and heavy ones", 5, 10, s.numbers("cell-10", `^exact share +400 +# `, 1)...)
	s.between("the first range carries three times its share", 2.75, 3.25, s.numbers("cell-12", `^ +0 +# `, 1)...)
	s.between("by weight, each is within 3% of even", 0.97, 1.03, s.numbers("cell-12", `^ +\d +\S+ +#$`, 8)...)
	s.has("cell-14", `^0$`)
}
