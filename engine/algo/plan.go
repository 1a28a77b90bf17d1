package algo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/reuse"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// Plan is a data set as a value of a library, such as a matrix, that the engine may persist unasked.
//
// The rule is the read-checkpoint rule of Apache SystemDS. It walks from each action and each of a session's variables
// towards the sources, and stops at the first candidate. It keeps that if a variable holds it, or if two or more
// operations or actions consume it, and releases it once nothing can read it.
type Plan struct{ Dataset Dataset }

// Operation describes how a value is made.
type Operation struct {
	// Label names it for [Plan.Explain].
	Label func() string
	// Candidate means that the value is worth keeping if it is reused, as that of parsing a file is.
	Candidate bool
	// Inputs are the values that it consumes, each as often as it does.
	Inputs []Plan
}

// Enter puts a new data set under the rule. It returns the data set's [Err].
func (p Plan) Enter(o Operation) error {
	n := lineage.Of(p.Dataset)
	if n.Err != nil {
		return n.Err
	}
	var inputs []*reuse.Node
	for _, input := range o.Inputs {
		inputs = append(inputs, lineage.Of(input.Dataset).Logical)
	}
	scheduler.Of(n).Enrol(n.Dataset, (&reuse.Node{Data: reuse.Matrix, Reblock: o.Candidate, Label: o.Label}).Link(inputs...))
	return nil
}

// Consume counts an action that is about to run on an entered value, and persists what the rule then keeps.
func (p Plan) Consume() {
	n := lineage.Of(p.Dataset)
	scheduler.Of(n).PersistReused(new(reuse.Node).Link(n.Logical))
}

// Persist takes an entered value out of the rule's hands, and gives it the user's level.
func (p Plan) Persist(level engine.Level) {
	n := lineage.Of(p.Dataset)
	automatic := n.Automatic()
	if n.Settled.Store(true); automatic {
		scheduler.Of(n).Sweep(n.Dataset)
	}
	if level != engine.NotPersisted || n.Cache() != nil {
		scheduler.Persist(n, storage.Level(level))
	}
}

// Explain lists the operations that an entered value is made of, with what is decided about each. It runs no job.
func (p Plan) Explain() string {
	root := lineage.Of(p.Dataset)
	rt := scheduler.Of(root)
	decisions := map[*reuse.Node]reuse.Decision{}
	for _, d := range rt.Decide(root.Logical) {
		decisions[d.Node] = d
	}
	numbers := map[*reuse.Node]int{}
	for todo := []*reuse.Node{root.Logical}; len(todo) > 0; todo = todo[1:] {
		if numbers[todo[0]] == 0 {
			numbers[todo[0]], todo = 1, append(todo, todo[0].Inputs()...)
		}
	}
	var lines []string
	for i, n := range slices.SortedFunc(maps.Keys(numbers), func(a, b *reuse.Node) int { return dataset(a).ID - dataset(b).ID }) {
		numbers[n] = i + 1
		line := fmt.Sprintf("m%d = %s", i+1, n.Label())
		for k, input := range n.Inputs() {
			line += fmt.Sprintf("%s m%d", []string{" of", " and"}[min(k, 1)], numbers[input])
		}
		if verdict := verdict(dataset(n), decisions[n]); verdict != "" {
			line += "\n     " + verdict
		}
		lines = append(lines, line)
	}
	if !rt.AutoPersists() {
		lines = append(lines, "automatic persistence is off")
	}
	return strings.Join(lines, "\n")
}

func dataset(n *reuse.Node) *lineage.Dataset { return n.Value.(*lineage.Dataset) }

func verdict(value *lineage.Dataset, d reuse.Decision) string {
	switch cache := value.Cache(); {
	case cache != nil && cache.Reason != "":
		return fmt.Sprintf("kept at %v, because %s", cache.Level, cache.Reason)
	case cache != nil:
		return fmt.Sprintf("kept at %v, as asked", cache.Level)
	case value.Settled.Load():
		return "released"
	case d.Marked:
		return "marked to be kept, because " + d.Reason
	case d.Node != nil:
		return "not kept, because " + d.Reason
	}
	return ""
}
