package display

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/mllib/lda"
)

// Relevance is the λ of [lda.Model.RelevantTerms], for [TopicMap].
type Relevance float64

const (
	topicMapTitle  = "Topics by size and likeness"
	topicMapHeight = 400
	mappedWords    = 8
)

// TopicMap shows a topic model in the manner of LDAvis. Each topic is a circle whose area is its share of the tokens,
// near those whose words are alike. Below, each has its most relevant words, with how often they occur in that topic and
// in all. It shows the 40 largest topics. The [Relevance] is 0.6 unless one is given.
func TopicMap(model *lda.Model, relevance ...Relevance) Chart {
	if model == nil {
		return Chart{err: errors.New("display.TopicMap: the model is nil")}
	}
	lambda := 0.6
	for _, r := range relevance {
		lambda = float64(r)
	}
	topics, err := model.RelevantTerms(mappedWords, lambda)
	if err != nil {
		return Chart{err: fmt.Errorf("display.TopicMap: %w", err)}
	}
	slices.SortStableFunc(topics, func(a, b lda.Topic) int { return cmp.Compare(b.Share, a.Share) })
	title := topicMapTitle
	if len(topics) > maxChartedTopics {
		title += fmt.Sprintf(" (the largest %d of %s)", maxChartedTopics, grouped(len(topics)))
		topics = topics[:maxChartedTopics]
	}
	m, err := newTopicMap(topics, model.TopicsMatrix())
	if err != nil {
		return Chart{err: err}
	}
	m.lambda = lambda
	f := figure(title, m.panelBox(len(topics)-1).bottom+8, m.draw)
	f.Text = title + m.text()
	return Chart{figure: f}
}

type topicMap struct {
	lambda    float64
	topics    []mappedTopic
	distances *mat.SymDense
}

type mappedTopic struct {
	topicPanel
	number int
	size   float64
	// overall has each word's share of all tokens, and own the part of that which is this topic's.
	overall, own []float64
}

func newTopicMap(topics []lda.Topic, weights *mat.Dense) (*topicMap, error) {
	m, columns, whole := new(topicMap), make([][]float64, len(topics)), max(mat.Sum(weights), math.SmallestNonzeroFloat64)
	for i, topic := range topics {
		panel, err := newTopicPanel(topic)
		if err != nil {
			return nil, err
		}
		t := mappedTopic{topicPanel: panel, number: topic.Topic, size: topic.Share}
		for _, term := range topic.Terms {
			t.overall, t.own = append(t.overall, floats.Sum(weights.RawRowView(term))/whole), append(t.own, weights.At(term, t.number)/whole)
		}
		m.topics, columns[i] = append(m.topics, t), mat.Col(nil, topic.Topic, weights)
	}
	m.distances = topicDistances(columns)
	return m, nil
}

func (m *topicMap) text() (text string) {
	for i, t := range m.topics {
		likeness, least := "", math.Inf(1)
		for j, other := range m.topics {
			if d := m.distances.At(i, j); j != i && d < least {
				likeness, least = fmt.Sprintf(", nearest to %d", other.number), d
			}
		}
		text += fmt.Sprintf("\n%s (%s%s): %s", t.name, t.share, likeness, strings.Join(t.words, ", "))
	}
	return text
}

func (m *topicMap) panelBox(i int) box {
	const top, height = headerHeight + topicMapHeight + 46, topicHeading + mappedWords*wordHeight + 8
	columns := min(len(m.topics), topicColumns)
	width := (figureWidth - 2*margin + panelGap) / float64(columns)
	left, row := margin+float64(i%columns)*width, float64(i/columns)
	return box{left, top + row*height, left + width - panelGap, top + (row+1)*height}
}

func (m *topicMap) draw(p page) {
	area := box{margin + 30, headerHeight + 12, figureWidth - margin - 30, headerHeight + topicMapHeight - 20}
	radii := make([]float64, len(m.topics))
	for i, t := range m.topics {
		radii[i] = max(3, min(110, 62*math.Sqrt(float64(len(radii))))*math.Sqrt(t.size))
	}
	centres := separate(flatten(m.distances), radii, area)
	for i, t := range m.topics {
		p.dot(blue, centres[i], radii[i])
		p.dot(tint(blue, 0.2), centres[i], radii[i]-1)
		p.text(centred(bold(12, ink)), centres[i].x, centres[i].y+4, strconv.Itoa(t.number))
	}
	for i, t := range m.topics {
		style := centred(regular(11, ink))
		p.text(style, centres[i].x, centres[i].y+max(radii[i], 6)+12, fitted(style, t.words[0], circleRoom+2*radii[i]))
		t.drawRelevant(p, m.panelBox(i))
	}
	y := float64(headerHeight + topicMapHeight + 10)
	p.text(regular(11, muted), margin, y, "Area is the share of tokens. Topics with like words lie close, as far as two dimensions allow.")
	p.text(bold(13, ink), margin, y+32, fmt.Sprintf("Words by relevance (λ = %g)", m.lambda))
	for i, name := range []string{"in this topic", "in other topics"} {
		left := figureWidth - margin - 200 + float64(i)*100
		p.rectangle(tint(blue, 0.85-0.62*float64(i)), box{left, y + 22, left + 11, y + 33})
		p.text(regular(11, muted), left+16, y+32, name)
	}
}

func (t mappedTopic) drawRelevant(p page, in box) {
	p.text(bold(13, ink), in.left, in.top+25, t.name)
	p.text(alignRight(regular(11, muted)), in.right, in.top+25, t.share)
	p.line(stroke(faint, 1), xy{in.left, in.top + 32}, xy{in.right, in.top + 32})
	label, start := alignRight(regular(12, ink)), in.left+wordLabelWidth+10
	scale := (in.right - start) / max(slices.Max(t.overall), 1e-300)
	for i, word := range t.words {
		top := in.top + topicHeading + float64(i*wordHeight)
		p.text(label, start-6, top+12, fitted(label, word, wordLabelWidth))
		p.rectangle(tint(blue, 0.23), box{start, top + 2, start + t.overall[i]*scale, top + wordHeight - 3})
		p.rectangle(tint(blue, 0.85), box{start, top + 2, start + t.own[i]*scale, top + wordHeight - 3})
	}
}
