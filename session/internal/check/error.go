package check

import (
	"cmp"
	"fmt"
	"go/token"

	"github.com/sluice/sluice/session/internal/cellgraph"
)

// Problem is one complaint about a cell.
type Problem struct {
	Position token.Position
	Message  string
	// Hint says what may have been meant, if anything comes to mind.
	Hint string

	pos token.Pos
}

func (p Problem) String() string { return fmt.Sprintf("%v: %s", p.Position, p.Message) }

func byPosition(a, b Problem) int {
	return cmp.Or(cmp.Compare(a.Position.Line, b.Position.Line), cmp.Compare(a.Position.Column, b.Position.Column))
}

// Error lists why a cell does not compile, from the top down.
type Error struct {
	Problems []Problem
	// Mentions are the earlier declarations that the cell names.
	Mentions []cellgraph.Key
}

func (e *Error) Error() string { return e.Problems[0].String() }
