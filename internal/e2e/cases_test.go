package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// Each script in testdata/cases must print what its .want file holds.
func TestCases(t *testing.T) {
	const folder = "internal/e2e/testdata/cases"
	scripts, _ := filepath.Glob(filepath.Join(folder, "*.go"))
	if len(scripts) == 0 {
		t.Fatal("no scripts in", folder)
	}
	for _, script := range scripts {
		name := strings.TrimSuffix(filepath.Base(script), ".go")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := sluice(t, "run", name+".go", "--master", "local[2]")
			cmd.Dir = folder
			wantEqual(t, finish(t, cmd, 0).stdout, readFile(t, filepath.Join(folder, name+".want")))
		})
	}
}
