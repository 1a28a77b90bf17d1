package text

import (
	"errors"
	"fmt"
	"math"
)

// Option adjusts a call of [Vectorize]. Of two options that set the same thing, the later counts.
type Option interface{ apply(*settings) }

type optionFunc func(*settings)

func (f optionFunc) apply(s *settings) { f(s) }

// StopWords leaves words out, such as those of [English]. Several lists add up.
func StopWords(words ...string) Option {
	return optionFunc(func(s *settings) { s.StopWords = append(s.StopWords, words...) })
}

// VocabSize keeps only the n most frequent terms. The default is 262,144.
func VocabSize(n int) Option { return optionFunc(func(s *settings) { s.VocabSize = n }) }

// MinDF leaves out terms that are in fewer documents: a number of them or, below 1, a share. The default is 1.
func MinDF(documents float64) Option { return optionFunc(func(s *settings) { s.MinDF = documents }) }

// MaxDF leaves out terms that are in more documents: a number of them or, below 1, a share. The default is no limit.
func MaxDF(documents float64) Option { return optionFunc(func(s *settings) { s.MaxDF = documents }) }

// MinTF leaves a term out of each document that has it less often: a number of times or, below 1, a share of the
// document's words. It does not affect the vocabulary. The default is 1.
func MinTF(times float64) Option { return optionFunc(func(s *settings) { s.MinTF = times }) }

// Binary makes every count 1.
var Binary Option = optionFunc(func(s *settings) { s.Binary = true })

// Verbatim takes what stands between white space as the words, unchanged, in place of [Tokens]. It is for text that you
// have tokenised yourself.
var Verbatim Option = optionFunc(func(s *settings) { s.Verbatim = true })

// MinLength leaves out words of fewer characters. It spares those of scripts that are written without spaces, where
// every word has one or two. The default is 1.
func MinLength(characters int) Option {
	return optionFunc(func(s *settings) { s.MinLength = characters })
}

// NoNumbers leaves out words that have no letter, such as "2024" but not "b52".
var NoNumbers Option = optionFunc(func(s *settings) { s.NoNumbers = true })

// Pairs makes one term, such as "new york", of two words that come together at least that many times and far more often
// than chance would have it: their normalised pointwise mutual information is at least 0.5. A word that is left out
// parts its neighbours, and punctuation does not. Where pairs overlap, the first in the text is taken. Scripts without
// spaces form none.
func Pairs(times int) Option { return optionFunc(func(s *settings) { s.pairTimes = &times }) }

// limits holds the parameters of Spark's CountVectorizer, by the names that they are saved under.
type limits struct {
	VocabSize int     `json:"vocabSize"`
	MinDF     float64 `json:"minDF"`
	MaxDF     float64 `json:"maxDF"`
	MinTF     float64 `json:"minTF"`
	Binary    bool    `json:"binary"`
}

// tokenizing holds the settings that Spark has no place for.
type tokenizing struct {
	Verbatim  bool     `json:"verbatim"`
	StopWords []string `json:"stopWords"`
	// These came with version 2.
	MinLength int      `json:"minLength,omitempty"`
	NoNumbers bool     `json:"noNumbers,omitempty"`
	Pairs     []string `json:"pairs,omitempty"`
}

type settings struct {
	limits
	tokenizing
	// pairTimes is nil unless pairs are to be found.
	pairTimes *int
}

func defaultSettings() settings {
	return settings{limits: limits{VocabSize: 1 << 18, MinDF: 1, MaxDF: math.MaxInt64, MinTF: 1}}
}

func newSettings(options []Option) (settings, error) {
	s := defaultSettings()
	for _, option := range options {
		if option == nil {
			return s, errors.New("an option is nil")
		}
		option.apply(&s)
	}
	switch {
	case s.MinLength < 0:
		return s, fmt.Errorf("MinLength is %d, but must not be negative", s.MinLength)
	case s.pairTimes != nil && *s.pairTimes < 2:
		return s, fmt.Errorf("Pairs is %d, but must be at least 2", *s.pairTimes)
	}
	return s, s.validate()
}

func (l limits) validate() error {
	if l.VocabSize < 1 || l.VocabSize > math.MaxInt32 {
		return fmt.Errorf("VocabSize is %d, but must be at least 1 and at most %d", l.VocabSize, math.MaxInt32)
	}
	names := []string{"MinDF", "MaxDF", "MinTF"}
	for i, limit := range []float64{l.MinDF, l.MaxDF, l.MinTF} {
		if !(limit >= 0) || math.IsInf(limit, 1) {
			return fmt.Errorf("%s is %v, but must be finite and not negative", names[i], limit)
		}
	}
	return nil
}

// countOf returns the count that a limit stands for.
func countOf(limit float64, total int64) float64 {
	if limit < 1 {
		return limit * float64(total)
	}
	return limit
}
