package display_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/mllib/lda"
)

func ExampleTopWords() {
	fmt.Println(display.TopWords(lda.Topics{
		{Topic: 0, Share: 0.6, Words: []string{"river", "boat"}, Weights: []float64{0.5, 0.25}},
		{Topic: 1, Share: 0.4, Terms: []int{2, 3}, Weights: []float64{0.4, 0.1}},
	}))
	// Output:
	// Top words by topic
	// Topic 0 (60.0% of tokens): river boat
	// Topic 1 (40.0% of tokens): #2 #3
}

func TestTopWordsKeepsWordsAsText(t *testing.T) {
	chart := display.TopWords(lda.Topics{{Words: []string{"<b>&", "a\x1b[2J"}, Weights: []float64{0.5, 0}}})
	path := filepath.Join(t.TempDir(), "topics.svg")
	if err := chart.Save(path); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(svg), "&lt;b&gt;&amp;") || strings.Contains(string(svg)+chart.String(), "\x1b") {
		t.Errorf("the words were not escaped:\n%s", svg)
	}
}

func TestTopWordsSaysWhatItCannotShow(t *testing.T) {
	one := lda.Topics{{Terms: []int{1}, Weights: []float64{1}}}
	for want, topics := range map[string]lda.Topics{
		"no terms":              nil,
		"1 terms but 0 weights": {{Terms: []int{1}}},
		"not a probability":     {{Terms: []int{1}, Weights: []float64{math.NaN()}}},
		"the first 40 of 1,000": slices.Repeat(one, 1000),
	} {
		if got := display.TopWords(topics).String(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
