package lda_test

import (
	"reflect"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

func TestReadLibSVM(t *testing.T) {
	sc := mltest.Context(t)
	want := []lda.Document{
		{Label: 0, Terms: []int{0, 2}, Counts: []float64{2, 0.5}},
		{Label: -1, Terms: []int{}, Counts: []float64{}},
		{Label: 7, Terms: []int{9}, Counts: []float64{0}},
	}
	for name, text := range map[string]string{
		"clean":    "0 1:2 3:0.5\n-1\n7 10:0\n",
		"windows":  "\ufeff0 1:2 3:0.5\r\n-1\r\n7 10:0",
		"spaced":   "\n 0.0\t1:2   3:5e-1 \n\n-1 \n+7 10:0\n\n",
		"ranked":   "0 qid:1 1:2 3:0.5\n-1 qid:1\n7 qid:2 10:0\n",
		"comments": "# counts\n1:2 3:0.5 # no label\n-1\n7 10:0\n",
	} {
		got, err := lda.ReadLibSVM(sc, mltest.File(t, "docs.txt", text)).Collect()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
	path := mltest.File(t, "docs.txt", "0 0:2 2:0.5\n-1\n7 9:0\n")
	if got, err := lda.ReadLibSVM(sc, path, engine.Partitions(2), lda.ZeroBased).Collect(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("from 0: got %v, %v; want %v", got, err, want)
	}
	_, err := lda.ReadUCI(sc, path, lda.ZeroBased).Count()
	mltest.WantError(t, err, "lda.ZeroBased does not apply")
}

func TestReadLibSVMNamesTheBadLine(t *testing.T) {
	sc := mltest.Context(t)
	for line, want := range map[string]string{
		"1 2":             "index:count",
		"x 1:1":           "label",
		"1 0:1":           "lda.ZeroBased",
		"1 99999999999:1": "from 1",
		"1 1:-2":          "not negative",
		"1 1:NaN":         "finite",
		"1 1:Inf":         "finite",
		"1 1:":            "count",
	} {
		_, err := lda.Fit(lda.ReadLibSVM(sc, mltest.File(t, "docs.txt", "0 1:1\n\n"+line+"\n")))
		mltest.WantError(t, err, "docs.txt:3", want)
	}
	_, err := lda.Fit(lda.ReadLibSVM(sc, "absent.txt"))
	mltest.WantError(t, err, "absent.txt")
	mltest.WantPersisted(t, sc)
}
