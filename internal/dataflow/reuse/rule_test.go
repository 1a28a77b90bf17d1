package reuse

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
)

var (
	ops = map[string]Op{
		"compute": Compute, "persistentRead": PersistentRead, "persistentWrite": PersistentWrite,
		"transientRead": TransientRead, "transientWrite": TransientWrite,
	}
	kinds = map[string]Data{"scalar": Scalar, "frame": Frame, "matrix": Matrix, "tensor": Tensor}
)

func TestSystemDSCases(t *testing.T) {
	var file struct {
		Cases []struct {
			Name          string
			SparkMode     bool
			Roots, Marked []string
			Nodes         []struct {
				ID, Op, DataType, Format string
				RequiresReblock          bool
				Inputs                   []string
			}
		}
		LoopCases []struct {
			Name                            string
			Reads                           map[string]string
			Updates, CheckpointedBeforeLoop []string
			InsideParfor                    bool
		}
	}
	text, err := os.ReadFile("testdata/read_checkpoint_cases.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &file); err != nil || len(file.Cases) == 0 || len(file.LoopCases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range file.Cases {
		byID := map[string]*Node{}
		find := func(ids []string) (nodes []*Node) {
			for _, id := range ids {
				nodes = append(nodes, byID[id])
			}
			return nodes
		}
		for _, n := range c.Nodes {
			node := &Node{Op: ops[n.Op], Data: kinds[n.DataType], Format: n.Format, Reblock: n.RequiresReblock, Value: n.ID}
			byID[n.ID] = node.Link(find(n.Inputs)...)
		}
		var marked []string
		for _, d := range Decide(find(c.Roots), c.SparkMode) {
			if d.Marked {
				marked = append(marked, d.Node.Value.(string))
			}
		}
		if slices.Sort(marked); !slices.Equal(marked, c.Marked) {
			t.Errorf("%s: marked %v, want %v", c.Name, marked, c.Marked)
		}
	}
	for _, c := range file.LoopCases {
		loop := Loop{Reads: map[string]Data{}, Updates: c.Updates, InsideParallel: c.InsideParfor}
		for name, kind := range c.Reads {
			loop.Reads[name] = kinds[kind]
		}
		if got := BeforeLoop(loop); !slices.Equal(got, c.CheckpointedBeforeLoop) {
			t.Errorf("%s: marked %v, want %v", c.Name, got, c.CheckpointedBeforeLoop)
		}
	}
}
