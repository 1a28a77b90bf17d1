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
	edges, err := m.readEdges(folder, documents)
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

func (m *Model) readEdges(folder *sparkml.Folder, documents map[int][]float64) ([]tokenCount, error) {
	var edges []tokenCount
	byDocument, byTerm := map[int]float64{}, map[int]float64{}
	err := sparkml.ReadTable(folder, edgeTable, func(row savedEdge) error {
		e := tokenCount{int(row.Document), termOfVertex(row.Term), row.Count}
		edges = append(edges, e)
		byDocument[e.document] += e.count
		byTerm[e.term] += e.count
		return nil
	})
	if err != nil {
		return nil, err
	}
	for term := range m.VocabSize() {
		if got, want := byTerm[term], floats.Sum(m.topics.RawRowView(term)); !sameCount(got, want) {
			return nil, folder.Damaged(edgeTable, fmt.Errorf("it counts term %d %v times, not %v; a part may be missing", term, got, want))
		}
	}
	for document, want := range byDocument {
		if got := floats.Sum(documents[document]); !sameCount(got, want) {
			return nil, folder.Damaged(vertexTable, fmt.Errorf("document %d has %v tokens, not %v; a part may be missing", document, got, want))
		}
	}
	return edges, nil
}
