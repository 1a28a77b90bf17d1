package session

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

func (s *Session) runtime() *scheduler.Runtime { return (*scheduler.Runtime)(s.sc) }

// reportFindings ends the cell for the engine and prints its new findings. In a strict session, any finding is the
// cell's failure instead.
func (s *Session) reportFindings() *Error {
	notices := s.runtime().EndCell()
	if !s.strict {
		for _, notice := range notices {
			warn(wrapNotice(notice))
		}
		return nil
	}
	var lines []string
	for _, finding := range s.sc.Diagnose() {
		lines = append(lines, fmt.Sprint(finding))
	}
	if lines == nil {
		return nil
	}
	return newError("Finding", lines)
}

// wrapNotice breaks lines between words, since a notebook would break them anywhere, and indents all but the first.
func wrapNotice(notice string) string {
	const width, indent = 98, "\n  "
	return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(notice, indent, "\n"), width, ""), "\n", indent)
}
