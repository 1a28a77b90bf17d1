package session

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// The cases' outputs are the Go compiler's, or follow from ordinary notebook rules.
func TestNotebookCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cells.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c struct {
			ID    string
			Cells []struct{ Code, Stdout, Error string }
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			n := newNotebook(t)
			for _, cell := range c.Cells {
				got := n.run(cell.Code)
				failed := got.err != nil
				if got.stdout != cell.Stdout || failed != (cell.Error != "") || failed && !strings.Contains(got.err.Message, cell.Error) {
					t.Fatalf("%s\ngot:\n%v\nwant %q and error %q", cell.Code, got, cell.Stdout, cell.Error)
				}
			}
		})
	}
}
