package textfile

import (
	"os"
	"testing"
)

func lastLine(t *testing.T, text string) Line {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("same name.txt", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	splits, err := Splits("same name.txt", 1)
	if err != nil {
		t.Fatal(err)
	}
	lines, err := splits[0].Head(10)
	if err != nil {
		t.Fatal(err)
	}
	return lines[len(lines)-1]
}

func TestLinesAreCountedInTheirOwnFile(t *testing.T) {
	third, second := lastLine(t, "a\nb\nbad"), lastLine(t, "abc\nbad")
	check := func(line Line, want string) {
		t.Helper()
		if got := line.Errorf("no").Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(third, "same name.txt:3: no")
	check(second, "same name.txt:2: no")
	check(Line{File: "same name.txt", Offset: 4}, "same name.txt:2: no")
	if err := os.WriteFile("same name.txt", []byte("\n\n\n\nmended"), 0o600); err != nil {
		t.Fatal(err)
	}
	check(second, "same name.txt at byte 4: no")
}
