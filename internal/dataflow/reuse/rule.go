// Package reuse decides which values of a plan are worth keeping. It is the read-checkpoint rule of Apache SystemDS,
// where a checkpoint is a cache at memory-and-disk. docs/matrices.md states the rule.
package reuse

import (
	"fmt"
	"slices"
	"sync/atomic"
)

// Op is what a node does.
type Op int

// A persistent read or write is of a file, and a transient one is of a variable.
const (
	Compute Op = iota
	PersistentRead
	PersistentWrite
	TransientRead
	TransientWrite
)

// Data is the type of a value.
type Data int

// A frame is any data set of records.
const (
	Scalar Data = iota
	Frame
	Matrix
	Tensor
)

// Node is an operation of a plan. Its exported fields are fixed before it is linked.
type Node struct {
	Op      Op
	Data    Data
	Format  string // Of a file.
	Reblock bool
	// Label describes the node, and Value is what computes it. The rule looks at neither.
	Label func() string
	Value any

	inputs []*Node
	// Consumers are counted and not listed, so that a node keeps none of them alive.
	operations, variables atomic.Int64
}

// Link makes n a consumer of its inputs, once for each time that one is named, and returns n.
func (n *Node) Link(inputs ...*Node) *Node {
	n.inputs = inputs
	for _, input := range inputs {
		if n.Op == TransientWrite {
			input.variables.Add(1)
		} else {
			input.operations.Add(1)
		}
	}
	return n
}

// Inputs returns what Link was given.
func (n *Node) Inputs() []*Node { return n.inputs }

// Assigned reports whether a transient write consumes n.
func (n *Node) Assigned() bool { return n.variables.Load() > 0 }

func (n *Node) candidate() bool {
	if n.Op == PersistentRead && n.Data == Frame && n.Format != "text" && n.Format != "mm" {
		return false
	}
	return n.Reblock || n.Op == PersistentRead && n.Data == Matrix
}

// Decision is the verdict on a candidate.
type Decision struct {
	Node   *Node
	Marked bool
	Reason string
}

func (n *Node) decide() Decision {
	switch operations := n.operations.Load(); {
	case n.Assigned():
		return Decision{n, true, "it is assigned to a variable"}
	case operations == 0:
		return Decision{n, true, "it has no consumer yet"}
	case operations == 1:
		return Decision{n, false, "its only consumer is one operation"}
	default:
		return Decision{n, true, fmt.Sprintf("it has %d consumers", operations)}
	}
}

// Decide walks from the roots towards the inputs, and stops at each candidate, marked or not.
func Decide(roots []*Node, enabled bool) (decisions []Decision) {
	seen := map[*Node]bool{}
	for todo := slices.Clone(roots); enabled && len(todo) > 0; todo = todo[1:] {
		n := todo[0]
		switch {
		case seen[n]:
		case n.candidate():
			decisions = append(decisions, n.decide())
		default:
			todo = append(todo, n.inputs...)
		}
		seen[n] = true
	}
	return decisions
}

// Loop is what a loop does with the variables that exist before it.
type Loop struct {
	Reads          map[string]Data
	Updates        []string
	InsideParallel bool
}

// LoopReason is why a variable that BeforeLoop names is marked.
const LoopReason = "a loop reads it and never assigns it"

// BeforeLoop returns the variables to mark before a loop starts, in order of name.
func BeforeLoop(loop Loop) (names []string) {
	for name, data := range loop.Reads {
		if (data == Matrix || data == Tensor) && !loop.InsideParallel && !slices.Contains(loop.Updates, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
