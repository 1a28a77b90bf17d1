package session

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/sluice/sluice/internal/output/render"
	"github.com/sluice/sluice/session/internal/complete"
	"github.com/sluice/sluice/session/internal/script"
	"github.com/sluice/sluice/session/internal/timing"
)

// columns aligns rows whose cells are divided by tabs.
func columns(rows []string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	// A strings.Builder takes every write.
	_, _ = fmt.Fprintln(w, strings.Join(rows, "\n"))
	_ = w.Flush()
	return text.String()
}

func listNames(_ context.Context, r *cellRun, d script.Directive) error {
	wanted := strings.Fields(d.Argument)
	var rows []string
	for _, object := range r.scope.Declared() {
		m := complete.Describe(object)
		if len(wanted) == 0 || slices.Contains(wanted, m.Kind) || slices.Contains(wanted, m.Signature) || d.Argument == m.Signature {
			rows = append(rows, m.Text+"\t"+m.Kind+"\t"+m.Signature)
		}
	}
	switch {
	case rows != nil:
		fmt.Print(columns(rows))
	case len(wanted) == 0:
		fmt.Println("Nothing is declared.")
	default:
		fmt.Printf("Nothing of the kind or type %s is declared.\n", d.Argument)
	}
	return nil
}

func onlyForce(argument string) error {
	if argument != "" && argument != "-f" {
		return fmt.Errorf("forgets everything, and does not take %q", argument)
	}
	return nil
}

func reset(_ context.Context, r *cellRun, _ script.Directive) error {
	r.scope.Reset()
	r.linker.Reset()
	r.trail.Commit()
	r.graph.Reset()
	r.predeclare(usualName)
	r.tellWorkers(forgetting{})
	r.sc.UnpersistAll()
	r.sc.ClearFindings()
	debug.FreeOSMemory()
	return nil
}

func showStorage(_ context.Context, r *cellRun, _ script.Directive) error {
	sc := r.inUse()
	if persisted := sc.PersistentRDDs(); len(persisted) > 0 {
		r.cell.show(render.Value(persisted))
		return nil
	}
	kept := sc.Storage()
	size := func(n int64) string { return render.ByteSize(float64(n)) }
	fmt.Printf("Nothing is persisted; shuffle output %s, checkpoints %s\n", size(kept.ShuffleBytes), size(kept.CheckpointBytes))
	return nil
}

const usualJobCount = 10

func jobCount(argument string) (int, error) {
	if argument == "" {
		return usualJobCount, nil
	}
	n, err := strconv.Atoi(argument)
	if err != nil || n < 1 {
		return 0, errors.New("takes a count of 1 or more")
	}
	return n, nil
}

func validJobCount(argument string) error {
	_, err := jobCount(argument)
	return err
}

func showJobs(_ context.Context, r *cellRun, d script.Directive) error {
	n, err := jobCount(d.Argument)
	jobs := r.inUse().Jobs()
	if len(jobs) == 0 {
		fmt.Println("No job has run.")
		return err
	}
	rows := []string{"ID\tAction\tSite\tStages\tTasks\tTime\tOutcome"}
	for _, job := range jobs[max(0, len(jobs)-n):] {
		outcome := "done"
		if job.Error != "" {
			outcome, _, _ = strings.Cut("failed: "+job.Error, "\n")
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%v\t%d\t%d\t%s\t%s",
			job.ID, job.Action, job.Site, job.Stages, job.Tasks, timing.Spell(job.Duration.Seconds()), outcome))
	}
	fmt.Print(columns(rows))
	if len(jobs) > n {
		fmt.Printf("The last %d of %d; %%jobs %[2]d shows them all.\n", n, len(jobs))
	}
	return err
}
