package record_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/lda"
)

func TestOptionsOverrideEachChoiceForRatings(t *testing.T) {
	sc := open(t)
	for text, options := range map[string][]engine.Option{
		"7~20~1234\n":                            {engine.Separator("~")},
		"7;20;1.234\n":                           {engine.DecimalComma},
		"7\t20\t1,234\n":                         {engine.DecimalPoint},
		"1,2,3\n7,20,1234\n":                     {engine.Header},
		"1,2,3\n\n7,20,1234\n":                   {engine.SkipLines(1), engine.NoHeader},
		"1234,x,20,7\n":                          {engine.ColumnNumbers(4, 3, 1)},
		"Title\nuser,b,rating,n\n20,7,5,1234\n":  {engine.Columns("B", "user", "n")},
		"7,20,1234,\"a review\n8,9,1,of two\"\n": {engine.Partitions(8)},
	} {
		gives(t, text, als.ReadRatings(sc, file(t, text), options...), []als.Rating{{User: 7, Product: 20, Rating: 1234}})
	}
	fails(t, als.ReadRatings(sc, file(t, "user,item,rating\n1,2,3\n"), engine.NoHeader), "f:1: column 1")
	fails(t, als.ReadRatings(sc, file(t, "movie,userId,stars\n1,ann,3\n")),
		`text.IndexRatings(engine.ReadCSV[text.Rating](sc, path, engine.Columns("userId", "movie", "stars")))`)
}

func TestQuickRatingsAreRoundedCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	var text []byte
	var want []als.Rating
	for range 5000 {
		rating := strconv.FormatFloat(1000*random.Float64(), 'f', random.IntN(16), 64)
		exact, err := strconv.ParseFloat(rating, 64)
		must(t, err)
		r := als.Rating{User: random.Int() >> random.IntN(63), Product: random.IntN(99), Rating: exact}
		text, want = fmt.Appendf(text, "%d,%d,%s\n", r.User, r.Product, rating), append(want, r)
	}
	gives(t, "ratings", als.ReadRatings(open(t), file(t, string(text))), want)
}

func TestUCI(t *testing.T) {
	const plain = "3\n5\n3\n1 2 4\n1 5 1\n3 1 2\n"
	sc := open(t)
	want := []lda.Document{{Label: 1, Terms: []int{1, 4}, Counts: []float64{4, 1}}, {Label: 3, Terms: []int{0}, Counts: []float64{2}}}
	for _, text := range []string{
		plain, gzipped(t, plain), "\ufeff3,,\r\n5,,\r\n3,,\r\n,,\r\n1,2,4\r\n1,5,1\r\n3,1,2", "9007199254740992\n2147483647\n" + plain[4:],
	} {
		gives(t, text, lda.ReadUCI(sc, file(t, text)), want)
	}
	for text, want := range map[string]string{
		plain[:len(plain)-6]:  "declares 3 entries but has 2",
		plain + "2 1 1\n":     "f:7: column 1: document 2 follows 3",
		plain + "3 6 1\n":     "f:7: column 2",
		"3\n99999999999\n3\n": "f:2: want the number of words",
		"1 2 4\n":             "f:1: want the number of documents",
	} {
		fails(t, lda.ReadUCI(sc, file(t, text)), want)
	}
	fails(t, lda.ReadLibSVM(sc, file(t, "0 1:2\n1 2:1 x\n")), "f:2: column 3")
}

// FuzzReaders checks that each reader gives rows or names the file, and that how a file is cut changes nothing.
func FuzzReaders(f *testing.F) {
	for _, seed := range []string{
		header + rows, rows, "Title\nuser;item;rating\n1;2;3,5\n", "1::2::3\n\"", "2\n2\n1\n1 1 1\n", "0 1:2 # c\n", `{"order_id":1,"notes":[[]]}`, "",
	} {
		f.Add(seed)
	}
	sc := open(f)
	f.Fuzz(func(t *testing.T, text string) {
		path := file(t, text)
		for name, count := range map[string]func(engine.Option) (int64, error){
			"csv":     func(o engine.Option) (int64, error) { return engine.ReadCSV[sale](sc, path, o).Count() },
			"json":    func(o engine.Option) (int64, error) { return engine.ReadJSONLines[sale](sc, path, o).Count() },
			"ratings": func(o engine.Option) (int64, error) { return als.ReadRatings(sc, path, o).Count() },
			"edges":   func(o engine.Option) (int64, error) { return graph.ReadEdges(sc, path, o).Count() },
			"libsvm":  func(o engine.Option) (int64, error) { return lda.ReadLibSVM(sc, path, o).Count() },
			"uci":     func(engine.Option) (int64, error) { return lda.ReadUCI(sc, path).Count() },
		} {
			whole, wholeErr := count(engine.Partitions(1))
			cut, err := count(engine.Partitions(4))
			if (err == nil) != (wholeErr == nil) || err == nil && cut != whole || err != nil && !strings.Contains(err.Error(), path) {
				t.Errorf("%s: whole %d, %v; in pieces %d, %v", name, whole, wholeErr, cut, err)
			}
		}
	})
}

func BenchmarkReadRatings(b *testing.B) {
	const ratings = 1_000_000
	random := rand.New(rand.NewPCG(1, 1))
	text := []byte("user,item,rating\n")
	for range ratings {
		text = fmt.Appendf(text, "%d,%d,%d\n", random.IntN(50_000), random.IntN(10_000), 1+random.IntN(5))
	}
	r := als.ReadRatings(open(b), file(b, string(text)))
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if n, err := r.Count(); n != ratings || err != nil {
			b.Fatal(n, err)
		}
	}
}
