package check

import (
	"cmp"
	"fmt"
	"go/token"
)

// Problem is one complaint about a cell.
type Problem struct {
	Position token.Position
	Message  string
}

func (p Problem) String() string { return fmt.Sprintf("%v: %s", p.Position, p.Message) }

func byPosition(a, b Problem) int {
	return cmp.Or(cmp.Compare(a.Position.Line, b.Position.Line), cmp.Compare(a.Position.Column, b.Position.Column))
}

// Error lists why a cell does not compile, from the top down.
type Error struct{ Problems []Problem }

func (e *Error) Error() string { return e.Problems[0].String() }
