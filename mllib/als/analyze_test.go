package als

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestBlockOfMatchesTheJVM(t *testing.T) {
	var file struct {
		Values []struct{ ID, Byteswap32, BlockOf3, BlockOf8 int }
	}
	readJSON(t, "testdata/byteswap32.json", &file)
	if len(file.Values) == 0 {
		t.Fatal("no cases")
	}
	for _, v := range file.Values {
		if int(byteswap32(v.ID)) != v.Byteswap32 || blockOf(v.ID, 3) != v.BlockOf3 || blockOf(v.ID, 8) != v.BlockOf8 {
			t.Errorf("got %d, %d, %d; want %+v", byteswap32(v.ID), blockOf(v.ID, 3), blockOf(v.ID, 8), v)
		}
	}
}

func TestAnalyzeBlocks(t *testing.T) {
	var file struct {
		Cases []struct {
			Name                      string
			UserBlocks, ProductBlocks int
			Ratings                   json.RawMessage
			Stats                     []BlockStats
		}
	}
	readJSON(t, "testdata/block_stats.json", &file)
	if len(file.Cases) == 0 {
		t.Fatal("no cases")
	}
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) {
			sc := mltest.Context(t)
			var pairs [][2]int
			var ratings engine.RDD[Rating]
			if json.Unmarshal(c.Ratings, &pairs) == nil {
				ratings = engine.Map(engine.Parallelize(sc, pairs, engine.Partitions(3)),
					func(p [2]int) Rating { return Rating{p[0], p[1], 1} })
			} else {
				ratings = ReadRatings(sc, mltest.SharedData(t, "movielens/ratings.csv.gz"))
			}
			got, err := AnalyzeBlocks(ratings, c.UserBlocks, c.ProductBlocks)
			if err != nil || !slices.Equal(got, c.Stats) {
				t.Errorf("got %v, %v; want %v", got, err, c.Stats)
			}
			mltest.WantPersisted(t, sc)
		})
	}
}
