// Gen writes the generated parts of package bind, in whose folder it runs. With -check it writes nothing and fails
// if they are out of date.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime/debug"
	"strings"
)

func main() {
	check := flag.Bool("check", false, "fail if a generated file is out of date")
	own := flag.Bool("own", false, "leave out the standard library and gonum, which seldom change")
	flag.Parse()
	// Nearly all that is allocated stays live, so collecting it is wasted time.
	debug.SetGCPercent(400)
	log.SetFlags(0)
	log.SetPrefix("gen: ")

	groups := []group{sluice, libraries}
	if *own {
		groups = groups[:1]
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
	entries, err := collect(worlds)
	if err != nil {
		return nil, err
	}
	stored, err := g.store(entries)
	if err != nil {
		return nil, err
	}
	outputs, err := writeSymbols(g, worlds)
	return append(outputs, stored...), err
}
