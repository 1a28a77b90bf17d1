package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func timePeers(workload string, slowToo bool) (timings []timing, err error) {
	if *peers == "" {
		return nil, nil
	}
	var lines string
	if slowToo {
		env := []string{"SLUICE_DATA=" + absolute(*data), "SLUICE_MASTER=" + *master}
		lines, err = output(env, filepath.Join(*peers, "python"), "bench/peers.py", *inputs, workload)
	}
	if err == nil && *master == "" {
		var more string
		more, err = output(nil, filepath.Join(*peers, "python"), "bench/tables.py", *inputs, workload)
		lines += more
	}
	if err == nil && *master == "" && strings.HasPrefix(workload, "als-") {
		var more string
		more, err = output([]string{"OPENBLAS_NUM_THREADS=1"}, filepath.Join(*peers, "Rscript"), "bench/rsparse.R", *inputs, workload)
		lines += more
	}
	for line := range strings.Lines(lines) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == workload {
			seconds, _ := strconv.ParseFloat(fields[2], 64)
			timings = append(timings, timing{workload, fields[1], seconds})
		}
	}
	if err == nil && *master == "" && workload == "word-count" {
		var loop timing
		loop, err = plainWordCount()
		timings = append(timings, loop)
	}
	return timings, err
}

// plainWordCount is what one would write in Go without an engine, on one core.
func plainWordCount() (timing, error) {
	best := timing{"word-count", "plain Go loop", math.Inf(1)}
	for range 2 {
		start := time.Now()
		text, err := os.ReadFile(filepath.Join(*inputs, "words.txt"))
		if err != nil {
			return best, err
		}
		counts := map[string]int{}
		for word := range strings.FieldsSeq(string(text)) {
			counts[word]++
		}
		best.seconds = min(best.seconds, time.Since(start).Seconds())
	}
	return best, nil
}

func output(env []string, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	return string(out), nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
