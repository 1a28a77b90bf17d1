package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/session/internal/cellgraph"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/script"
)

// reason completes a sentence that begins with the stale name.
func reason(n cellgraph.Note) string {
	verb := "was made with"
	if n.Kind != cellgraph.Variable {
		verb = "uses"
	}
	var origin string
	switch n.Reason {
	case cellgraph.Edited:
		return fmt.Sprintf("%s an earlier %s", verb, n.Cause)
	case cellgraph.Deleted:
		origin = "comes from a cell that has been deleted"
	case cellgraph.Removed:
		origin = fmt.Sprintf("comes from code that cell %d no longer has", n.Cell.Number)
	case cellgraph.Failed:
		origin = fmt.Sprintf("is from before cell %d was edited and failed", n.Cell.Number)
	}
	if n.Cause == n.Name {
		return origin
	}
	return fmt.Sprintf("%s %s, which %s", verb, n.Cause, origin)
}

func remedy(n cellgraph.Note) string {
	switch cells := n.Mend(); {
	case cells == nil:
		return ""
	case cells[0].ID == "":
		return fmt.Sprintf("; %%refresh runs %s again", cellNames(cells))
	default:
		return fmt.Sprintf("; run %s again, or %%refresh", cellNames(cells))
	}
}

func cellNames(cells []*cellgraph.Cell) string {
	var numbers []int
	for _, c := range cells {
		numbers = append(numbers, c.Number)
	}
	return diagnosis.Cells(numbers)
}

const nothingStale = "Nothing is out of date."

func listStale(_ context.Context, r *cellRun, _ script.Directive) error {
	r.trail.Commit()
	var rows []string
	for _, note := range r.graph.Stale() {
		rows = append(rows, note.Name+"\t"+reason(note))
	}
	if rows == nil {
		fmt.Println(nothingStale)
		return nil
	}
	fmt.Print(columns(rows))
	if plan := r.graph.Plan(); plan != nil {
		fmt.Printf("%%refresh runs %s again.\n", cellNames(plan))
	}
	return nil
}

func refresh(ctx context.Context, r *cellRun, d script.Directive) error {
	if r.refreshed {
		return nil
	}
	r.trail.Commit()
	plan := slices.DeleteFunc(r.graph.Plan(), func(c *cellgraph.Cell) bool { return c == r.place })
	for _, c := range plan {
		if directives, _ := script.Split(c.Code); slices.ContainsFunc(directives, named("%reset")) {
			return fmt.Errorf("cell %d has to run again, and has a %%reset; run it yourself", c.Number)
		}
	}
	if failure := r.endDiagnosis(true); failure != nil {
		return failure
	}
	if failure := r.runAgain(plan); failure != nil {
		return failure
	}
	if len(plan) > 0 && r.graph.Stale() == nil {
		return nil
	}
	return listStale(ctx, r, d)
}

// runAgain runs cells under their own names, with their output under this one.
func (r *cellRun) runAgain(plan []*cellgraph.Cell) *Error {
	bystanders, restored := r.graph.Bystanders(plan)
	r.tellWorkers(keeping{bystanders})
	restore := keep(r.scope, r.linker, bystanders)
	defer func() {
		restore()
		r.tellWorkers(restoring{})
		restored()
	}()
	for i, c := range plan {
		fmt.Printf("Running cell %d again.\n", c.Number)
		cell := r.cell
		cell.Code, cell.Number, cell.Replace = c.Code, c.Number, nil
		if c.Replaced != nil {
			_, goOnly := script.Split(c.Code)
			cell.Code = check.Omit(c.Code, goOnly, c.Replaced)
		}
		again := r.newRun(r.ctx, cell, c)
		again.refreshed = true
		if failure := again.conclude(again.run()); failure != nil {
			stop := fmt.Sprintf("%%refresh stopped at cell %d", c.Number)
			if rest := plan[i+1:]; len(rest) > 0 {
				stop += ", before " + cellNames(rest)
			}
			failure.Traceback = append(failure.Traceback, stop)
			return failure
		}
		again.showResult()
	}
	return nil
}
