package text

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/value/udf"
)

const (
	// gap stands for words that were left out, so that their neighbours do not seem to be a pair.
	gap = ""
	// pairSpace joins the words of a pair. No word has one.
	pairSpace = " "
)

// A tokenizer makes the terms of a text.
type tokenizer struct {
	_                   udf.Shared
	verbatim, noNumbers bool
	minLength           int
	stop                map[string]bool
	pairs               map[[2]string]bool
}

// newTokenizer treats the stop words as it does text, so that they match however they were typed.
func newTokenizer(s tokenizing) *tokenizer {
	t := &tokenizer{verbatim: s.Verbatim, noNumbers: s.NoNumbers, minLength: s.MinLength, stop: map[string]bool{}, pairs: map[[2]string]bool{}}
	for _, word := range s.StopWords {
		for _, token := range t.split(word) {
			t.stop[token] = true
		}
	}
	for _, pair := range s.Pairs {
		first, second, _ := strings.Cut(pair, pairSpace)
		t.pairs[[2]string{first, second}] = true
	}
	return t
}

func (t *tokenizer) split(text string) []string {
	if t.verbatim {
		return strings.Fields(text)
	}
	return Tokens(text)
}

func (t *tokenizer) terms(text string) []string { return t.join(t.words(text)) }

// words returns a text's words, with a gap for each run of those that are left out.
func (t *tokenizer) words(text string) []string {
	tokens := t.split(text)
	words := tokens[:0]
	for _, token := range tokens {
		if t.keeps(token) {
			words = append(words, token)
		} else if len(words) > 0 && words[len(words)-1] != gap {
			words = append(words, gap)
		}
	}
	return words
}

func (t *tokenizer) keeps(word string) bool {
	short := t.minLength > 1 && utf8.RuneCountInString(word) < t.minLength && !startsUnspaced(word)
	return !short && !t.stop[word] && (!t.noNumbers || strings.ContainsFunc(word, unicode.IsLetter))
}

func startsUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return first >= utf8.RuneSelf && isUnspaced(first)
}

// join returns the terms of some words: it closes the gaps, and joins the pairs.
func (t *tokenizer) join(words []string) []string {
	terms := make([]string, 0, len(words))
	for i := 0; i < len(words); i++ {
		if len(t.pairs) > 0 && i+1 < len(words) && t.pairs[[2]string(words[i:])] {
			terms, i = append(terms, words[i]+pairSpace+words[i+1]), i+1
		} else if words[i] != gap {
			terms = append(terms, words[i])
		}
	}
	return terms
}

// wordsAndPairs counts a text's words and its pairs of neighbours. The count under gap is that of all the words.
func wordsAndPairs(w wording) []termFrequency {
	var terms []string
	var words int64
	for i, word := range w.Words {
		if word == gap {
			continue
		}
		terms, words = append(terms, word), words+1
		if i > 0 && w.Words[i-1] != gap && w.Words[i-1] != word && !startsUnspaced(word) && !startsUnspaced(w.Words[i-1]) {
			terms = append(terms, w.Words[i-1]+pairSpace+word)
		}
	}
	return append(frequencies(terms), termFrequency{Key: gap, Value: frequency{words, 1}})
}

// A leastFrequency is what a pair must reach, and so its words too.
type leastFrequency struct{ times, documents float64 }

func (l leastFrequency) holds(t termFrequency) bool {
	return float64(t.Value.Occurrences) >= l.times && float64(t.Value.Documents) >= l.documents
}

// choosePairs returns the pairs that [Pairs] describes. One in too few documents to be a term would only hide its words.
// The measure is from Bouma, "Normalized (pointwise) mutual information in collocation extraction" (2009).
func choosePairs(words engine.RDD[wording], times int, documents float64) (pairs []string, _ error) {
	const mostConsidered, leastAssociation = 1 << 20, 0.5
	totals := totalsOf(engine.FlatMap(words, wordsAndPairs)).Filter(leastFrequency{float64(times), documents}.holds)
	common, err := totals.TakeOrderedFunc(mostConsidered, commonestFirst)
	counts := make(map[string]float64, len(common))
	for _, t := range common {
		counts[t.Key] = float64(t.Value.Occurrences)
	}
	logShare := func(term string) float64 { return math.Log(counts[term] / counts[gap]) }
	for _, t := range common {
		first, second, isPair := strings.Cut(t.Key, pairSpace)
		if both := logShare(t.Key); isPair && counts[second] > 0 && both-logShare(first)-logShare(second) >= -both*leastAssociation {
			pairs = append(pairs, t.Key)
		}
	}
	return pairs, err
}
