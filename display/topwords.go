package display

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sluice/sluice/mllib/lda"
)

const (
	topWordsTitle = "Top words by topic"
	// The chart shows this many topics, and words of each.
	maxChartedTopics, maxChartedWords = 40, 20

	topicColumns   = 4
	topicHeading   = 38
	wordHeight     = 18
	wordLabelWidth = 92
	maxWordRunes   = 40
)

// TopWords charts the result of [lda.Model.DescribeTopics]: a panel for each topic, with a bar for each term's
// probability. All panels have one scale. It shows the first 40 topics, and the first 20 terms of each.
//
// If a weight is missing or is not a probability, the chart shows that error and Save returns it.
func TopWords(topics []lda.Topic) Chart {
	var panels []topicPanel
	for _, topic := range topics[:min(len(topics), maxChartedTopics)] {
		panel, err := newTopicPanel(topic)
		if err != nil {
			return Chart{err: err}
		}
		panels = append(panels, panel)
	}
	words, heaviest := 0, 0.0
	for _, panel := range panels {
		words, heaviest = max(words, len(panel.words)), slices.Max(append([]float64{heaviest}, panel.weights...))
	}
	if words == 0 {
		return notice(topWordsTitle, "there are no terms to show")
	}
	title := topWordsTitle
	if len(topics) > len(panels) {
		title += fmt.Sprintf(" (the first %d of %s)", len(panels), grouped(len(topics)))
	}

	columns := min(len(panels), topicColumns)
	width, height := (figureWidth-2*margin+panelGap)/float64(columns), float64(topicHeading+words*wordHeight+8)
	f := figure(title, headerHeight+math.Ceil(float64(len(panels))/float64(columns))*height+8, func(p page) {
		for i, panel := range panels {
			left, top := margin+float64(i%columns)*width, headerHeight+float64(i/columns)*height
			panel.draw(p, box{left, top, left + width - panelGap, top + height}, heaviest)
		}
	})
	f.Text = title
	for _, panel := range panels {
		f.Text += fmt.Sprintf("\n%s (%s): %s", panel.name, panel.share, strings.Join(panel.words, " "))
	}
	return Chart{figure: f}
}

type topicPanel struct {
	name, share string
	words       []string
	weights     []float64
}

func newTopicPanel(topic lda.Topic) (topicPanel, error) {
	words := topic.Labels()
	if len(words) != len(topic.Weights) {
		return topicPanel{}, fmt.Errorf("display: topic %d has %d terms but %d weights", topic.Topic, len(words), len(topic.Weights))
	}
	for i, weight := range topic.Weights {
		if !(weight >= 0 && weight <= 1) {
			return topicPanel{}, fmt.Errorf("display: topic %d gives %.40q the weight %v, which is not a probability", topic.Topic, words[i], weight)
		}
	}
	words = words[:min(len(words), maxChartedWords)]
	for i, word := range words {
		// A word from a file could otherwise break the line, or command the terminal.
		if word = fmt.Sprintf("%.*s", maxWordRunes, word); strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) }) {
			word = strconv.Quote(word)
		}
		words[i] = word
	}
	return topicPanel{
		name: "Topic " + strconv.Itoa(topic.Topic), share: fmt.Sprintf("%.1f%% of tokens", 100*topic.Share),
		words: words, weights: topic.Weights[:len(words)],
	}, nil
}

// draw gives the longest bar that fits to the weight full.
func (t topicPanel) draw(p page, in box, full float64) {
	const numberWidth = 40
	p.text(bold(13, ink), in.left, in.top+25, t.name)
	p.text(alignRight(regular(11, muted)), in.right, in.top+25, t.share)
	p.line(stroke(faint, 1), xy{in.left, in.top + 32}, xy{in.right, in.top + 32})
	label, start := alignRight(regular(12, ink)), in.left+wordLabelWidth
	for i, word := range t.words {
		top, length := in.top+topicHeading+float64(i*wordHeight), 0.0
		if t.weights[i] > 0 {
			length = max(1, t.weights[i]/full*(in.right-start-numberWidth))
		}
		p.text(label, start-6, top+12, fitted(label, word, wordLabelWidth-12))
		p.rectangle(tint(blue, 0.75), box{start, top + 2, start + length, top + wordHeight - 3})
		p.text(regular(10, muted), start+length+4, top+12, fmt.Sprintf("%.1f%%", 100*t.weights[i]))
	}
}
