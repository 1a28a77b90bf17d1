package notebook

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestHighlightingKeepsTheText(t *testing.T) {
	pieces := []string{"for", " ", "\n", `"`, "`", "'", "//", "/*", "*/", "1.5", "é", "%time", "<b>", "\xff", "\\"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var code, got strings.Builder
		for range 8 {
			code.WriteString(pieces[random.IntN(len(pieces))])
		}
		for _, s := range highlight(code.String()) {
			got.WriteString(s.Text)
		}
		if got.String() != code.String() {
			t.Fatalf("got %q, want %q", &got, &code)
		}
	}
}

func TestPlainKeepsWhatATerminalWouldShow(t *testing.T) {
	if got := plain("a\r\n10%\r50%\r\x1b[K\x1b[1mdone\x1b[0m\r\n"); got != "a\r\ndone\r\n" {
		t.Errorf("got %q", got)
	}
}
