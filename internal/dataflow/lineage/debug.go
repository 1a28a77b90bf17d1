package lineage

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// DebugString lists the lineage by stage, from d back to the sources. Data sets refer to each other by ID and are not
// nested, so the text grows in step with the graph, however deep or shared that is.
func (d *Dataset) DebugString() string {
	if d.Err != nil {
		return d.String()
	}
	lines, _ := d.Outline(math.MaxInt)
	return strings.Join(lines, "\n")
}

// Outline returns the lines of DebugString for at most limit data sets, and whether those are all.
func (d *Dataset) Outline(limit int) (lines []string, whole bool) {
	seen := map[*Dataset]bool{}
	for ends := []*Dataset{d}; len(ends) > 0; ends = ends[1:] {
		if !seen[ends[0]] && len(seen) < limit {
			lines = append(lines, fmt.Sprintf("stage ending at #%d", ends[0].ID))
		}
		for todo := []*Dataset{ends[0]}; len(todo) > 0; {
			next := todo[len(todo)-1]
			if todo = todo[:len(todo)-1]; seen[next] {
				continue
			}
			if len(seen) == limit {
				return lines, false
			}
			seen[next] = true
			plan := next.Plan()
			lines = append(lines, next.debugLine(plan))
			for _, parent := range slices.Backward(plan.Parents) {
				todo = append(todo, parent)
			}
			for _, s := range plan.Shuffles {
				ends = append(ends, s.Parent)
			}
		}
	}
	return lines, true
}

func (d *Dataset) debugLine(plan *Plan) string {
	line := fmt.Sprintf("  #%d %s, %d partition", d.ID, d.Describe(), d.Partitions)
	if d.Partitions != 1 {
		line += "s"
	}
	var inputs []string
	for _, parent := range plan.Parents {
		inputs = append(inputs, fmt.Sprintf("#%d", parent.ID))
	}
	for _, s := range plan.Shuffles {
		inputs = append(inputs, fmt.Sprintf("the stage of #%d", s.Parent.ID))
	}
	if len(inputs) > 0 {
		line += ", from " + strings.Join(inputs, ", ")
	}
	if cache := d.Cache(); cache != nil {
		line += fmt.Sprintf(" [%v, %d cached]", cache.Level, cache.Usage().Blocks)
	}
	if plan.Checkpoint != nil {
		line += " [checkpointed]"
	}
	return line
}
