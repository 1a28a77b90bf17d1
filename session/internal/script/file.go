package script

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/check"
)

var cellMark = regexp.MustCompile(`(?m)^[ \t]*// ?%%([ \t].*)?$`)

// ScriptCells cuts a script at its "// %%" lines. Empty lines lead each part, so that it keeps its line numbers.
func ScriptCells(code string) (cells []string) {
	start := 0
	cut := func(end int) {
		cells, start = append(cells, strings.Repeat("\n", strings.Count(code[:start], "\n"))+code[start:end]), end
	}
	for _, mark := range cellMark.FindAllStringIndex(code, -1) {
		if _, rest := Split(code[start:mark[0]]); !check.Incomplete(rest) {
			cut(mark[0])
		}
	}
	cut(len(code))
	return cells
}

// NotebookCells returns the code that running an .ipynb file would run.
func NotebookCells(file string) (cells []string, err error) {
	var notebook struct {
		Cells []struct {
			Kind     string `json:"cell_type"`
			Source   json.RawMessage
			Metadata struct{ Tags []string }
		}
	}
	if json.Unmarshal([]byte(file), &notebook) != nil || notebook.Cells == nil {
		return nil, errors.New("it is not a notebook of format 4")
	}
	for _, cell := range notebook.Cells {
		lines := []string{""}
		if json.Unmarshal(cell.Source, &lines[0]) != nil && json.Unmarshal(cell.Source, &lines) != nil {
			return nil, errors.New("one of its cells has no source")
		}
		if cell.Kind == "code" && !slices.Contains(cell.Metadata.Tags, "skip-execution") {
			cells = append(cells, strings.Join(lines, ""))
		}
	}
	return cells, nil
}
