package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Tokens returns the words of a text, in order, with case folded and in Unicode's form NFKC.
//
// A word is a run of letters, digits and marks, with any apostrophes inside it. In scripts that are written without
// spaces, such as Chinese, Japanese and Thai, each pair of neighbouring characters is a word. Bytes that are not UTF-8
// separate words.
//
// Invisible characters, such as soft hyphens, are dropped. Accents stay, and there is no stemming.
func Tokens(text string) []string {
	text = strings.Map(simplify, text)
	if !isASCII(text) {
		// Folding can undo normalisation, and normalising can bring in capitals and punctuation.
		text = strings.Map(simplify, norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text))))
	}
	var tokens []string
	for field := range strings.FieldsSeq(text) {
		if isASCII(field) {
			tokens = appendWord(tokens, field)
		} else {
			tokens = appendMixed(tokens, field)
		}
	}
	return tokens
}

const zeroWidthSpace = '\u200b'

// simplify turns what separates words into spaces and drops what is invisible. It runs before normalising, which would
// make letters of signs such as ™.
func simplify(r rune) rune {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		return r
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	case r == '\'', r == '’', r == 'ʼ', r == '＇':
		return '\''
	case r < utf8.RuneSelf, r == zeroWidthSpace:
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	case unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.Mn, unicode.Mc):
		return r
	}
	return ' '
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// appendWord leaves out quotation marks, and marks that have no letter to sit on.
func appendWord(tokens []string, run string) []string {
	for word := range strings.SplitSeq(run, "''") {
		word = strings.TrimLeftFunc(word, func(r rune) bool { return r == '\'' || r >= utf8.RuneSelf && unicode.IsMark(r) })
		if word = strings.TrimRight(word, "'"); word != "" {
			tokens = append(tokens, word)
		}
	}
	return tokens
}

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func isUnspaced(r rune) bool {
	// The signs are not letters of any one script.
	return r == 'ー' || r == '〆' || r == '〇' || unicode.IsLetter(r) && unicode.In(r, unspacedScripts...)
}

// appendMixed splits a field where it passes between scripts with and without spaces.
func appendMixed(tokens []string, field string) []string {
	for field != "" {
		first, _ := utf8.DecodeRuneInString(field)
		unspaced := isUnspaced(first)
		end := strings.IndexFunc(field, func(r rune) bool { return !unicode.IsMark(r) && isUnspaced(r) != unspaced })
		if end < 0 {
			end = len(field)
		}
		if unspaced {
			tokens = appendPairs(tokens, field[:end])
		} else {
			tokens = appendWord(tokens, field[:end])
		}
		field = field[end:]
	}
	return tokens
}

// appendPairs adds each two neighbouring characters with their marks, or a character that stands alone.
func appendPairs(tokens []string, run string) []string {
	older, old := -1, -1 // Where the last two characters start.
	for i, r := range run {
		if unicode.IsMark(r) {
			continue
		}
		if older >= 0 {
			tokens = append(tokens, run[older:i])
		}
		older, old = old, i
	}
	return append(tokens, run[max(older, 0):])
}
