package repl

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi/sixel"
	"golang.org/x/image/draw"

	"github.com/sluice/sluice/internal/output/mime"
)

// cellWidth is the usual width of a column in CSS pixels.
const cellWidth = 8

// protocol returns the sequence that draws a PNG at a width in CSS pixels.
type protocol func(picture []byte, width int) (string, error)

var protocols = map[string]protocol{"kitty": drawKitty, "iterm2": drawITerm2, "sixel": drawSixel, "off": nil}

// chooseProtocol is nil where pictures cannot be drawn.
func chooseProtocol(getenv func(string) string) (protocol, error) {
	name := strings.ToLower(getenv("SLUICE_IMAGES"))
	if name == "" || name == "auto" {
		name = detectProtocol(getenv)
	}
	p, ok := protocols[name]
	if !ok {
		return nil, fmt.Errorf("SLUICE_IMAGES is %q: use auto, kitty, iterm2, sixel or off", getenv("SLUICE_IMAGES"))
	}
	return p, nil
}

// detectProtocol goes by the environment, since the answer to a query would be mixed up with typed-ahead keys.
func detectProtocol(getenv func(string) string) string {
	terminal, program := getenv("TERM"), getenv("TERM_PROGRAM")
	family, _, _ := strings.Cut(strings.ReplaceAll(terminal, ".", "-"), "-")
	konsole, _ := strconv.Atoi(getenv("KONSOLE_VERSION"))
	switch {
	// A multiplexer inherits the variables of the terminal around it, but does not pass pictures on.
	case family == "tmux" || family == "screen" || getenv("TMUX")+getenv("STY")+getenv("ZELLIJ") != "":
		return "off"
	case terminal == "xterm-kitty" || terminal == "xterm-ghostty":
		return "kitty"
	case program == "iTerm.app" || program == "WezTerm" || program == "mintty" || family == "wezterm",
		program == "" && getenv("LC_TERMINAL") == "iTerm2":
		return "iterm2"
	case family == "foot" || family == "mlterm" || family == "contour" || program == "" && konsole >= 220400:
		return "sixel"
	}
	return "off"
}

func columnsFor(width int) int { return max(width/cellWidth, 1) }

func drawKitty(picture []byte, width int) (string, error) {
	const chunkSize = 4096
	var out strings.Builder
	// q=2 stops the terminal from answering.
	keys := fmt.Sprintf("a=T,f=100,q=2,c=%d,", columnsFor(width))
	data := base64.StdEncoding.EncodeToString(picture)
	for ; len(data) > chunkSize; data, keys = data[chunkSize:], "q=2," {
		fmt.Fprintf(&out, "\x1b_G%sm=1;%s\x1b\\", keys, data[:chunkSize])
	}
	fmt.Fprintf(&out, "\x1b_G%sm=0;%s\x1b\\", keys, data)
	return out.String(), nil
}

func drawITerm2(picture []byte, width int) (string, error) {
	return fmt.Sprintf("\x1b]1337;File=inline=1;size=%d;width=%d:%s\a",
		len(picture), columnsFor(width), base64.StdEncoding.EncodeToString(picture)), nil
}

// drawSixel has to scale the picture itself, and to put it on white, since sixels are opaque or absent.
func drawSixel(picture []byte, width int) (string, error) {
	source, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return "", err
	}
	size := source.Bounds().Size()
	scaled := image.NewRGBA(image.Rect(0, 0, width, max(size.Y*width/size.X, 1)))
	draw.Draw(scaled, scaled.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(scaled, scaled.Rect, source, source.Bounds(), draw.Over, nil)
	var data strings.Builder
	err = new(sixel.Encoder).Encode(&data, scaled)
	return "\x1bP0;1q" + data.String() + "\x1b\\", err
}

// pictures draws charts and images, or saves them where they cannot be drawn.
type pictures struct {
	protocol protocol
	folder   string // made on first use
	saved    int
}

func (p *pictures) draw(b mime.Bundle, columns int) (string, error) {
	size, err := png.DecodeConfig(bytes.NewReader(b.Data[mime.PNG]))
	if err != nil {
		return "", err
	}
	return p.protocol(b.Data[mime.PNG], max(min(cmp.Or(b.Width, size.Width), (columns-1)*cellWidth), 1))
}

// save writes a picture to a temporary folder, which outlives the session so that the picture can still be opened.
func (p *pictures) save(picture []byte) (path string, err error) {
	if p.folder == "" {
		if p.folder, err = os.MkdirTemp("", "sluice-pictures-"); err != nil {
			return "", err
		}
	}
	p.saved++
	path = filepath.Join(p.folder, fmt.Sprintf("%d.png", p.saved))
	return path, os.WriteFile(path, picture, 0o666)
}
