package matrix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/reuse"
)

// Explain lists the operations that x is made of, with how often each file has been parsed and what is decided about
// persisting each, given the consumers so far. It runs no job, and its format is for people and may change.
func (x Matrix) Explain() string {
	if x.failure() != nil {
		return x.String()
	}
	root := x.node().Logical
	decisions := map[*reuse.Node]reuse.Decision{}
	for _, d := range x.runtime().Decide(root) {
		decisions[d.Node] = d
	}
	numbers := map[*reuse.Node]int{}
	for todo := []*reuse.Node{root}; len(todo) > 0; todo = todo[1:] {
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
		if verdict := verdict(n, decisions[n]); verdict != "" {
			line += "\n     " + verdict
		}
		lines = append(lines, line)
	}
	if !x.runtime().AutoPersists() {
		lines = append(lines, "automatic persistence is off")
	}
	return strings.Join(lines, "\n")
}

func dataset(n *reuse.Node) *lineage.Dataset { return n.Value.(*lineage.Dataset) }

func verdict(n *reuse.Node, d reuse.Decision) string {
	switch cache := dataset(n).Cache(); {
	case cache != nil && cache.Reason != "":
		return fmt.Sprintf("kept at %v, because %s", cache.Level, cache.Reason)
	case cache != nil:
		return fmt.Sprintf("kept at %v, as asked", cache.Level)
	case dataset(n).Settled.Load():
		return "released"
	case d.Marked:
		return "marked to be kept, because " + d.Reason
	case d.Node != nil:
		return "not kept, because " + d.Reason
	}
	return ""
}
