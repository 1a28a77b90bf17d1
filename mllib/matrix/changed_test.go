package matrix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func TestFileThatChangesUnderItsCacheIsReported(t *testing.T) {
	path := file(t, "x.csv", "1,2\n3,4\n")
	x := Read(open(t), path)
	for range 3 {
		if sum, err := x.Sum(); sum != 10 || err != nil {
			t.Fatalf("got %v, %v", sum, err)
		}
	}
	must(t, os.WriteFile(path, []byte("10,20\n30,40\n"), 0o600))
	if sum, err := x.Sum(); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("got %v, %v", sum, err)
	}
}

func TestNoAnswerOutlivesTheFilesThatItCameFrom(t *testing.T) {
	sc := open(t)
	other := Read(sc, file(t, "other.csv", "5,6,7\n"))
	for name, format := range map[string]Format{"x.csv": CSV, "x.mtx": MatrixMarket, "x": Binary} {
		path := filepath.Join(t.TempDir(), name)
		must(t, Read(sc, file(t, "first.csv", "1,2\n3,4\n")).Write(path, format))
		x := Read(sc, path).Persist(engine.MemoryOnly)
		if sum, err := x.Sum(); sum != 10 || err != nil {
			t.Fatalf("%s: got %v, %v", name, sum, err)
		}
		must(t, other.Write(path, format, engine.Overwrite))
		_, sumErr := x.T().Sum()
		_, _, dimsErr := x.Dims()
		mltest.WantError(t, sumErr, "changed")
		mltest.WantError(t, dimsErr, "changed")
	}
	path := file(t, "x.ijv", "1 1 5\n")
	x := Read(sc, path)
	must(t, os.WriteFile(path+".mtd", []byte(`{"rows": 7, "cols": 7}`), 0o600))
	_, _, err := x.Dims()
	mltest.WantError(t, err, "x.ijv.mtd has changed")
}
