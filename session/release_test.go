//go:build go1.27

package session

import (
	"strings"
	"testing"
)

func TestGenericMethodsAcrossCells(t *testing.T) {
	n := newNotebook(t)
	n.expect("type bag[E any] struct{ items []E }\nb := bag[int]{[]int{1, 2}}", "")
	n.expect(`func (b bag[E]) Zero[Z any]() string { return fmt.Sprint(*new(Z), len(b.items)) }`, "")
	n.expect("func both() string { return b.Zero[bool]() + `, ` + b.Zero[int]() }\nfmt.Print(both())", "false 2, 0 2")
	n.expect(`func (b bag[E]) Zero[Z any]() string { return fmt.Sprintf("%T", *new(Z)) }`, "")
	n.expect("fmt.Print(both())", "bool, int")
	n.expect("fmt.Print(engine.Map(sc.Range(0, 1), func(int) string { return b.Zero[uint]() }).Collect())", "[uint] <nil>")
	// Earlier code keeps a method whose new constraint it does not meet.
	n.run(`func (b bag[E]) Zero[Z ~int]() string { return fmt.Sprint(Z(2) * 3) }`)
	n.expect("fmt.Print(both(), b.Zero[int]())", "bool, int6")
}

func TestNewPackagesHaveNamesAndDocs(t *testing.T) {
	n := newNotebook(t)
	n.expect("len(uuid.New().String())", "36")
	for code, want := range map[string]string{"uuid.New?": "UUID", "strings.CutLast?": "last instance of sep"} {
		if got := n.run(code); got.err != nil || !strings.Contains(got.String(), want) {
			t.Errorf("%s: got %v", code, got)
		}
	}
}
