//go:build unix

package e2e

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/creack/pty"
)

const salesCell = `type Sale struct {
	Day    time.Time
	City   string
	Amount float64
	Share  engine.Optional[float64]
	Hours  []int ` + "`display:\"histogram\"`" + `
	Remark string
}
var sales []Sale
for i := range 60 {
	day := time.Date(2024, 3, 1+i, 0, 0, 0, 0, time.UTC)
	share := engine.Optional[float64]{Value: 1 / float64(i+1), Present: i%3 > 0}
	sales = append(sales, Sale{day, []string{"東京", "Oslo"}[i%2], 2.5e6 / float64(i%5+1), share, []int{1, 4, i, 9, 0, 2}, strings.Repeat("long text ", i%7)})
}
sales`

const citiesCell = `display.Bar(map[string]int{"東京": 9, "مصر": 5, "Oslo": 2}).Title("Cities")`

// headerStaysInView scrolls the table under an element, and checks that its header is still on top, and opaque.
func (p page) headerStaysInView(under string) {
	p.Helper()
	p.await(fmt.Sprintf(`(head => {
		const box = head.closest("div");
		box.scrollIntoView({block: "center"});
		box.scrollTop = 300;
		const {left, top} = box.getBoundingClientRect();
		return box.scrollTop > 0 && head.contains(document.elementFromPoint(left + 20, top + 8)) && getComputedStyle(head).backgroundColor.startsWith("rgb(");
	})(%s.querySelector("thead"))`, under))
}

func TestReportInABrowser(t *testing.T) {
	browser, out := chromium(t), filepath.Join(t.TempDir(), "report.html")
	prose := "// %% [markdown]\n// # Sales by city\n// See `" + strings.Repeat("path/", 30) + "`\n//\n// |" +
		strings.Repeat(" heading |", 12) + "\n// |" + strings.Repeat("---|", 12) + "\n// %%\n"
	finish(t, sluice(t, "run", script(t, prose+salesCell, citiesCell), "-o", out), 0)
	p := openPage(t, browser, "file://"+out)
	for _, width := range []int64{1000, 375} {
		for _, scheme := range []string{"light", "dark"} {
			media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
			if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media); err != nil {
				t.Fatal(err)
			}
			p.do(chromedp.EmulateViewport(width, 1400))
			p.headerStaysInView(`document.querySelector(".output")`)
			p.await(fmt.Sprintf(`document.documentElement.scrollWidth <= %d && document.body.clientWidth > 0.9 * %[1]d`, width))
			p.await(`[...document.querySelectorAll(".code pre")].every(code => innerWidth > 600 || code.scrollWidth <= code.clientWidth)`)
			p.screenshot(fmt.Sprintf("report-%d-%s", width, scheme))
		}
	}
	// The labels are text, for the browser's fonts to draw.
	p.await(`fetch(document.images[0].src).then(picture => picture.text()).then(svg => window.svg = svg) && window.svg?.includes(">東京<")`)
}

func TestLaTeXNeedsNoInkscape(t *testing.T) {
	python, folder := python(t), t.TempDir()
	notebook := filepath.Join(folder, "charts.ipynb")
	finish(t, sluice(t, "run", script(t, citiesCell, "plot.New()"), "-o", notebook), 0)
	// Nothing at all is on the path.
	finish(t, command(t, python, "-m", "nbconvert", "--to", "latex", notebook), 0)
	wantMatches(t, readFile(t, filepath.Join(folder, "charts.tex")), `\\adjustimage.*charts_files/.*\.pdf`, 2, 2)
}

func TestTablesFitTheTerminal(t *testing.T) {
	cmd := sluice(t, "run", script(t, salesCell))
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 50})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = terminal.Close() }()
	printed, _ := io.ReadAll(terminal) // A terminal whose program has ended gives an error for its end.
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	wantContains(t, string(printed), "2024-03-01  東京  2500000.00", "Remark", "60 rows")
	for line := range strings.Lines(string(printed)) {
		if shown := line[strings.LastIndex(strings.TrimRight(line, "\r\n"), "\r")+1:]; ansi.StringWidth(shown) > 50 {
			t.Errorf("too wide: %q", line)
		}
	}
}
