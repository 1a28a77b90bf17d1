package notebook

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/wire"
)

var update = flag.Bool("update", false, "rewrite the expected files")

func parsed(t *testing.T, script string) *Notebook {
	t.Helper()
	nb, err := parseScript(script)
	if err != nil {
		t.Fatal(err)
	}
	return nb
}

func TestSplitScript(t *testing.T) {
	script := "a := 1 // %%\r\n// %% title\r\n\r\ns := `\r\n// %%\r\n`\r\n//%%\r\n  // %% [markdown]\r\n// # Hi\r\n//\r\n// %% tags=[\"parameters\"]\r\nb"
	var got []string
	for _, c := range parsed(t, script).Cells {
		got = append(got, fmt.Sprintf("%s %d %v %q", c.Kind, c.Line, c.HasTag(parametersTag), c.Source))
	}
	want := []string{
		`code 1 false "a := 1 // %%"`,
		"code 4 false \"s := `\\n// %%\\n`\"",
		`markdown 9 false "# Hi\n"`,
		`code 12 true "b"`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestSetParameters(t *testing.T) {
	const tagged = "// %% tags=[\"parameters\"]\n"
	for _, c := range []struct{ script, settings, want string }{
		{"n := 3 // rows\nprint(n)", "n=010", "n := 10 // rows\nprint(n)"},
		{"a, rate := 1, -0.5", "rate=2", "a, rate := 1, 2.0"},
		{`path := "a"`, "path=12", `path := "12"`},
		{`path := dir + "/a"`, `path=C:\x=y`, `path := "C:\\x=y"`},
		{`path := filepath.Join("a")`, "path=b/c", `path := "b/c"`},
		{`s := "a"`, "s=", `s := ""`},
		{"seed := int64(1)", "seed=7", "seed := int64(7)"},
		{"var (\n\tk int\n\ton = false\n)", "k=2 on=True", "var (\n\tk int = 2\n\ton = true\n)"},
		{"ks := []int{1}", "ks=[]int{2,3}", "ks := []int{2,3}"},
		{"d := 2 * time.Second", "d=time.Hour", "d := time.Hour"},
		{"for n := 0; n < 1; n++ {}\nfunc f() { n := 1 }\nconst n = 2", "n=5", "for n := 0; n < 1; n++ {}\nfunc f() { n := 1 }\nconst n = 5"},
		{"package main\nfunc main() {\n\tn := 1\n}", "n=2", "package main\nfunc main() {\n\tn := 2\n}"},
		{"print(n, zip)", "n=1 zip=01234 n=1.5", "// Parameters\nn := 1.5\nzip := \"01234\"|print(n, zip)"},
		{tagged + "r := 0.1\nvar f float32\nconst k = 1\n// %%\nx", "r=1 f=2.5 k=2 x=y",
			"r := 0.1\nvar f float32\nconst k = 1|// Parameters\nr := 1.0\nvar f float32 = 2.5\nconst k = 2\nx := \"y\"|x"},
		{"%cd ..\nn := 1", "n=2", "%cd ..\nn := 2"},
		{"x := 1 // one\n!ls /* \\\n `(\n%time n := 1\n// %%\nn", "n=2", "x := 1 // one\n!ls /* \\\n `(\n%time n := 2|n"},
		{"ok := a &&\n!b\nn := 1", "n=2", "ok := a &&\n!b\nn := 2"},
		{"%timeit f(n)", "n=2", "// Parameters\nn := 2|%timeit f(n)"},
		{"k := 1", "k=1.5", `parameter k: "1.5" is not an integer`},
		{"k := 1.0", "k=lots", `parameter k: "lots" is not a number`},
		{"k := 1", "kk=2", "parameter kk: no cell uses the name kk"},
		{"k := 1", "k", `parameter "k" is not of the form name=value`},
		{"k, err := f()", "k=1", "parameter k: k is declared together with other names, and has no value of its own to replace"},
	} {
		nb := parsed(t, c.script)
		err := nb.SetParameters(strings.Fields(c.settings))
		var sources []string
		for _, cell := range nb.Cells {
			sources = append(sources, cell.Source)
		}
		got := strings.Join(sources, "|")
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q with %s:\ngot  %q\nwant %q", c.script, c.settings, got, c.want)
		}
	}
}

func TestSave(t *testing.T) {
	nb, err := Read("testdata/input.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	chart := mime.Bundle{Data: map[string][]byte{mime.Text: []byte(`"a" chart`), mime.PNG: []byte("png")}, Width: 4, Height: 3}
	nb.Cells[1].Count = 1
	nb.Cells[1].Outputs = []wire.Content{
		wire.Stream{Name: "stdout", Text: "<b>é</b>\nmore\n"},
		wire.NewDisplay(chart),
		wire.ExecuteResult{Count: 1, Display: wire.NewDisplay(mime.Plain("3"))},
		wire.Error{Name: "Panic", Value: "no", Traceback: []string{"no", "cell 1:1"}},
	}
	for _, name := range []string{"saved.ipynb", "saved.html"} {
		path, golden := filepath.Join(t.TempDir(), "new", name), filepath.Join("testdata", name)
		if *update {
			path = golden
		}
		target, err := NewTarget(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := target.Save(nb); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(path)
		if want, err := os.ReadFile(golden); err != nil || string(got) != string(want) {
			t.Errorf("%s differs (%v):\n%s", golden, err, got)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for content, want := range map[string]string{
		"":               "not a notebook",
		`{"nbformat":3}`: "its nbformat is 3",
		`{"nbformat":4,"metadata":{"kernelspec":{"language":"python"}}}`: "in python, not Go",
		`{"nbformat":4,"cells":[{"cell_type":"odd"}]}`:                   `cell 1 is of the unknown type "odd"`,
	} {
		path := filepath.Join(t.TempDir(), "a.IPYNB")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}
