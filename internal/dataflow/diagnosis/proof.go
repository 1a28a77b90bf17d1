package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// proof is a finding that an edit has dropped. It is reported as fixed once the cells that showed the mistake have
// run again without it.
type proof struct {
	key
	source string
	// turn is that of the edit.
	turn int
	// cells took part in the mistake, and those that are awaited have to run again.
	cells, awaited []*cell
	before         work
	// held is the size of what was cached in vain.
	held int64
	// announce says that the user knows the finding, and has not been told what to run.
	announce bool
}

func (t *Tracker) expectProof(g *group, claims []*claim, edited *cell, turn int) {
	const most = 50
	p := &proof{key: g.key, source: g.mark.Source(), turn: turn, awaited: []*cell{edited}, announce: g.seen}
	if g.kind == MissingUnpersist || g.kind == UnnecessaryPersist || g.kind == LaggingUnpersist {
		p.held = g.bytes
	}
	for _, c := range claims {
		for _, involved := range c.cells() {
			if involved.latest != nil && !slices.Contains(p.cells, involved) {
				p.cells = append(p.cells, involved)
			}
		}
	}
	slices.SortFunc(p.cells, func(a, b *cell) int { return cmp.Compare(a.Serial, b.Serial) })
	for _, c := range p.cells {
		if p.before.add(c.latest.work); c.Serial > edited.Serial || c != edited && !slices.Contains(p.cells, edited) {
			p.awaited = append(p.awaited, c)
		}
	}
	t.proofs = slices.DeleteFunc(t.proofs, func(other *proof) bool { return other.key == p.key })
	t.proofs = append(t.proofs[max(0, len(t.proofs)+1-most):], p)
}

// recurs reports whether one of the findings is the proof's again. The line may have been rewritten, unless it is
// that of another finding which the edit dropped.
func (t *Tracker) recurs(p *proof, standing []*group) bool {
	return slices.ContainsFunc(standing, func(g *group) bool {
		if g.kind != p.kind || len(g.members) == 0 || g.turn < p.turn && g.key != p.key {
			return false
		}
		source := g.mark.Source()
		claimed := slices.ContainsFunc(t.proofs, func(other *proof) bool { return other.kind == g.kind && other.source == source })
		shared := slices.ContainsFunc(g.members[0].cells(), func(c *cell) bool { return slices.Contains(p.cells, c) })
		return shared && (source == p.source || !claimed)
	})
}

// prove returns what there is to say of the findings that edits have dropped.
func (t *Tracker) prove(standing []*group) (lines []string) {
	var waiting, fixed []*proof
	var toRun []*cell
	var doubtful []string
	for _, p := range t.proofs {
		missing := slices.DeleteFunc(slices.Clone(p.awaited), func(c *cell) bool { return c.latest.turn >= p.turn && c.latest.succeeded })
		switch {
		case t.recurs(p, standing):
		case len(missing) == 0:
			fixed = append(fixed, p)
		default:
			if waiting = append(waiting, p); p.announce && t.run.succeeded {
				p.announce, toRun, doubtful = false, append(toRun, missing...), append(doubtful, p.kind.String())
			}
		}
	}
	if t.proofs = waiting; fixed != nil {
		lines = append(lines, measure(fixed))
	}
	if toRun != nil {
		slices.SortFunc(toRun, func(a, b *cell) int { return cmp.Compare(a.Serial, b.Serial) })
		var numbers []int
		for _, c := range slices.Compact(toRun) {
			numbers = append(numbers, c.Number)
		}
		lines = append(lines, Wrap(fmt.Sprintf("note: to measure what this edit does for the %s, run %s again",
			Series(slices.Compact(doubtful)), Cells(numbers)), "  "))
	}
	return lines
}

// measure compares the work of the cells that took part in the mistakes, before and after.
func measure(fixed []*proof) string {
	var kinds []string
	var after work
	var held int64
	slices.SortStableFunc(fixed, func(a, b *proof) int { return cmp.Compare(a.kind, b.kind) })
	for _, p := range fixed {
		kinds, held = append(kinds, p.kind.String()), held+p.held
	}
	widest := slices.MaxFunc(fixed, func(a, b *proof) int { return len(a.cells) - len(b.cells) })
	for _, c := range widest.cells {
		after.add(c.latest.work)
	}
	spell := func(w work, vain int64) string {
		text := fmt.Sprintf("%s computed, %s, %s of rows", Plural(w.partitions, "partition"), Duration(w.time.Round(time.Microsecond)), Size(w.bytes))
		if held > 0 {
			text += ", " + Size(vain) + " cached in vain"
		}
		return text
	}
	return fmt.Sprintf("fixed: %s\n  before: %s\n  after:  %s", Series(slices.Compact(kinds)), spell(widest.before, held), spell(after, 0))
}

// Series gives "a", "a and b" or "a, b and c".
func Series(items []string) string {
	if n := len(items); n > 1 {
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

// Cells gives "cell 2" or "cells 2 and 5", and only counts those past the first few.
func Cells(numbers []int) string {
	const most = 6
	var items []string
	for _, n := range numbers[:min(len(numbers), most)] {
		items = append(items, strconv.Itoa(n))
	}
	if len(numbers) > most {
		items = append(items, fmt.Sprint(len(numbers)-most, " more"))
	}
	if len(items) == 1 {
		return "cell " + items[0]
	}
	return "cells " + Series(items)
}
