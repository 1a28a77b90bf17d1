package notebook

import (
	"slices"
	"strings"
	"testing"
)

// The script was written by "jupytext --to go:percent jupytext.ipynb".
func TestScriptEqualsTheNotebookThatJupytextMadeItFrom(t *testing.T) {
	script, err := Read("testdata/jupytext.go")
	if err != nil {
		t.Fatal(err)
	}
	original, err := Read("testdata/jupytext.ipynb")
	if err != nil || len(script.Cells) != len(original.Cells) {
		t.Fatalf("got %d cells, %v", len(script.Cells), err)
	}
	for i, want := range original.Cells {
		if want.HasTag("active-ipynb") {
			want.Source = "// " + want.Source
		}
		if got := script.Cells[i]; got.Kind != want.Kind || got.Source != want.Source || got.Runs() != want.Runs() {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestCommentsOfOtherScripts(t *testing.T) {
	const hydrogen = "// ---\n// jupyter:\n//   format_name: hydrogen\n// ---\n"
	for _, c := range []struct{ script, want, warning string }{
		{"// %%\n// %env A=1\n// %d rows\n// %cd ..", "%env A=1\n// %d rows\n%cd ..", ""},
		{"// %%\ns := `\n// %env`\nf(\n// %env\n)", "s := `\n// %env`\nf(\n// %env\n)", ""},
		{"// %%\nx\n// !rm data", "x\n// !rm data", "line 3 is taken for a comment"},
		{"// %%\n%pwd\n// %reset", "%pwd\n// %reset", ""},
		{"// %%\r// %pwd\rx", "%pwd\nx", ""},
		{"// %reset\nx", "// %reset\nx", ""},
		{hydrogen + "// %%\n// %reset", "// %reset", ""},
	} {
		nb := parsed(t, c.script)
		warned := slices.ContainsFunc(nb.Warnings, func(w string) bool { return strings.HasPrefix(w, c.warning) })
		if len(nb.Cells) != 1 || nb.Cells[0].Source != c.want || warned != (c.warning != "") {
			t.Errorf("%q: got %q and %q", c.script, nb.Cells[0].Source, nb.Warnings)
		}
	}
	if _, err := parseScript(strings.Replace(hydrogen, "hydrogen", "light", 1)); err == nil {
		t.Error("the light format, whose cells and tags are not read, is accepted")
	}
}
