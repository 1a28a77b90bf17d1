package als

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func sortedSides(train, test engine.RDD[Rating], err error) [2][]Rating {
	if err != nil {
		panic(err)
	}
	return [2][]Rating{slices.SortedFunc(slices.Values(sure(train.Collect())), bestFirst), slices.SortedFunc(slices.Values(sure(test.Collect())), bestFirst)}
}

func TestSplitByUser(t *testing.T) {
	sc, all := mltest.Context(t), append(scattered(1, 600, 20, 200), Rating{77, 1, 1}, Rating{78, 1, 1}, Rating{78, 1, 2})
	reversed := slices.Clone(all)
	slices.Reverse(reversed)
	for _, heldOut := range []float64{0.2, 0.99, 1, 3} {
		sides := sortedSides(SplitByUser(engine.Parallelize(sc, all), heldOut, 1))
		if again := sortedSides(SplitByUser(engine.Parallelize(sc, reversed, engine.Partitions(7)), heldOut, 1)); !slices.Equal(again[1], sides[1]) {
			t.Errorf("%v: the split depends on the order", heldOut)
		}
		if other := sortedSides(SplitByUser(engine.Parallelize(sc, all), heldOut, 2)); slices.Equal(other[1], sides[1]) {
			t.Errorf("%v: the seed changes nothing", heldOut)
		}
		if !slices.Equal(slices.SortedFunc(slices.Values(slices.Concat(sides[:]...)), bestFirst), slices.SortedFunc(slices.Values(all), bestFirst)) {
			t.Errorf("%v: the sides are not the whole", heldOut)
		}
		totals, _ := countsOf(all)
		held, _ := countsOf(sides[1])
		for user, n := range totals {
			want := heldOut
			if heldOut < 1 {
				want *= float64(n)
			}
			if held[user] == n || n > 2 && (held[user] == 0 || math.Abs(float64(held[user])-want) > 3) {
				t.Errorf("%v: user %d has %d of %d held out", heldOut, user, held[user], n)
			}
		}
		for _, r := range sides[1] {
			if slices.ContainsFunc(sides[0], func(o Rating) bool { return o.User == r.User && o.Product == r.Product }) {
				t.Errorf("%v: the pair of %v is on both sides", heldOut, r)
			}
		}
	}
	for _, bad := range []float64{0, -1, 1.5, math.NaN(), math.Inf(1)} {
		_, _, err := SplitByUser(engine.Parallelize(sc, all), bad, 1)
		mltest.WantError(t, err, "cannot hold out")
	}
	_, _, err := SplitByUser(engine.EmptyRDD[Rating](sc), 0.2, 1)
	mltest.WantError(t, err, "no ratings")
}

func TestSplitsByTime(t *testing.T) {
	var all []TimedRating // The rating is the day, and each user has one on each of ten.
	for i := range 30 {
		day := i * 7 % 10
		all = append(all, TimedRating{i / 10, i, float64(day + i/10), time.Date(1969, 12, 25+day+i/10, 0, 0, 0, 0, time.UTC)})
	}
	mltest.WantNoFindings(t, all, func(t *testing.T, input engine.RDD[TimedRating]) func() {
		// The latest five end within day 9, which has three.
		if sides := sortedSides(SplitByTime(input, 5)); len(sides[1]) != 6 || len(sides[0]) != 24 || sides[0][0].Rating != 8 {
			t.Errorf("the sides are %v", sides)
		}
		return func() {}
	})
	mltest.WantNoFindings(t, all, func(t *testing.T, input engine.RDD[TimedRating]) func() {
		sides := sortedSides(SplitByUserAndTime(input, 0.2))
		if len(sides[1]) != 6 || slices.ContainsFunc(sides[1], func(r Rating) bool { return r.Rating < float64(8+r.User) }) {
			t.Errorf("held out: %v", sides[1])
		}
		return func() {}
	})
	_, _, err := SplitByTime(engine.Parallelize(mltest.Context(t), make([]TimedRating, 9)), 0.2)
	mltest.WantError(t, err, "none of the 9 ratings is earlier")
}

func TestReadTimedRatings(t *testing.T) {
	sc, want := mltest.Context(t), []TimedRating{{1, 2, 3.5, time.Date(2001, 9, 9, 0, 0, 0, 0, time.UTC)}}
	for text, options := range map[string][]engine.Option{
		"userId,movieId,rating,timestamp\n1,2,3.5,999993600\n":           nil,
		"1::2::3.5::999993600000\n":                                      nil,
		"1\t2\t3.5\t999993600000000000\r\n":                              nil,
		"Shop\n\nDate;Item;User;Stars\n2001-09-09;2;1;3,5\n;;;\n":        nil,
		"user,item,rating,time\n1,2,3.5,\"2001-09-09 02:00:00+02:00\"\n": nil,
		"user,item,rating,date\n1,2,3.5,9 Sep 2001\n":                    nil,
		"user,item,rating,date\n1,2,3.5,09092001\n":                      {engine.DateLayout("02012006")},
		"a,b,c,d\n2001-09-09T00:00:00Z,1,2,3.5\n":                        {engine.Columns("b", "c", "d", "a")},
		"2001-09-09 00:00:00.000,1,2,3.5\n":                              {engine.ColumnNumbers(2, 3, 4, 1)},
	} {
		if got, err := ReadTimedRatings(sc, mltest.File(t, "r.csv", text), options...).Collect(); !slices.Equal(got, want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	settled, err := ReadTimedRatings(sc, mltest.File(t, "r.csv", "user,item,rating,date\n1,2,3,1/2/2003\n1,3,3,13/2/2003\n")).Collect()
	if err != nil || settled[0].Time.Month() != time.February {
		t.Errorf("a later date has the day first, but the rows are %v, %v", settled, err)
	}
	for text, want := range map[string]string{
		"user,item,rating\n1,2,3\n": "no column of", "1,2,3\n": "the time is missing", "user,item,rating,date\n1,2,3,1/2/2003\n": "engine.DateLayout",
	} {
		_, err := ReadTimedRatings(sc, mltest.File(t, "r.csv", text)).Collect()
		mltest.WantError(t, err, "r.csv", want)
	}
}

func TestReadNames(t *testing.T) {
	sc, want := mltest.Context(t), map[int]string{1: "Big, The (1988)", 2: "Amélie"}
	for text, options := range map[string][]engine.Option{
		"movieId,title,genres\n1,\"Big, The (1988)\",a|b\n2,Amélie,c\n3,,c\n":    nil,
		"1::Big, The (1988)::a|b\n2::Amélie::c\n":                                nil,
		"1|Big, The (1988)|x\n2|Amélie|y\n":                                      nil,
		"\uFEFFOur films, 2024\n\nNAME;ID\r\nBig, The (1988);1\r\n;\r\nAmélie;2": nil,
		"n\tk\nBig, The (1988)\t1\nAmélie\t2\n":                                  {engine.Columns("k", "n")},
	} {
		if got, err := ReadNames(sc, mltest.File(t, "m.csv", text), options...); !maps.Equal(got, want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"1,a\n1,b\n": `both "a" and "b"`, "1,a\nx,b\n": "m.csv:2", "id,title\n1,a, the\n": "want 2 fields", "1,Am\xe9lie\n": "UTF-8", "a,b\nc,d\n": "engine.Columns",
	} {
		_, err := ReadNames(sc, mltest.File(t, "m.csv", text))
		mltest.WantError(t, err, want)
	}
}
