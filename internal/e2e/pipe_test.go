package e2e

import (
	"regexp"
	"strings"
	"testing"
)

func pipe(t *testing.T, input string, wantCode int) outcome {
	t.Helper()
	cmd := sluice(t)
	cmd.Stdin = strings.NewReader(input)
	return finish(t, cmd, wantCode)
}

func TestPipedInput(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"nothing":    {"\n// only a comment\n", ""},
		"values":     {"x := 20\r\nx + 1\r\n\r\nx + 2", "21\n22\n"},
		"else":       {"if false {\nfmt.Println(1)\n} else {\n\nfmt.Println(2)\n}\n", "2\n"},
		"chain":      {"time.Unix(0, 0).\nUTC(). // why\nYear()\n", "1970\n"},
		"raw string": {"/* a\nb */\nlen(`{\n`)\n", "2\n"},
		"reading":    {"var n int\n_, _ = fmt.Scan(&n)\n21\nn * 2\n", "42\n"},
		"updates":    {"{ h := display.Live(1); h.Update(2); h.Update(3) }\n", "3\n"},
		"program":    {"// c\npackage main\nimport \"fmt\"\nfunc main() { later() }\nfunc later() { fmt.Println(5) }\n", "5\n"},
	} {
		t.Run(name, func(t *testing.T) {
			o := pipe(t, c.input, 0)
			wantEqual(t, o.stdout, c.want)
			wantEqual(t, o.stderr, "")
		})
	}
}

func TestPipeGoesOnAfterErrors(t *testing.T) {
	o := pipe(t, "x := 1\nmissing\nx + 1\nfunc unfinished() {\n", 1)
	wantEqual(t, o.stdout, "2\n")
	wantContains(t, o.stderr, "missing", "2 of 4 cells failed")
}

func TestPipeSavesCharts(t *testing.T) {
	o := pipe(t, "plot.New()\n", 0)
	saved := regexp.MustCompile(`.\nSaved as (.*)\n$`).FindStringSubmatch(o.stdout)
	if saved == nil || !strings.HasPrefix(readFile(t, saved[1]), "\x89PNG") {
		t.Errorf("no text and picture in %q", o.stdout)
	}
}
