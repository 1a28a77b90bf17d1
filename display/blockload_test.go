package display

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
	"github.com/sluice/sluice/mllib/als"
)

// blocks returns one block for each number of ratings, with one of everything else unless it has no ratings.
func blocks(category string, ratings ...int) []als.BlockStats {
	stats := make([]als.BlockStats, len(ratings))
	for i, n := range ratings {
		one := min(n, 1)
		stats[i] = als.BlockStats{Category: category, Index: i, NumRatings: n, Count: one, NumInLinks: one, NumOutLinks: one}
	}
	return stats
}

func decode(t *testing.T, b mime.Bundle) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(b.Data[mime.PNG]))
	if err != nil {
		t.Fatalf("%v: %s", err, b.Data[mime.Text])
	}
	return img
}

func TestBlockLoadShapes(t *testing.T) {
	many := slices.Repeat([]int{1000}, 500)
	many[321] = 501_000
	for name, c := range map[string]struct {
		stats []als.BlockStats
		want  []string // in both the text and the picture
	}{
		"no stats":     {nil, []string{"blocks to show"}},
		"one block":    {blocks("user", 7), []string{"Users", "1 block", "1.00×"}},
		"all zero":     {blocks("product", 0, 0), []string{"Products", "2 blocks, 2 empty", "n/a"}},
		"empty blocks": {append(blocks("Product", 1, 3), blocks("user", 0, 0, 0, 10)...), []string{"4 blocks, 3 empty", "4.00×", "2.5", "1.50×"}},
		"500 blocks":   {blocks("user", many...), []string{"500 blocks", "250.50×", "2,000", "501,000", "total", "1,000,000"}},
		"billions":     {blocks("user", 2e9, 1e9), []string{"1,500,000,000", "1.33×"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := render.Value(BlockLoad(c.stats))
			for _, kind := range []string{mime.Text, mime.SVG} {
				got := string(b.Data[kind])
				for _, want := range c.want {
					if !strings.Contains(got, want) {
						t.Errorf("%s lacks %q", kind, want)
					}
				}
				if strings.Contains(got, "NaN") || strings.Contains(got, "Inf") {
					t.Errorf("%s has a number that is not finite", kind)
				}
			}
			for line := range strings.Lines(string(b.Data[mime.Text])) {
				if utf8.RuneCountInString(line) > terminalWidth {
					t.Errorf("too wide: %s", line)
				}
			}
			if size := decode(t, b).Bounds().Size(); size != image.Pt(2*b.Width, 2*b.Height) {
				t.Errorf("a PNG of %v is shown at %d×%d", size, b.Width, b.Height)
			}
		})
	}
}

func TestBarsAreInProportion(t *testing.T) {
	img := decode(t, render.Value(BlockLoad(blocks("user", 100, 400))))
	area := map[color.Color]float64{}
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() / 4 {
			area[color.RGBAModel.Convert(img.At(x, y))]++
		}
	}
	if ratio := area[userColors.busiest] / area[userColors.usual]; !(3.8 < ratio && ratio < 4.3) {
		t.Errorf("the bar for 400 has %.2f times the area of the bar for 100", ratio)
	}
}

func TestOrderOfStatsIsIrrelevantAndKept(t *testing.T) {
	stats := append(blocks("user", 1, 2, 3), blocks("product", 4, 5)...)
	want := BlockLoad(stats).String()
	slices.Reverse(stats)
	before := slices.Clone(stats)
	if got := BlockLoad(stats).String(); got != want || !slices.Equal(stats, before) {
		t.Errorf("got\n%s\nwant\n%s\nfrom %v", got, want, stats)
	}
}

func TestBadStats(t *testing.T) {
	for want, stats := range map[string][]als.BlockStats{
		`display: block 0 has category "item", not "user" or "product"`: blocks("item", 1),
		"display: user block 1 has -2 ratings":                          blocks("user", 1, -2),
	} {
		chart := BlockLoad(stats)
		err := chart.Save(filepath.Join(t.TempDir(), "load.png"))
		if got := render.Text(chart); got != want || err == nil || err.Error() != want {
			t.Errorf("shows %q and saves with %v, want %q", got, err, want)
		}
	}
}

func TestSave(t *testing.T) {
	dir := t.TempDir()
	chart := BlockLoad(blocks("user", 1, 2))
	shown := render.Value(chart)
	for name, kind := range map[string]string{"load.PNG": mime.PNG, "load.svg": mime.SVG} {
		path := filepath.Join(dir, name)
		if err := chart.Save(path); err != nil {
			t.Fatal(err)
		}
		if saved, err := os.ReadFile(path); err != nil || !bytes.Equal(saved, shown.Data[kind]) {
			t.Errorf("%s is not what is shown (%v)", name, err)
		}
	}
	if err := chart.Save(filepath.Join(dir, "missing", "load.svg")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("saving to a missing folder: %v", err)
	}
	if err := (Chart{}).Save(filepath.Join(dir, "zero.svg")); err == nil {
		t.Error("the zero Chart was saved")
	}
}

func BenchmarkBlockLoad(b *testing.B) {
	stats := append(blocks("user", 5, 6, 7, 8), blocks("product", 9, 8, 9)...)
	for b.Loop() {
		render.Value(BlockLoad(stats))
	}
}
