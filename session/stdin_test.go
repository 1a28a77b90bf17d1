package session

import (
	"context"
	"io"
	"strings"
	"testing"
)

func TestStdinPrompts(t *testing.T) {
	s, err := New(Config{Native: "off"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	const interrupt = "^C"
	for _, c := range []struct {
		code string
		// lines are asked for one by one. With none at all, the front end has no input.
		lines []string
		want  string
	}{
		{"var a, b int\nfmt.Scan(&a, &b)\na + b", []string{"1", "2 left over"}, "3"},
		{"in := bufio.NewReader(os.Stdin)\nin.ReadString('\\n')", []string{"é 😀"}, "é 😀\n"},
		{"time.Sleep(50 * time.Millisecond)\n1", []string{}, "1"},
		{"in.ReadString('\\n')", nil, "EOF"},
		{"in.ReadString('\\n')\na = 100", []string{interrupt}, "interrupted"},
		{"line, _ := in.ReadString('\\n')\nfmt.Sprint(line, a)", []string{"mine"}, "mine\n1"},
		{"n := 0\nfor s := bufio.NewScanner(os.Stdin); s.Scan(); { n++ }\nn", []string{"a", "", "c", "^D"}, "3"},
		{"fmt.Scanf(\"%c\", &a)\na", []string{strings.Repeat("x", 1<<20)}, "120"},
		{"lines := bufio.NewScanner(os.Stdin)\nlines.Scan()", []string{interrupt}, "interrupted"},
		{"lines.Scan()\nlines.Text()", []string{"alive"}, "alive"},
		{"values := json.NewDecoder(os.Stdin)\nvalues.Decode(&a)", []string{interrupt}, "interrupted"},
		{"values.Decode(&a)\na", []string{"12 "}, "12"},
		{"fmt.Scan(&a)", []string{"5"}, ""},
		{"fmt.Scan(&a)", []string{"^D"}, "EOF"},
		{"os.Stdin.Close()\n1", []string{}, "1"},
		{"fmt.Scan(&a)\na", []string{"7"}, "7"},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		cell, asked := Cell{Code: c.code}, 0
		if c.lines != nil {
			cell.Input = func(ctx context.Context) (string, error) {
				switch asked++; {
				case asked > len(c.lines) || c.lines[asked-1] == "^D":
					return "", io.EOF
				case c.lines[asked-1] == interrupt:
					cancel()
					<-ctx.Done()
					return "", ctx.Err()
				}
				return c.lines[asked-1], nil
			}
		}
		var got string
		if result, err := s.Run(ctx, cell); err != nil {
			got = err.Error()
		} else if result != nil {
			got = result.String()
		}
		if cancel(); got != c.want || asked != len(c.lines) {
			t.Errorf("%q: got %q after %d prompts, want %q after %d", c.code, got, asked, c.want, len(c.lines))
		}
	}
}
