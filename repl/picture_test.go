package repl

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi/sixel"

	"github.com/sluice/sluice/internal/output/mime"
)

func environment(settings string) func(string) string {
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func TestDetectProtocol(t *testing.T) {
	for settings, want := range map[string]string{
		"TERM=xterm-256color":                        "off",
		"TERM=xterm-kitty":                           "kitty",
		"TERM=xterm-256color TERM_PROGRAM=WezTerm":   "iterm2",
		"TERM=xterm LC_TERMINAL=iTerm2":              "iterm2",
		"TERM=screen.xterm TERM_PROGRAM=iTerm.app":   "off",
		"TERM=xterm-kitty TMUX=socket":               "off",
		"TERM=foot-extra":                            "sixel",
		"KONSOLE_VERSION=230804":                     "sixel",
		"KONSOLE_VERSION=211200":                     "off",
		"KONSOLE_VERSION=230804 TERM_PROGRAM=vscode": "off",
	} {
		if got := detectProtocol(environment(settings)); got != want {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
	if p, err := chooseProtocol(environment("TERM=xterm-kitty SLUICE_IMAGES=OFF")); p != nil || err != nil {
		t.Errorf("off did not forbid pictures: %v", err)
	}
	if _, err := chooseProtocol(environment("SLUICE_IMAGES=yes")); err == nil || !strings.Contains(err.Error(), "sixel") {
		t.Errorf("a wrong setting gave %v", err)
	}
}

// noise does not compress, so it needs several of kitty's chunks. Its lower half is transparent.
func noise(t *testing.T) []byte {
	picture, random := image.NewNRGBA(image.Rect(0, 0, 160, 80)), rand.New(rand.NewPCG(1, 2))
	for i := range 160 * 40 {
		picture.Set(i%160, i/160, color.NRGBA{uint8(random.Int()), uint8(random.Int()), 0, 255})
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func drawn(t *testing.T, name string, picture []byte, columns int) string {
	p := pictures{protocol: protocols[name]}
	sequence, err := p.draw(mime.Bundle{Data: map[string][]byte{mime.PNG: picture}, Width: 80}, columns)
	if err != nil {
		t.Fatal(err)
	}
	return sequence
}

func TestPicturesArriveWhole(t *testing.T) {
	picture := noise(t)
	for name, pattern := range map[string]string{
		"kitty":  `^\x1b_Ga=T,f=100,q=2,c=10,m=1;(.*)\x1b\\\x1b_Gq=2,m=0;(.*)\x1b\\$`,
		"iterm2": `^\x1b]1337;File=inline=1;size=\d+;width=10:(.*)\a$`,
	} {
		parts := regexp.MustCompile(pattern).FindStringSubmatch(drawn(t, name, picture, 100))
		if parts == nil {
			t.Fatalf("%s: the sequence does not match %s", name, pattern)
		}
		data := strings.ReplaceAll(strings.Join(parts[1:], ""), "\x1b\\\x1b_Gq=2,m=1;", "")
		if data != base64.StdEncoding.EncodeToString(picture) {
			t.Errorf("%s changed the picture", name)
		}
	}
}

func TestSixelFitsTheScreenOnWhite(t *testing.T) {
	data := strings.TrimSuffix(strings.TrimPrefix(drawn(t, "sixel", noise(t), 7), "\x1bP0;1q"), "\x1b\\")
	picture, err := new(sixel.Decoder).Decode(strings.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if _, _, blue, _ := picture.At(20, 20).RGBA(); picture.Bounds().Size() != image.Pt(48, 24) || blue < 0xf000 {
		t.Errorf("got %v, with %v for transparent", picture.Bounds(), picture.At(20, 20))
	}
}
