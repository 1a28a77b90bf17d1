package matrix

import (
	"os"
	"strings"
	"testing"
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
