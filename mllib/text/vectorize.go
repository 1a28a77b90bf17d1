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

// Texts is an engine.RDD[string], or an engine.RDD[engine.Pair[string, string]] of names and texts, such as
// [engine.Context.WholeTextFiles] gives. Any other data set is an error.
type Texts interface{ algo.Dataset }

type namedText = engine.Pair[string, string]

func namedTexts(texts Texts) engine.RDD[namedText] {
	switch texts := texts.(type) {
	case engine.RDD[namedText]:
		return texts
	case engine.RDD[string]:
		return engine.Map(texts, func(text string) namedText { return namedText{Value: text} })
	case nil:
		return engine.RDD[namedText]{}
	}
	return algo.Define[namedText](algo.Step{Name: "Texts", Inputs: []algo.Dataset{texts}, Body: refuseRows})
}

func refuseRows(t *algo.Task, in []any) algo.Stream {
	t.Must(fmt.Errorf("the rows are a %T; map them to strings, or to pairs of a name and a text", in[0]))
	return nil
}

// A wording is a text's name and words, with a gap for those that were left out.
type wording struct {
	Name  string
	Words []string
}

func (wording) SharedRow() {}

// Vectorize finds the vocabulary of some texts, and returns a document of counts for each, in the same order and with
// the same name. It is Spark's tokenizer, StopWordsRemover and CountVectorizer in one step. Text that is not UTF-8 is
// an error.
//
// The texts are read once, so they need not be cached. Their words wait in temporary files, and nothing is persisted.
func Vectorize(texts Texts, options ...Option) (_ engine.RDD[lda.Document], _ *Vocabulary, err error) {
	defer algo.Begin("text.Vectorize").End(&err)
	fail := func(err error) (engine.RDD[lda.Document], *Vocabulary, error) {
		return engine.RDD[lda.Document]{}, nil, fmt.Errorf("text: %w", err)
	}
	s, err := newSettings(options)
	if err != nil {
		return fail(err)
	}
	words := engine.TryMap(namedTexts(texts), newTokenizer(s.tokenizing).checkedWords)
	if _, err := algo.Checkpoint(words); err != nil {
		return fail(err)
	}
	documents, err := words.Count()
	if err == nil && s.pairTimes != nil {
		s.Pairs, err = choosePairs(words, *s.pairTimes, countOf(s.MinDF, documents))
	}
	if err != nil {
		return fail(err)
	}
	terms, err := chooseTerms(words, documents, s)
	if err != nil {
		return fail(err)
	}
	v, err := newVocabulary(terms, s)
	if err != nil {
		return fail(err)
	}
	return engine.Map(algo.Detach(words), v.countWords), v, nil
}

func (t *tokenizer) checkedWords(text namedText) (wording, error) {
	return wording{text.Key, t.words(text.Value)}, checkUTF8(text)
}

// checkUTF8 keeps text in another encoding from being cut into pieces of words.
func checkUTF8(text namedText) error {
	if utf8.ValidString(text.Value) {
		return nil
	}
	if text.Key != "" {
		return fmt.Errorf("%s is %w; convert it, or drop the bad bytes with strings.ToValidUTF8", text.Key, textfile.ErrEncoding)
	}
	return fmt.Errorf("the text %.60q is %w; convert it, or drop the bad bytes with strings.ToValidUTF8", text.Value, textfile.ErrEncoding)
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

func (t *tokenizer) termFrequencies(w wording) []termFrequency { return frequencies(t.join(w.Words)) }

func totalsOf(parts engine.RDD[termFrequency]) engine.RDD[termFrequency] {
	return engine.ReduceByKey(parts, func(a, b frequency) frequency {
		return frequency{a.Occurrences + b.Occurrences, a.Documents + b.Documents}
	})
}

// commonestFirst gives ties to the term whose bytes sort first.
func commonestFirst(a, b termFrequency) int {
	return cmp.Or(cmp.Compare(b.Value.Occurrences, a.Value.Occurrences), strings.Compare(a.Key, b.Key))
}

// documentRange bounds the number of documents that a term is in.
type documentRange struct{ least, most float64 }

func (r documentRange) holds(t termFrequency) bool {
	return r.least <= float64(t.Value.Documents) && float64(t.Value.Documents) <= r.most
}

// chooseTerms returns the most frequent terms within the limits.
func chooseTerms(words engine.RDD[wording], documents int64, s settings) ([]string, error) {
	least, most := countOf(s.MinDF, documents), countOf(s.MaxDF, documents)
	switch {
	case documents == 0:
		return nil, errors.New("there are no documents")
	case least > most:
		return nil, fmt.Errorf("MinDF asks for at least %v of the %d documents, but MaxDF for at most %v", least, documents, most)
	}
	totals := totalsOf(engine.FlatMap(words, newTokenizer(s.tokenizing).termFrequencies))
	chosen, err := totals.Filter(documentRange{least, most}.holds).TakeOrderedFunc(s.VocabSize, commonestFirst)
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
