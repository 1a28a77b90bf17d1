package als_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func TestReadRatingsAsPeopleSaveThem(t *testing.T) {
	sc := mltest.Context(t)
	want := []als.Rating{{User: 1, Product: 20, Rating: 4.5}, {User: -3, Product: 5_000_000_000, Rating: 2}}
	for name, text := range map[string]string{
		"plain":           "1,20,4.5\n-3,5000000000,2\n",
		"header":          "userId,movieId,rating,timestamp\n1,20,4.5,99\n-3,5000000000,2,99\n",
		"tabs":            "1\t20\t4.5\n-3\t5000000000\t2",
		"colons":          "1::20::4.5::99\n-3::5000000000::2::99\n",
		"spaces":          "user item rating\n 1   20 4.5\n-3 5000000000   2 \n",
		"decimal commas":  "User;Item;Rating\n1;20;4,5\n-3;5000000000;2,000\n",
		"bare decimals":   "1;20;4,5\n-3;5000000000;2\n",
		"reordered":       "Time,Stars,Product ID,user,USER_ID\n9,4.5,20,ann,1\n9,2,5000000000,bo,-3\n",
		"one name unread": "movie,who,rating\n20,1,4.5\n5000000000,-3,2\n",
		"other language":  "Benutzer;Artikel;Note\n1;20;4,5\n-3;5000000000;2\n",
		"quoted":          "\"user\",\"title\",\"item\",\"rating\"\n\"1\",\"A, \"\"B\"\"\",\"20\",\"4,5\"\n-3,C,5000000000,2\n",
		"windows":         "\ufeff1,20,4.5\r\n-3,5000000000,2\r\n",
		"blank rows":      "\n,,\nuser,item,rating\n\n1,20,4.5\n , ,\n-3,5000000000,2\n\n",
		"title":           "Ratings for May 2024,,\nExported 3 June, by Ann, at 10\n\nitem,user,rating\n20,1,4.5\n5000000000,-3,2\n",
		"title with year": "Report,2024,final\nitem,user,rating\n20,1,4.5\n5000000000,-3,2\n",
		"title of names":  "User movie ratings\nitem,user,rating\n20,1,4.5\n5000000000,-3,2\n",
		"year first":      "2024 top ratings\n1,20,4.5\n-3,5000000000,2\n",
		"title alone":     "My ratings\n1,20,4.5\n-3,5000000000,2\n",
		"excel hint":      "sep=;\n1;20;4.5\n-3;5000000000;2\n",
		"comments":        "# item user rating\n20 1 4.5\n% more\n5000000000 -3 2\n",
		"data frame":      ",user,item,rating\n0,1.0,20,4.5\n1,-3.0,5000000000,2.0\n",
		"margin":          ",1,20,4.5,\n,-3,5000000000,2,\n",
		"joined":          "user,item,rating\n1,20,4.5\nuser,item,rating\n-3,5000000000,2\n",
	} {
		got, err := als.ReadRatings(sc, mltest.File(t, "r.csv", text)).Collect()
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestReadRatingsNamesTheBadLine(t *testing.T) {
	sc := mltest.Context(t)
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"user,item,rating\n1,2,3\n\n1,x,3\n", 4, `product id "x" is not an integer`},
		{"1,x,3\n1,2,3\n", 1, "product id"},
		{"ann,2,3\n1,2,3\n", 1, "user id"},
		{"1,2\n1,2,3\n", 1, "found 2"},
		{"1,2,3\n1,2,4,5\n", 2, "found 4"},
		{"1,2,3,99\n1,4.0,99\n", 2, "found 3"},
		{"1,2,3\n1,2,\n", 2, "rating is missing"},
		{"1,2,3\n1,2,NaN\n", 2, "not a finite number"},
		{"1,2,3\n#N/A,2,3\n", 2, "user id"},
		{"1,2,3\n1.5,2,3\n", 2, "user id"},
		{"99999999999999999999,2,3\n", 1, "does not fit"},
		{"1\t2\t1,234\n", 1, "ambiguous"},
		{"1;2;0,5\n1;3;1.234\n", 2, "ambiguous"},
		{"1;2.000;3\n", 1, "thousands"},
		{"1;2;x\n1,2,3\n", 1, "found 1"},
		{"user,item,timestamp\n1,2,99\n", 1, "holds the rating"},
		{"user,item,rating,Rating\n1,2,3,4\n", 1, "two columns"},
		{"no ratings here\nat all\n", 1, "user id"},
	} {
		_, err := als.Fit(als.ReadRatings(sc, mltest.File(t, "r.csv", c.text)))
		mltest.WantError(t, err, fmt.Sprintf("r.csv:%d:", c.line), c.want)
	}
	_, err := als.AnalyzeBlocks(als.ReadRatings(sc, "absent.csv"), 2, 2)
	mltest.WantError(t, err, "absent.csv")
	mltest.WantPersisted(t, sc)
}

func TestEveryPieceOfAFileFollowsItsOwnHeader(t *testing.T) {
	const rows = 600_000
	big := mltest.File(t, "a.csv", "Title\nrating;item;user\n"+strings.Repeat("3,5;2000000;1000000\n", rows))
	if err := os.WriteFile(filepath.Join(filepath.Dir(big), "b.csv"), []byte("1000000,2000000,3.5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	ratings := als.ReadRatings(mltest.Context(t), filepath.Dir(big))
	if ratings.NumPartitions() < 3 {
		t.Fatal("the large file was not split")
	}
	n, err := ratings.Filter(func(r als.Rating) bool { return r == als.Rating{User: 1e6, Product: 2e6, Rating: 3.5} }).Count()
	if err != nil || n != rows+1 {
		t.Errorf("%d rows, %v", n, err)
	}
}
