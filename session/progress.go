package session

import (
	"os"
	"strings"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/progress"
)

// newBoard returns where a cell's progress goes, or nil if it is turned off. The setting is read for each cell, so
// that %env can change it.
func newBoard(show func(mime.Bundle)) *progress.Board {
	switch strings.ToLower(strings.TrimSpace(os.Getenv("SLUICE_PROGRESS"))) {
	case "off", "0", "false", "no":
		return nil
	}
	return progress.NewBoard(show)
}
