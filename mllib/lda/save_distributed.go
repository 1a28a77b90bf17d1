package lda

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/mllib/internal/sparkml"
)

// Spark's DistributedLDAModel is EM's whole graph. Vertices from 0 are documents, and term t is vertex -(t+1).
const (
	graphMetadata = "oldModel/metadata"
	totalsTable   = "oldModel/data/globalTopicTotals"
	vertexTable   = "oldModel/data/topicCounts"
	edgeTable     = "oldModel/data/tokenCounts"
)

type savedGraph struct {
	K         int       `json:"k"`
	VocabSize int       `json:"vocabSize"`
	Alpha     []float64 `json:"docConcentration"`
	Eta       float64   `json:"topicConcentration"`
}

type savedTotals struct {
	Totals *sparkml.Vector `parquet:"globalTopicTotals"`
}

type savedVertex struct {
	ID     int64           `parquet:"id"`
	Counts *sparkml.Vector `parquet:"topicWeights"`
}

type savedEdge struct {
	Document int64   `parquet:"srcId"`
	Term     int64   `parquet:"dstId"`
	Count    float64 `parquet:"tokenCounts"`
}

func termOfVertex(id int64) int { return int(-(id + 1)) }

func loadDistributed(folder *sparkml.Folder, s settings) (*Model, error) {
	var g savedGraph
	if err := folder.ReadJSON(graphMetadata, &g); err != nil {
		return nil, err
	}
	if g.K < 1 || g.VocabSize < 1 || g.VocabSize > maxWeights/g.K {
		return nil, folder.Damaged(graphMetadata, fmt.Errorf("it gives %d topics over %d terms", g.K, g.VocabSize))
	}
	topics, documents, err := g.readVertices(folder)
	if err != nil {
		return nil, err
	}
	m, err := modelOf(topics, g.Alpha, g.Eta, s)
	if err != nil {
		return nil, folder.Damaged("oldModel", err)
	}
	if err := m.checkTotals(folder); err != nil {
		return nil, err
	}
	edges, err := readEdges(folder, documents, floats.Sum(m.flatTopics()))
	if err != nil {
		return nil, err
	}
	if err := m.scoreTraining(documents, edges); err != nil {
		return nil, folder.Damaged("oldModel", err)
	}
	return m, nil
}

func (g savedGraph) readVertices(folder *sparkml.Folder) (*mat.Dense, map[int][]float64, error) {
	topics, documents := mat.NewDense(g.VocabSize, g.K, nil), map[int][]float64{}
	return topics, documents, sparkml.ReadTable(folder, vertexTable, func(v savedVertex) error {
		counts, err := v.Counts.Dense(g.K)
		switch term := termOfVertex(v.ID); {
		case err != nil:
			return err
		case v.ID >= 0:
			documents[int(v.ID)] = counts
		case term >= g.VocabSize:
			return fmt.Errorf("it has term %d, but the metadata gives %d terms", term, g.VocabSize)
		default:
			topics.SetRow(term, counts)
		}
		return nil
	})
}

// Spark lists no parts, but the tables add up to the same counts, so a lost part shows as a sum that falls short.
func sameCount(a, b float64) bool { return math.Abs(a-b) <= 1e-10*max(a, b) }

func (m *Model) checkTotals(folder *sparkml.Folder) error {
	row, err := sparkml.ReadRow[savedTotals](folder, totalsTable)
	if err != nil {
		return err
	}
	totals, err := row.Totals.Dense(m.K())
	if err != nil {
		return folder.Damaged(totalsTable, err)
	}
	if got, want := floats.Sum(m.flatTopics()), floats.Sum(totals); !sameCount(got, want) {
		return folder.Damaged(vertexTable, fmt.Errorf("its terms count %v tokens, not %v; a part may be missing", got, want))
	}
	return nil
}

func readEdges(folder *sparkml.Folder, documents map[int][]float64, tokens float64) ([]tokenCount, error) {
	var edges []tokenCount
	sum := 0.0
	err := sparkml.ReadTable(folder, edgeTable, func(e savedEdge) error {
		edges, sum = append(edges, tokenCount{int(e.Document), termOfVertex(e.Term), e.Count}), sum+e.Count
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !sameCount(sum, tokens) {
		return nil, folder.Damaged(edgeTable, fmt.Errorf("it counts %v tokens, not %v; a part may be missing", sum, tokens))
	}
	for _, e := range edges {
		if documents[e.document] == nil {
			return nil, folder.Damaged(vertexTable, fmt.Errorf("it lacks document %d; a part may be missing", e.document))
		}
	}
	return edges, nil
}
