package als_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/enginetest"
	"github.com/sluice/sluice/mllib/als"
)

func TestModelOutlastsACleaningOfTheTemporaryFolder(t *testing.T) {
	temporary := t.TempDir()
	ratings := []als.Rating{{User: 1, Product: 1, Rating: 5}, {User: 2, Product: 1, Rating: 4}, {User: 2, Product: 2, Rating: 1}}
	model := fit(t, engine.Parallelize(enginetest.NewContext(t, engine.CheckpointDir(temporary)), ratings), als.MaxIter(2))
	defer model.Unpersist()
	folders, _ := filepath.Glob(filepath.Join(temporary, "*"))
	if len(folders) != 1 {
		t.Fatalf("the checkpoints are in %q", folders)
	} else if err := os.RemoveAll(folders[0]); err != nil {
		t.Skip("this system cannot remove files in use:", err)
	}
	if n, err := model.RecommendProductsForUsers(5).Count(); err != nil || n == 0 {
		t.Errorf("got %d rows, %v", n, err)
	}
	if best, err := model.RecommendProducts(1, 5); err != nil || len(best) != 1 || best[0].Product != 2 {
		t.Errorf("got %v, %v; want the one product that the user has not rated", best, err)
	}
}
