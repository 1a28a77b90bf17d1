package text

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// numbering maps distinct strings to their places in a list, and back.
type numbering struct {
	names   []string
	indices map[string]int
}

func number(names []string) (numbering, error) {
	n := numbering{names, make(map[string]int, len(names))}
	if len(names) == 0 {
		return n, errors.New("it is empty")
	}
	for i, name := range names {
		if n.indices[name] = i; len(n.indices) <= i {
			return n, fmt.Errorf("it has %q twice", name)
		}
	}
	return n, nil
}

func (n numbering) index(name string) int {
	if index, ok := n.indices[name]; ok {
		return index
	}
	return -1
}

// String lists the first few.
func (n numbering) String() string {
	const shown = 5
	var parts []string
	for _, name := range n.names[:min(shown, len(n.names))] {
		parts = append(parts, strconv.Quote(name))
	}
	if len(n.names) > shown {
		parts = append(parts, "...")
	}
	return strings.Join(parts, ", ")
}
