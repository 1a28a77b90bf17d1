package display

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/output/render"
)

// A node describes a data set, or several that are folded.
type node struct {
	id       int // of the first
	count    int
	operator string // with the count, if folded
	name     string
	detail   string
	site     string
	marks    []mark
}

type mark struct {
	text  string
	color color.RGBA
}

func newNode(group []*vertex, elided bool) node {
	first, last := group[0], group[len(group)-1]
	n := node{id: first.ID, count: len(group), marks: marksOf(group)}
	if elided {
		n.operator, n.detail = counted(n.count, "more data set"), "too many kinds to draw"
		return n
	}
	n.operator, n.site, n.name = first.Operator, first.site, namesOf(group)
	n.detail = fmt.Sprintf("#%d", first.ID)
	if n.count > 1 {
		n.operator += " ×" + grouped(n.count)
		n.detail += fmt.Sprintf(" … #%d", last.ID)
	}
	if !slices.ContainsFunc(group, func(v *vertex) bool { return v.Partitions != first.Partitions }) {
		n.detail += " · " + counted(first.Partitions, "partition")
	}
	return n
}

// namesOf gives the first and the last name in a group.
func namesOf(group []*vertex) string {
	var names []string
	for _, v := range group {
		if name := v.Name(); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	first, last := names[0], names[len(names)-1]
	if first == last {
		return `"` + render.Label(first, 36) + `"`
	}
	return `"` + render.Label(first, 16) + `" … "` + render.Label(last, 16) + `"`
}

func marksOf(group []*vertex) []mark {
	var cached, empty, checkpointed, recomputed, recomputes, blocks, partitions int
	var bytes int64
	for _, v := range group {
		if cache := v.Cache(); cache != nil {
			if usage := cache.Usage(); usage.Blocks == 0 {
				empty++
			} else {
				cached, blocks, partitions = cached+1, blocks+usage.Blocks, partitions+v.Partitions
				bytes += usage.Memory + usage.Disk
			}
		}
		if v.plan.Checkpoint != nil {
			checkpointed++
		}
		if n := v.Engine.(interface{ Tracker() *diagnosis.Tracker }).Tracker().Recomputes(v.Dataset); n > 0 {
			recomputed, recomputes = recomputed+1, recomputes+n
		}
	}
	var marks []mark
	add := func(n int, c color.RGBA, text string) {
		if len(group) > 1 {
			text = grouped(n) + " " + text
		}
		if n > 0 {
			marks = append(marks, mark{text, c})
		}
	}
	held := "cached"
	if bytes > 0 { // An event log may have no sizes.
		held += ", " + render.ByteSize(float64(bytes))
	}
	if blocks < partitions {
		held += fmt.Sprintf(" in %s of %s", grouped(blocks), counted(partitions, "partition"))
	}
	add(cached, green, held)
	add(empty, muted, "persisted, empty")
	add(checkpointed, blue, "checkpointed")
	add(recomputed, alarm, "recomputed, "+counted(recomputes, "partition"))
	return marks
}
