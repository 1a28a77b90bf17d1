package session

import (
	"fmt"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

func (s *Session) runtime() *scheduler.Runtime { return (*scheduler.Runtime)(s.sc) }

// reportFindings ends the cell for the engine and prints its new findings. In a strict session, any finding is the
// cell's failure instead.
func (s *Session) reportFindings(succeeded bool) *Error {
	notices := s.runtime().EndCell(succeeded)
	if !s.strict {
		warn(notices...)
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
