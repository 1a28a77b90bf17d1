package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The tutorial's Go blocks run as cells, and print each line of its other blocks, in order.
func TestTutorial(t *testing.T) {
	var script string
	var lines []string
	for _, block := range regexp.MustCompile("(?s)```(go)?\n(.*?)```").FindAllStringSubmatch(readFile(t, "docs/tutorial.md"), -1) {
		if block[1] == "go" {
			script += "// %%\n" + block[2]
		} else {
			lines = append(lines, strings.Split(strings.TrimSpace(block[2]), "\n")...)
		}
	}
	dir := t.TempDir()
	cmd := sluice(t, "run", writeFile(t, filepath.Join(dir, "tutorial.go"), script))
	cmd.Dir = dir
	printed := finish(t, cmd, 0).stdout
	for _, line := range lines {
		_, rest, found := strings.Cut(printed, line)
		if !found {
			t.Fatalf("%q is missing from:\n%s", line, printed)
		}
		printed = rest
	}
	wantContains(t, readFile(t, filepath.Join(dir, "orders.csv")), "Oslo,", "Lima,", "Pune,")
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		for _, found := range link.FindAllStringSubmatch(readFile(t, page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if !strings.Contains(found[1], ".") && anchor == "" {
				continue // It is a call of a generic function.
			}
			text, err := os.ReadFile(target)
			exists := err == nil && anchor == ""
			for _, h := range heading.FindAllStringSubmatch(string(text), -1) {
				exists = exists || anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
			}
			if !exists {
				t.Errorf("%s: %s leads nowhere", page, found[0])
			}
		}
	}
}
