package text

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/mllib/lda"
)

// Vocabulary numbers terms from 0, the most frequent first, and counts them in new texts. It never changes, so the
// functions of a data set may use it.
// Of terms that are equally frequent, the one whose bytes sort first has the lower number.
type Vocabulary struct {
	_         udf.Shared
	terms     numbering
	settings  settings
	tokenizer *tokenizer
}

func newVocabulary(terms []string, s settings) (*Vocabulary, error) {
	numbered, err := number(terms)
	return &Vocabulary{terms: numbered, settings: s, tokenizer: newTokenizer(s.tokenizing)}, err
}

// Len returns the number of terms.
func (v *Vocabulary) Len() int { return len(v.terms.names) }

// Terms returns a new slice of the terms, by index.
func (v *Vocabulary) Terms() []string { return slices.Clone(v.terms.names) }

// Index returns the index of a term, spelled as in [Vocabulary.Terms], or -1 if there is none.
func (v *Vocabulary) Index(term string) int { return v.terms.index(term) }

// Count returns the counts of a text's words, by rising index. Words outside the vocabulary are left out.
func (v *Vocabulary) Count(text string) lda.Document { return v.CountTokens(v.tokenizer.terms(text)) }

// CountTokens is like [Vocabulary.Count] for words that must match the terms exactly, as in Spark.
func (v *Vocabulary) CountTokens(tokens []string) lda.Document {
	indices := make([]int, 0, len(tokens))
	for _, token := range tokens {
		if index := v.terms.index(token); index >= 0 {
			indices = append(indices, index)
		}
	}
	slices.Sort(indices)
	var doc lda.Document
	least := countOf(v.settings.MinTF, int64(len(tokens)))
	for start, end := 0, 0; start < len(indices); start = end {
		for end < len(indices) && indices[end] == indices[start] {
			end++
		}
		if count := float64(end - start); count >= least {
			if v.settings.Binary {
				count = 1
			}
			doc.Terms, doc.Counts = append(doc.Terms, indices[start]), append(doc.Counts, count)
		}
	}
	return doc
}

// Transform applies [Vocabulary.Count] to each text, and gives the document its name if it has one. Text that is not
// UTF-8 fails the action that reads it.
func (v *Vocabulary) Transform(texts Texts) engine.RDD[lda.Document] {
	return engine.TryMap(namedTexts(texts), v.checkedCount)
}

func (v *Vocabulary) checkedCount(text namedText) (lda.Document, error) {
	doc := v.Count(text.Value)
	doc.Name = text.Key
	return doc, checkUTF8(text)
}

func (v *Vocabulary) countWords(w wording) lda.Document {
	doc := v.CountTokens(v.tokenizer.join(w.Words))
	doc.Name = w.Name
	return doc
}

// String returns a one-line summary.
func (v *Vocabulary) String() string {
	return fmt.Sprintf("vocabulary of %d terms: %v", v.Len(), v.terms)
}
