//go:build unix

package edit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	xterm "golang.org/x/term"

	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/internal/output/console/consoletest"
	"github.com/sluice/sluice/repl/internal/keyboard"
)

const (
	left, right  = "\x1b[D", "\x1b[C"
	ctrlA, ctrlE = "\x01", "\x05"
	undo         = "\x1f"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

type typist struct {
	*consoletest.Terminal
	t      *testing.T
	screen *console.Screen
	cells  chan string
}

// start edits cell after cell in a language whose only rule is that brackets close.
func start(t *testing.T, columns, rows int, inputrc string, history ...string) *typist {
	path := filepath.Join(t.TempDir(), "inputrc")
	if err := os.WriteFile(path, []byte(inputrc), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("INPUTRC", path)
	t.Setenv("NO_COLOR", "")
	u := &typist{Terminal: consoletest.New(t, columns, rows), t: t, cells: make(chan string, 1000)}
	if _, err := xterm.MakeRaw(int(u.Device.Fd())); err != nil {
		t.Fatal(err)
	}
	u.screen = console.NewScreen(u.Device)
	e, err := New(Config{
		Screen: u.screen, Keyboard: keyboard.New(u.Device), Complete: completeWord,
		Incomplete: func(code string) bool {
			at := scanContext(code)
			return len(at.open) > 0 || at.inLiteral || at.continued
		},
		Describe:      func(code string, cursor int) string { return "about " + code[:cursor] + "\n" },
		EditElsewhere: func(code string) (string, error) { return strings.ToUpper(code) + "\n", nil },
		Suspend:       func() {},
	}, history)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer close(u.cells)
		for ctx.Err() == nil {
			code, err := e.Read(ctx, "[1]> ", "")
			if errors.Is(err, io.EOF) {
				code = "EOF"
			} else if err != nil {
				continue
			}
			u.cells <- code
		}
	}()
	t.Cleanup(func() {
		stop()
		for range u.cells {
		}
	})
	u.Has("‸")
	return u
}

func completeWord(code string, cursor int) (start int, matches []Match) {
	start = strings.LastIndexAny(code[:cursor], " .(") + 1
	for _, word := range []string{"größe", "größer", "print", "printf", "println"} {
		if strings.HasPrefix(word, code[start:cursor]) {
			matches = append(matches, Match{word, "func()"})
		}
	}
	return start, matches
}

func TestKeysGiveCells(t *testing.T) {
	history := []string{"alpha := 1", "if a {\n\tBeta()\n}", "beta := 2", "beta := 2", "gamma"}
	for name, c := range map[string]struct{ keys, want string }{
		"indentation":        {"f(func() {\rswitch {\rcase a:\rb.\rc()\rdefault:\r}\r})\r", "f(func() {\n\tswitch {\n\tcase a:\n\t\tb.\n\t\t\tc()\n\tdefault:\n\t}\n})"},
		"long header":        {"func f(a,\rb int) {\rc\r}\r", "func f(a,\n\tb int) {\n\tc\n}"},
		"raw string":         {"f(`a \r}\r`)\r", "f(`a \n}\n`)"},
		"brackets in text":   {"{ \"(\" // [\ra\r}\r", "{ \"(\" // [\n\ta\n}"},
		"plain paste":        {"{\r\ta\r\r\tb\r}\r", "{\n\ta\n\n\tb\n}"},
		"bracketed paste":    {pasted("a\r\n\r\n\tb\rc\r") + "d\r", "a\n\n\tb\nc\nd"},
		"undo a paste":       {"a" + pasted("b\nc") + undo + ctrlE + "d\r", "ad"},
		"enter on a line up": {pasted("a\nc") + up + "\rb" + escape + enter, "a\nb\nc"},
		"forced newline":     {"a" + ctrlO + "b\r", "a\nb"},
		"wide characters":    {"世界" + left + "é😀x\r", "世é😀x界"},
		"graphemes":          {"a👨‍👩‍👧e\u0301🇩🇪" + left + backspace + left + "\x1b[3~" + right + "b\r", "a🇩🇪b"},
		"column kept":        {pasted("世界x\nabcd") + up + "!" + down + "\r", "世界!x\nabcd"},
		"kill and yank":      {"one two\x17" + ctrlA + "\x19 \r", "two one"},
		"unknown keys":       {"a\x1b[1;2R\x1b[24~\xffb\r", "ab"},
		"home and end":       {"b\x1bOHa\x1b[4~c\r", "abc"},
		"discard":            {"{\ra" + ctrlC + "b\r", "b"},
		"end":                {"a" + ctrlA + "\x04\x04", "EOF"},
		"recall":             {up + up + "\x1bOA\r", history[1]},
		"recall by prefix":   {"al" + up + up + "\r", history[0]},
		"back to the draft":  {"b" + up + down + down + "\r", "b"},
		"search":             {ctrlR + "beta" + ctrlR + "\r\r", history[1]},
		"search a capital":   {ctrlR + "Bx" + backspace + "\r\r", history[1]},
		"edit what is found": {ctrlR + ":= 1" + ctrlE + "0\r", "alpha := 10"},
		"cancel a search":    {"x" + ctrlR + "gam" + ctrlG + "\r", "x"},
		"complete one":       {"😀(printl\t)\r", "😀(println)"},
		"choose":             {"grö\t\t\t\r()\r", "größer()"},
		"choose backwards":   {"p\t" + shiftTab + "(\x1b\r", "println("},
		"cancel a menu":      {"p\t\t\t" + ctrlC + "\r", "print"},
		"tab indents":        {"\ta\r", "\ta"},
		"another editor":     {"abc\x18\x05\r", "ABC"},
		"the user's key":     {ctrlZ + "\r", "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			u := start(t, 40, 10, "$if sluice\n\"\\C-z\": \"mine\"\n$endif\n", history...)
			u.Press(c.keys + ctrlC + "end\r")
			if got := <-u.cells; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestViMode(t *testing.T) {
	u := start(t, 40, 10, "set editing-mode vi\n", "one two")
	u.Press(escape + "k0dwA!\r")
	u.Press("next\r")
	if got := <-u.cells + "," + <-u.cells; got != "two!,next" {
		t.Errorf("got %q", got)
	}
}

func TestEditingOnTheLastRow(t *testing.T) {
	u := start(t, 40, 4, "")
	u.Press("a\rb\rc\rd\rif x {\r世😀")
	u.Shows("[1]> c", "[1]> d", "[1]> if x {", " ...     世😀‸")
	u.screen.Print("late\nhalf")
	u.Shows("late", "half", "[1]> if x {", " ...     世😀‸")
	u.screen.Print(" a line\n")
	u.Press(ctrlC)
	u.Shows("half a line", "[1]> if x {", " ...     世😀^C", "[1]> ‸")
	u.Press("\x0cx" + shiftTab)
	u.Shows("about x", "[1]> x‸")
}

func TestWrappingAndScrolling(t *testing.T) {
	u := start(t, 17, 4, "")
	u.Press("0123456789世界")
	u.Shows("[1]> 0123456789", "     世界‸")
	u.Press(pasted("\nb\nc\nd\ne\x1b"))
	u.Shows(" ... b", " ... c", " ... d", " ... e␛‸")
	u.Press(strings.Repeat(up, 4))
	u.Shows("[1]> 01‸23456789", "     世界", " ... b", " ... c")
	u.Resize(30, 4)
	u.screen.Redraw()
	u.Shows("[1]> 01‸23456789世界", " ... b", " ... c", " ... d")
}

func TestMenuAndSearchOnScreen(t *testing.T) {
	u := start(t, 30, 10, "", "old\nentry")
	u.Press("p\t")
	u.Shows("[1]> print‸", "  print    func()", "  printf   func()", "  println  func()")
	u.Press("l")
	u.Shows("[1]> printl‸", "  println  func()")
	u.Press("\t")
	u.Shows("[1]> println‸", "> println  func()")
	u.Press(ctrlR + "ent")
	u.Shows("[1]> old", " ... ‸entry", "search: ent")
	u.Press("x")
	u.EndsWith("not found: entx")
	u.Press(ctrlC)
	u.Shows("[1]> println‸")
}

func TestHighlighting(t *testing.T) {
	for code, want := range map[string]string{
		"for i := len(a.len) /* é */ + 1.5": "<35>for<> i := <36>len<>(a.len) <2>/* é */<> + <33>1.5<>",
		"s := `if\nif` + \"x":               "s := <32>`if<>\n<32>if`<> + <32>\"x<>",
		"!echo it's\n%time go f(a %\nb)":    "<33>!echo it's<>\n<33>%time<> <35>go<> f(a %\nb)",
	} {
		paint := func(style console.Style, text string) string {
			if style == console.Plain || text == "" {
				return text
			}
			return fmt.Sprintf("<%s>%s<>", style, text)
		}
		got := strings.ReplaceAll(view{paint: paint, code: code}.echo(), "<2>... <>", "")
		if got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestRandomKeysLeaveAWorkingPrompt(t *testing.T) {
	keys := []string{
		"p", "世", "😀", "\u0301", " ", "{", "}", "`", "/*", "%", ":", tab, shiftTab, enter, up, down, left, right, backspace, undo,
		ctrlA, ctrlE, ctrlO, ctrlR, ctrlG, ctrlC, "\x0b", "\x15", "\x17", "\x19", "\x14", "\x1bb", "\x1bd", "\x1b.", "\x1b<", pasted("a\n\tb\x00"),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, columns := range []int{3, 12, 60} {
		t.Run(fmt.Sprint(columns), func(t *testing.T) {
			u := start(t, columns, 6, "", "print(1)", "a\nb")
			for range 500 {
				u.Press(keys[random.IntN(len(keys))])
			}
			u.Press(ctrlC + ctrlC + "end\r")
			for <-u.cells != "end" {
			}
			if _, fault, found := strings.Cut(u.Received(), "internal error"); found {
				t.Errorf("%.200s", fault)
			}
		})
	}
}
