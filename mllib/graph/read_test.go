package graph_test

import (
	"testing"

	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func TestReadEdgesTakesFilesAsTheyAreSaved(t *testing.T) {
	sc := mltest.Context(t)
	for name, text := range map[string]string{
		"tabs":           "1\t2\t1\n-3\t4\t2.5\n",
		"aligned":        "  1   2\n -3   4   2.5",
		"comments":       "# Nodes: 4 Edges: 2\n# FromNodeId\tToNodeId\n1 2\n% more\n-3 4 2.5\n",
		"spreadsheet":    "\ufeffRoutes in 2014,,\r\n,,\r\nSource,Target,Weight\r\n1,2,\r\n,,\r\n\"-3\", 4, 2.5\r\n",
		"title":          "Routes 2014\n\nFROM;TO;KM\n1;2;1\n-3;4;2.5\n",
		"decimal commas": "1;2\n-3;4;2,5\n",
		"reordered":      "Weight,Note,Target,Source\n1,x,2,1\n2.5,y,4,-3\n",
		"prose":          "Flights from Oslo to Rome\n1 2\n-3 4 2.5\n",
		"bars":           "1|2\n-3|4|25e-1\n",
	} {
		wantRows(t, name, graph.ReadEdges(sc, mltest.File(t, "edges.txt", text)), []graph.Edge[float64]{{Src: 1, Dst: 2, Attr: 1}, {Src: -3, Dst: 4, Attr: 2.5}})
	}
}

func TestReadEdgesNamesTheFault(t *testing.T) {
	sc := mltest.Context(t)
	for text, want := range map[string][]string{
		"1 2\n3\n":                 {"edges.txt:2", "a source, a destination"},
		"1 2 3 4\n1 2\n":           {"edges.txt:1", "a source, a destination"},
		"1 x\n1 2\n":               {"edges.txt:1", `destination "x"`},
		"x 1\n1 2\n":               {"edges.txt:1", `source "x"`},
		"OSL,FCO\nFCO,OSL\n":       {"edges.txt:1", `source "OSL"`},
		"1\t\t3\n":                 {"edges.txt:1", `destination ""`},
		"1,,3\n":                   {"edges.txt:1", `destination ""`},
		"1;2;2,500\n":              {"edges.txt:1", `weight "2,500" is ambiguous`},
		"1 2 NaN\n":                {"edges.txt:1", "finite"},
		"Target,x\n1,2\n":          {"edges.txt:1", "columns must be source, destination"},
		"from,km,to\n1,2,3\n":      {"edges.txt:1", "columns must be source, destination"},
		"a,b\nOSL,FCO\nx,y\n1,2\n": {"edges.txt:1", `source "a"`},
	} {
		_, err := graph.ReadEdges(sc, mltest.File(t, "edges.txt", text)).Count()
		mltest.WantError(t, err, want...)
	}
}
