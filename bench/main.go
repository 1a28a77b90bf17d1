// Bench times Sluice beside its peers and prints the ratios; "make bench" sets it up.
//
// Each file in _cells is a workload: a cell that declares run, given the folders inputs and data. The peers' timers
// are peers.py, tables.py and rsparse.R.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
)

var (
	sluice      = flag.String("sluice", "./sluice", "the executable to time")
	peers       = flag.String("peers", "", "the folder with the peers' python and Rscript; without it only Sluice is timed")
	inputs      = flag.String("inputs", "", "the folder that make_data.py wrote")
	data        = flag.String("data", "../shared/data", "the folder of public data sets")
	master      = flag.String("master", "", "a Spark master for Sluice and Spark both; without it each runs in one process")
	rounds      = flag.Int("rounds", 5, "how often Sluice and the quick peers take turns; the median counts")
	interpreted = flag.Bool("interpreted", false, "also time the workloads that have closures with --native off")
)

// timing is one line of the result.
type timing struct {
	workload, program string
	seconds           float64
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	workloads := flag.Args()
	if len(workloads) == 0 {
		files, _ := filepath.Glob("bench/_cells/*.go")
		for _, file := range files {
			workloads = append(workloads, strings.TrimSuffix(filepath.Base(file), ".go"))
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "workload\tprogram\tseconds\ttimes Sluice's")
	for _, workload := range workloads {
		log.Println("timing", workload)
		timings, err := inTurns(workload)
		if err != nil {
			log.Fatal(err)
		}
		for _, t := range timings {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%.3f\t%.1f\n", t.workload, t.program, t.seconds, t.seconds/timings[0].seconds)
		}
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

// inTurns gives each program's median, Sluice's first. A shared machine changes speed from one second to the next, so a
// short run says little. The slow peers, whose runs span such changes, have only the first round.
func inTurns(workload string) (medians []timing, _ error) {
	seconds := map[string][]float64{}
	for round := range max(1, *rounds) {
		ours, err := timeSluice(workload)
		if err != nil {
			return nil, err
		}
		theirs, err := timePeers(workload, round == 0)
		if err != nil {
			return nil, err
		}
		for _, t := range slices.Concat(ours, theirs) {
			if seconds[t.program] = append(seconds[t.program], t.seconds); round == 0 {
				medians = append(medians, t)
			}
		}
	}
	for i, t := range medians {
		medians[i].seconds = slices.Sorted(slices.Values(seconds[t.program]))[len(seconds[t.program])/2]
	}
	return medians, nil
}
