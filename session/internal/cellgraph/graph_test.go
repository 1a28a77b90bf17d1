package cellgraph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// line makes one name from a number that the user edits, and from earlier names.
type line struct {
	name   string
	kind   Kind
	number int
	uses   []int
}

// model is a notebook whose values are the whole history of how they were made, so any that is old differs from what
// running the notebook from the top gives.
type model struct {
	lines []line
	// cells has the places of each cell's lines.
	cells [][]int
	// values has a variable's or constant's value, and a function's code with its constants filled in.
	values map[int]string
	graph  *Graph
	runs   int
}

func randomModel(random *rand.Rand) *model {
	m := &model{values: map[int]string{}, graph: New()}
	for range 3 + random.IntN(8) {
		var cell []int
		// As in Go, a cell's declarations come before its statements.
		kinds := []Kind{Fixed, Function, Variable, Variable}
		for _, kind := range slices.DeleteFunc(kinds, func(Kind) bool { return random.IntN(2) == 0 }) {
			l := line{name: fmt.Sprint("n", len(m.lines)), kind: kind}
			for i, earlier := range m.lines {
				if random.IntN(4) == 0 && (kind != Fixed || earlier.kind == Fixed) {
					l.uses = append(l.uses, i)
				}
			}
			cell, m.lines = append(cell, len(m.lines)), append(m.lines, l)
		}
		m.cells = append(m.cells, cell)
	}
	return m
}

func (m *model) evaluate(values map[int]string, i int) string {
	text := fmt.Sprint(m.lines[i].name, "=", m.lines[i].number)
	for _, used := range m.lines[i].uses {
		if m.lines[i].kind == Variable || m.lines[used].kind == Fixed {
			text += "(" + m.read(values, used) + ")"
		}
	}
	return fmt.Sprint(Hash(text))
}

// read calls a function, which looks up variables and other functions only now.
func (m *model) read(values map[int]string, i int) string {
	text := values[i]
	for _, used := range m.lines[i].uses {
		if m.lines[i].kind == Function && m.lines[used].kind != Fixed {
			text += "[" + m.read(values, used) + "]"
		}
	}
	return text
}

func (m *model) key(i int) Key {
	if m.lines[i].kind == Fixed { // Another value is another constant.
		return Key{Pos: int(Hash(m.values[i])>>2) + 1}
	}
	return Key{Pos: i + 1}
}

// run returns the names that the cell is warned of.
func (m *model) run(cell int) (noted []string) {
	var declarations []Declaration
	var statements []Statement
	code := ""
	for _, i := range m.cells[cell] {
		l := m.lines[i]
		m.values[i], code = m.evaluate(m.values, i), code+fmt.Sprint(l)
		var uses []Key
		for _, used := range l.uses {
			uses = append(uses, m.key(used))
		}
		switch text := Hash(fmt.Sprint(l)); l.kind {
		case Variable:
			// Every statement sets err too.
			statements = append(statements, Statement{Text: text, Reads: uses, Makes: []Target{{l.name, m.key(i)}, {"err", Key{Pos: -1}}}})
		case Fixed:
			text = Hash(m.values[i])
			fallthrough
		default:
			declarations = append(declarations, Declaration{Name: l.name, Key: m.key(i), Kind: l.kind, Text: text, Uses: uses})
		}
	}
	m.runs++
	r := m.graph.Begin(m.graph.Cell(fmt.Sprint("cell", cell), m.runs, code))
	r.Declare(Hash(code), declarations)
	for _, s := range statements {
		r.Execute(s)
	}
	r.End(true)
	return names(r.Notes())
}

func names(notes []Note) (list []string) {
	for _, note := range notes {
		if note.Name != "err" {
			list = append(list, note.Name)
		}
	}
	slices.Sort(list)
	return list
}

// old returns the names whose values are not those of a run from the top, or are made of such, and their cells.
func (m *model) old() (list []string, cells []int) {
	clean, fromNow := map[int]string{}, map[int]string{}
	for cell, lines := range m.cells {
		for _, i := range lines {
			clean[i], fromNow[i] = m.evaluate(clean, i), m.values[i]
			if clean[i] != m.values[i] || clean[i] != m.evaluate(fromNow, i) {
				list, cells, fromNow[i] = append(list, m.lines[i].name), append(cells, cell), "old"
			}
		}
	}
	slices.Sort(list)
	return list, slices.Compact(cells)
}

