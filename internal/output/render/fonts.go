package render

import (
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	typeface "github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"github.com/rivo/uniseg"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// lacks reports whether a face has no glyph for a character.
func lacks(face font.Face, r rune) bool {
	index, err := face.Face.GlyphIndex(nil, r)
	return err != nil || index == 0
}

// TextWidth is the room to leave for text. A wide character that the face lacks is a square in whichever font has it.
func TextWidth(face font.Face, text string) vg.Length {
	width := face.Width(text)
	for _, r := range text {
		if r > 0x10ff && lacks(face, r) && uniseg.StringWidth(string(r)) == 2 {
			width += face.Font.Size - face.Width(string(r))
		}
	}
	return width
}

// FillString turns to the system's fonts for text that the built-in ones lack, and would leave blank.
func (c rasterCanvas) FillString(face font.Face, at vg.Point, text string) {
	// The built-in fonts have Hebrew, but nothing in gonum would write it from right to left.
	foreign := func(r rune) bool { return lacks(face, r) || unicode.Is(unicode.Hebrew, r) }
	if !strings.ContainsFunc(text, foreign) {
		c.Canvas.FillString(face, at, text)
		return
	}
	room := TextWidth(face, text)
	outline, width := systemFonts().outline(text, face.Font.Size)
	if outline == nil {
		// No font has it, and code points at least tell one label from another.
		var spelled strings.Builder
		for _, r := range text {
			if lacks(face, r) {
				spelled.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			} else {
				spelled.WriteRune(r)
			}
		}
		text = spelled.String()
		width = face.Width(text)
	}
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{X: at.X + max(0, room-width)/2, Y: at.Y})
	if width > room {
		c.Scale(float64(room/width), 1)
	}
	if outline != nil {
		c.Fill(outline)
	} else {
		c.Canvas.FillString(face, vg.Point{}, text)
	}
}

// A fontShelf shapes text in any script. It is safe for concurrent use.
type fontShelf struct {
	mu     sync.Mutex
	fonts  *fontscan.FontMap
	shaper shaping.HarfbuzzShaper
}

// systemFonts are listed when first needed. The list is kept in the user's cache, since making it reads every font.
var systemFonts = sync.OnceValue(func() *fontShelf {
	fonts := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	if cache, err := os.UserCacheDir(); err == nil {
		_ = fonts.UseSystemFonts(filepath.Join(cache, "sluice", "fonts")) // Without them, outline finds no glyph.
	}
	fonts.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	return &fontShelf{fonts: fonts}
})

// outline returns the shapes of a line of text that starts at the origin, and its width, or nil if a glyph is lacking.
func (s *fontShelf) outline(text string, size vg.Length) (path vg.Path, width vg.Length) {
	const em = 1024 // The shaper rounds to 64ths, so it is asked for large text.
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fonts.ResolveFace(' ') == nil {
		return nil, 0
	}
	runes := []rune(text)
	var runs []shaping.Output
	for _, run := range new(shaping.Segmenter).Split(shaping.Input{Text: runes, RunEnd: len(runes), Size: fixed.I(em)}, s.fonts) {
		runs = append(runs, s.shaper.Shape(run))
	}
	lines, _ := new(shaping.LineWrapper).WrapParagraph(shaping.WrapConfig{}, 1<<24, runes, shaping.NewSliceIterator(runs))
	length := func(v fixed.Int26_6) vg.Length { return vg.Length(v) / 64 / em * size }
	for _, line := range lines {
		slices.SortFunc(line, func(a, b shaping.Output) int { return int(a.VisualIndex - b.VisualIndex) })
		for _, run := range line {
			for _, g := range run.Glyphs {
				shape, ok := run.Face.GlyphDataOutline(g.GlyphID)
				if g.GlyphID == 0 || !ok {
					return nil, 0
				}
				trace(&path, shape, vg.Point{X: width + length(g.XOffset), Y: length(g.YOffset)}, size/vg.Length(run.Face.Upem()))
				width += length(g.Advance)
			}
		}
	}
	return path, width
}

func trace(path *vg.Path, shape typeface.GlyphOutline, origin vg.Point, scale vg.Length) {
	for _, segment := range shape.Segments {
		var p [3]vg.Point
		for i, q := range segment.Args {
			p[i] = origin.Add(vg.Point{X: vg.Length(q.X), Y: vg.Length(q.Y)}.Scale(scale))
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			path.Move(p[0])
		case opentype.SegmentOpLineTo:
			path.Line(p[0])
		case opentype.SegmentOpQuadTo:
			path.QuadTo(p[0], p[1])
		case opentype.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
	}
}
