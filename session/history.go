package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/session/internal/script"
)

// entry is a cell as it ran.
type entry struct {
	number int
	code   string
}

// selection is what %history is asked for.
type selection struct {
	numbered bool
	last     int
	ranges   [][2]int
}

var historyWord = regexp.MustCompile(`^\s*(?:(-n)|-l(?:\s*(\d{1,9}))?|(\d{1,9})(?:-(\d{1,9}))?)(?:\s+|$)`)

func parseSelection(argument string) (selection, error) {
	s := selection{last: math.MaxInt}
	number := func(text string, otherwise int) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return otherwise
	}
	for argument != "" {
		m := historyWord.FindStringSubmatch(argument)
		switch {
		case m == nil:
			return s, errors.New("does not take " + strconv.Quote(argument))
		case m[1] != "":
			s.numbered = true
		case m[3] != "":
			from := number(m[3], 0)
			s.ranges = append(s.ranges, [2]int{from, number(m[4], from)})
		default:
			s.last = number(m[2], 10)
		}
		argument = argument[len(m[0]):]
	}
	return s, nil
}

func validSelection(argument string) error {
	_, err := parseSelection(argument)
	return err
}

func showHistory(_ context.Context, r *cellRun, d script.Directive) error {
	s, err := parseSelection(d.Argument)
	chosen := slices.DeleteFunc(slices.Clone(r.history), func(e entry) bool {
		within := func(bounds [2]int) bool { return bounds[0] <= e.number && e.number <= bounds[1] }
		return e.number == r.cell.Number || s.ranges != nil && !slices.ContainsFunc(s.ranges, within)
	})
	for _, e := range chosen[max(0, len(chosen)-s.last):] {
		code := strings.Trim(e.code, "\r\n")
		if s.numbered {
			code = fmt.Sprintf("%4d: %s", e.number, strings.ReplaceAll(code, "\n", "\n      "))
		}
		fmt.Println(code)
	}
	return err
}
