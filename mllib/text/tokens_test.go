package text_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/sluice/sluice/mllib/text"
)

func TestTokens(t *testing.T) {
	for input, want := range map[string]string{
		"":                                 "",
		" \t... '' ' \u0301 🙂":             "",
		"Red fox,RED-hen_42\r\n":           "red fox red hen 42",
		"Don’t say 'don't'; the dogs' o''": "don't say don't the dogs o",
		"CAFÉ cafe\u0301 ＣＡＦÉ":             "café café café",
		"Straße STRASSE ΟΔΟΣ οδος ﬁn":      "strasse strasse οδοσ οδοσ fin",
		"\ufeffhy\u00adphen a\u200bb":      "hyphen a b",
		"Brand™ x² a\u00a0b❤\ufe0fc":       "brand x a b c",
		"हिन्दी भाषा, مرحبا، 한국어 공부": "हिन्दी भाषा مرحبا 한국어 공부",
		"東京都。猫":     "東京 京都 猫",
		"Go言語2024年": "go 言語 2024 年",
		"ｺｰﾋｰ":      "コー ーヒ ヒー",
		"กินข้าว":   "กิน นข้ ข้า าว",
		"caf\xe9s":  "caf s",
	} {
		if got := strings.Join(text.Tokens(input), " "); got != want {
			t.Errorf("Tokens(%q) = %q, want %q", input, got, want)
		}
	}
}

func TestTokensIgnoreHowTextIsComposed(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aZéÅßǰİΐΣ한がガー東ก้' -\u0301\u0323")
	for range 2000 {
		runes := make([]rune, random.IntN(8))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		want := text.Tokens(norm.NFC.String(string(runes)))
		if got := text.Tokens(norm.NFD.String(string(runes))); !slices.Equal(got, want) || slices.Contains(got, "") {
			t.Fatalf("%+q gives %+q decomposed and %+q composed", string(runes), got, want)
		}
	}
}
