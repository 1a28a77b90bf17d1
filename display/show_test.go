package display

import (
	"testing"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
)

type recordingCell struct {
	host.Cell
	shown []mime.Bundle
}

func (c *recordingCell) Show(b mime.Bundle) { c.shown = append(c.shown, b) }

func TestShowInACell(t *testing.T) {
	cell := &recordingCell{}
	host.Enter(cell)

	Show(map[string]int{"a": 1})
	if len(cell.shown) != 1 || len(cell.shown[0].Data[mime.HTML]) == 0 {
		t.Errorf("the cell was shown %v, want one table", cell.shown)
	}
}
