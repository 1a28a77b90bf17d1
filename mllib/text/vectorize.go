// Package text prepares text for the other packages of mllib: it turns raw documents into counts of words, and string
// ids into integers.
package text

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/mllib/lda"
)

var _ = algo.Library()

// Vectorize finds the vocabulary of some texts, and returns a document of counts for each, in the same order. It is
// Spark's tokenizer, StopWordsRemover and CountVectorizer in one step. Text that is not UTF-8 is an error.
//
// The texts are read once, so they need not be cached. Their words wait in temporary files, and nothing is persisted.
func Vectorize(texts engine.RDD[string], options ...Option) (_ engine.RDD[lda.Document], _ *Vocabulary, err error) {
	defer algo.Begin("text.Vectorize").End(&err)
	fail := func(err error) (engine.RDD[lda.Document], *Vocabulary, error) {
		return engine.RDD[lda.Document]{}, nil, fmt.Errorf("text: %w", err)
	}
	s, err := newSettings(options)
	if err != nil {
		return fail(err)
	}
	words := engine.TryMap(texts, newTokenizer(s.Verbatim, s.StopWords).checkedTerms)
	if _, err := algo.Checkpoint(words); err != nil {
		return fail(err)
	}
	terms, err := chooseTerms(words, s.limits)
	if err != nil {
		return fail(err)
	}
	v, err := newVocabulary(terms, s)
	if err != nil {
		return fail(err)
	}
	return engine.Map(algo.Detach(words), v.CountTokens), v, nil
}

func (t tokenizer) checkedTerms(text string) ([]string, error) { return t.terms(text), checkUTF8(text) }

// checkUTF8 keeps text in another encoding from being cut into pieces of words.
func checkUTF8(text string) error {
	if utf8.ValidString(text) {
		return nil
	}
	return fmt.Errorf("the text %.60q is %w; convert it, or drop the bad bytes with strings.ToValidUTF8", text, textfile.ErrEncoding)
}

type frequency struct{ Occurrences, Documents int64 }

type termFrequency = engine.Pair[string, frequency]

func frequencies(words []string) []termFrequency {
	var found []termFrequency
	for i, word := range slices.Sorted(slices.Values(words)) {
		if i == 0 || word != found[len(found)-1].Key {
			found = append(found, termFrequency{Key: word, Value: frequency{Documents: 1}})
		}
		found[len(found)-1].Value.Occurrences++
	}
	return found
}

// documentRange bounds the number of documents that a term is in.
type documentRange struct{ least, most float64 }

func (r documentRange) holds(t termFrequency) bool {
	return r.least <= float64(t.Value.Documents) && float64(t.Value.Documents) <= r.most
}

// chooseTerms returns the most frequent terms within the limits. Ties go to the term whose bytes sort first.
func chooseTerms(words engine.RDD[[]string], l limits) ([]string, error) {
	documents, err := words.Count()
	if err != nil {
		return nil, err
	}
	least, most := countOf(l.MinDF, documents), countOf(l.MaxDF, documents)
	switch {
	case documents == 0:
		return nil, errors.New("there are no documents")
	case least > most:
		return nil, fmt.Errorf("MinDF asks for at least %v of the %d documents, but MaxDF for at most %v", least, documents, most)
	}
	totals := engine.ReduceByKey(engine.FlatMap(words, frequencies), func(a, b frequency) frequency {
		return frequency{a.Occurrences + b.Occurrences, a.Documents + b.Documents}
	})
	chosen, err := totals.Filter(documentRange{least, most}.holds).TakeOrderedFunc(l.VocabSize, func(a, b termFrequency) int {
		return cmp.Or(cmp.Compare(b.Value.Occurrences, a.Value.Occurrences), strings.Compare(a.Key, b.Key))
	})
	if err != nil {
		return nil, err
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("the vocabulary is empty: the %d documents have no word that StopWords, MinDF and MaxDF let through", documents)
	}
	terms := make([]string, len(chosen))
	for i, t := range chosen {
		terms[i] = strings.Clone(t.Key) // It would keep its whole text alive.
	}
	return terms, nil
}
