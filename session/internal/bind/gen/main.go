// Gen writes the generated parts of package bind, in whose folder it runs. With -check it writes nothing and fails
// if they are out of date. Run by the oldest supported Go, it writes the bindings; run by a later one, it writes what
// differs in that release.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime/debug"
	"strings"

	"github.com/sluice/sluice/internal/goruntime"
)

func main() {
	check := flag.Bool("check", false, "fail if a generated file is out of date")
	own := flag.Bool("own", false, "leave out the standard library and gonum, which seldom change")
	flag.Parse()
	// Nearly all that is allocated stays live, so collecting it is wasted time.
	debug.SetGCPercent(400)
	log.SetFlags(0)
	log.SetPrefix("gen: ")

	var groups []group
	switch release := goruntime.Release(); {
	case release == oldest && *own:
		groups = []group{sluice}
	case release == oldest:
		groups = []group{sluice, libraries}
	case *own:
		log.Fatalf("Sluice's own bindings are written by %s; set GOTOOLCHAIN to a version of it", oldest)
	default:
		later, err := differences(release)
		if err != nil {
			log.Fatal(err)
		}
		groups = []group{later}
	}
	var stale []string
	for _, g := range groups {
		outputs, err := generate(g)
		if err != nil {
			log.Fatal(err)
		}
		for _, out := range outputs {
			if out.current() {
				continue
			}
			stale = append(stale, out.name)
			if !*check {
				if err := out.write(); err != nil {
					log.Fatal(err)
				}
			}
		}
	}
	if *check && stale != nil {
		log.Fatalf("out of date: %s; run make generate", strings.Join(stale, ", "))
	}
}

func generate(g group) ([]output, error) {
	worlds := make([]*world, len(g.platforms))
	for i, platform := range g.platforms {
		var err error
		if worlds[i], err = load(g, platform); err != nil {
			return nil, fmt.Errorf("%s: %w", platform, err)
		}
	}
	entries, err := collect(g, worlds)
	if err != nil {
		return nil, err
	}
	stored, err := g.store(g, entries)
	if err != nil {
		return nil, err
	}
	outputs, err := writeSymbols(g, worlds)
	return append(outputs, stored...), err
}
