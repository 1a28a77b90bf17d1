package mime

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells out what would break a line, reorder it, command a terminal or be refused in XML, as Go would in a
// string: "\n", "\x1b".
func Line(text string) string { return spellOut(text, "") }

// Lines is [Line] for text that may have line breaks and tabs.
func Lines(text string) string { return spellOut(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func spellOut(text, allowed string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		harmful := unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) || r == 0xfffe || r == 0xffff ||
			r == utf8.RuneError && size == 1
		if harmful && !strings.ContainsRune(allowed, r) {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}