func TestStaleIsWhatARunFromTheTopWouldChange(t *testing.T) {
	warned := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 17))
		m := randomModel(random)
		for cell := range m.cells {
			m.run(cell)
		}
		for step := range 30 {
			cell := random.IntN(len(m.cells))
			if lines := m.cells[cell]; len(lines) > 0 && random.IntN(2) == 0 {
				m.lines[lines[random.IntN(len(lines))]].number = random.IntN(3) // Often that undoes an edit.
			}
			noted := m.run(cell)
			want, cells := m.old()
			if got := names(m.graph.Stale()); !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: stale %v, want %v", seed, step, got, want)
			}
			for _, i := range m.cells[cell] {
				if m.lines[i].kind == Variable && slices.Contains(want, m.lines[i].name) && noted == nil {
					t.Fatalf("seed %d, step %d: %s was made from something old, with no note", seed, step, m.lines[i].name)
				}
			}
			if warned += len(noted); slices.ContainsFunc(noted, func(name string) bool { return !slices.Contains(want, name) }) {
				t.Fatalf("seed %d, step %d: notes on %v, but only %v are old", seed, step, noted, want)
			}
			if random.IntN(5) > 0 {
				continue
			}
			var plan []int
			for _, c := range m.graph.Plan() {
				plan = append(plan, c.Serial()-1)
			}
			if !slices.Equal(plan, cells) {
				t.Fatalf("seed %d, step %d: the plan is %v, want %v", seed, step, plan, cells)
			}
			for _, cell := range plan {
				m.run(cell)
			}
			if left, _ := m.old(); left != nil || m.graph.Stale() != nil {
				t.Fatalf("seed %d, step %d: %v are old after the plan", seed, step, left)
			}
		}
	}
	if warned == 0 {
		t.Error("no cell used anything old")
	}
}

// set runs a cell of one statement.
func set(g *Graph, id, text, target string, reads ...string) {
	key := func(name string) Key { return Key{Pos: int(Hash(name)>>2) + 1} }
	s := Statement{Text: Hash(text), Makes: []Target{{target, key(target)}}}
	for _, name := range reads {
		s.Reads = append(s.Reads, key(name))
	}
	r := g.Begin(g.Cell(id, 0, text))
	r.Declare(Hash(text), nil)
	r.Execute(s)
	r.End(true)
}

func planned(g *Graph) (ids string) {
	for _, c := range g.Plan() {
		ids += c.ID
	}
	return ids
}

func TestCellsThatFeedEachOtherSettle(t *testing.T) {
	g := New()
	set(g, "A", "a := 1", "a")
	for range 3 {
		set(g, "B", "b = a + 1", "b", "a")
		set(g, "C", "a = b + 1", "a", "b")
	}
	if stale := g.Stale(); stale != nil {
		t.Fatalf("%v are stale with no edit", names(stale))
	}
	set(g, "B", "b = a + 2", "b", "a")
	if got := planned(g); got != "C" {
		t.Errorf("the plan is %q", got)
	}
	if set(g, "C", "a = b + 1", "a", "b"); g.Stale() != nil {
		t.Errorf("%v are stale after the plan", names(g.Stale()))
	}
}

func TestAPlanGivesEachCellTheNamesItHad(t *testing.T) {
	g := New()
	set(g, "R", "rate := 1", "rate")
	set(g, "A", "n := 1", "n")
	set(g, "B", "p := n * rate", "p", "n", "rate")
	set(g, "C", "n := 2", "n")
	set(g, "D", "q := n * rate", "q", "n", "rate")
	set(g, "E", "n := 3", "n")
	set(g, "R", "rate := 2", "rate")
	if kept, _ := g.Bystanders(g.Plan()); planned(g) != "ABCD" || !slices.Equal(kept, []string{"n"}) {
		t.Errorf("the plan is %q, and keeps %v", planned(g), kept)
	}
}

func TestAPlanFollowsUseAndNotAge(t *testing.T) {
	g := New()
	set(g, "R", "rate := 1", "rate")
	set(g, "B", "total := rate", "total", "rate")
	set(g, "A", "price := rate", "price", "rate")
	set(g, "B", "total := price", "total", "price")
	if set(g, "R", "rate := 2", "rate"); planned(g) != "AB" {
		t.Errorf("the plan is %q", planned(g))
	}
}

// BenchmarkCell times an unchanged cell at the end of a chain.
func BenchmarkCell(b *testing.B) {
	for _, earlier := range []int{10, 10_000} {
		b.Run(fmt.Sprint("after", earlier), func(b *testing.B) {
			g := New()
			for i := range earlier {
				set(g, fmt.Sprint(i), "", fmt.Sprint("v", i+1), fmt.Sprint("v", i))
			}
			for last := fmt.Sprint("v", earlier); b.Loop(); {
				set(g, "last", "", "x", last)
			}
		})
	}
}
