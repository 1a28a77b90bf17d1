package notebook

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	stdmime "mime"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	gfm "github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/wire"
)

//go:embed report.html
var reportTemplate string

// block is one piece of a report: text, code, markup or a picture.
type block struct {
	Class  string
	Text   string
	Code   []span
	Count  int
	Markup template.HTML
	Image  template.URL
	Width  int
}

var (
	terminalCode = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	overwritten  = regexp.MustCompile(`[^\n]*\r([^\r\n])`)
)

// plain leaves out terminal codes, and the lines that a carriage return let later ones replace.
func plain(text string) string {
	return overwritten.ReplaceAllString(terminalCode.ReplaceAllString(text, ""), "$1")
}

// encodeHTML writes a page that needs no other file.
func encodeHTML(nb *Notebook) ([]byte, error) {
	var blocks []block
	for _, c := range nb.Cells {
		switch c.Kind {
		case Markdown:
			blocks = append(blocks, block{Class: "prose", Markup: renderMarkdown(c.Source, nb.Dir, c.Attachments)})
		case Code:
			if strings.TrimSpace(c.Source) != "" {
				blocks = append(blocks, block{Class: Code, Code: highlight(c.Source), Count: c.Count})
			}
		default:
			blocks = append(blocks, block{Class: c.Kind, Text: c.Source})
		}
		for _, o := range c.Outputs {
			blocks = append(blocks, outputBlock(o, nb.Dir))
		}
	}
	var page bytes.Buffer
	err := template.Must(template.New("").Parse(reportTemplate)).Execute(&page, struct {
		Title  string
		Blocks []block
	}{nb.Title, blocks})
	return bytes.ToValidUTF8(page.Bytes(), []byte("\ufffd")), err
}

func outputBlock(content wire.Content, dir string) block {
	switch o := content.(type) {
	case wire.Stream:
		return block{Class: "output " + o.Name, Text: plain(o.Text)}
	case wire.Error:
		return block{Class: "output error", Text: plain(strings.Join(o.Traceback, "\n"))}
	case wire.ExecuteResult:
		return displayBlock(o.Display, dir)
	case wire.Display:
		return displayBlock(o, dir)
	}
	panic(fmt.Sprintf("notebook: %T is not an output", content))
}

var rasters = []string{mime.PNG, "image/jpeg", "image/gif", "image/webp"}

// displayBlock picks the richest form. HTML that a cell has just produced is trusted, as it is in Jupyter.
func displayBlock(d wire.Display, dir string) block {
	b := block{Class: "output", Text: plain(d.Data[mime.Text])}
	raster := slices.IndexFunc(rasters, func(kind string) bool { return d.Data[kind] != "" })
	switch {
	case d.Data[mime.HTML] != "":
		b.Markup = template.HTML(d.Data[mime.HTML])
	case d.Data[mime.Markdown] != "":
		b.Markup = renderMarkdown(d.Data[mime.Markdown], dir, nil)
	case raster >= 0 && !mime.StandsAlone(d.Data[mime.SVG]):
		kind := rasters[raster]
		b.Image, b.Width = template.URL("data:"+kind+";base64,"+d.Data[kind]), d.Metadata[kind].Width
	case d.Data[mime.SVG] != "":
		b.Image, b.Width = template.URL("data:"+inline(mime.SVG, []byte(d.Data[mime.SVG]))), d.Metadata[mime.PNG].Width
	}
	return b
}

// renderMarkdown keeps harmless HTML, as Jupyter does, and embeds the pictures that are attached or on disk.
func renderMarkdown(source, dir string, attachments map[string]object) template.HTML {
	var rendered bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(gfm.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	_ = converter.Convert([]byte(source), &rendered) // It fails only if the writer does.
	policy := bluemonday.UGCPolicy()
	policy.AllowDataURIImages()
	policy.AllowURLSchemes("attachment")
	policy.RewriteSrc(func(u *url.URL) {
		if data := picture(u, dir, attachments); data != "" {
			*u = url.URL{Scheme: "data", Opaque: data}
		}
	})
	return template.HTML(policy.SanitizeBytes(rendered.Bytes()))
}

// picture returns what follows "data:" for a local picture, or "" for any other address.
func picture(u *url.URL, dir string, attachments map[string]object) string {
	if u.Scheme == "attachment" {
		name, _ := url.PathUnescape(u.Opaque)
		for _, kind := range slices.Sorted(maps.Keys(attachments[name])) {
			if data, ok := attachments[name][kind].(string); ok && strings.HasPrefix(kind, "image/") {
				return kind + ";base64," + data
			}
		}
	}
	kind := stdmime.TypeByExtension(filepath.Ext(u.Path))
	if u.Scheme != "" || u.Host != "" || !strings.HasPrefix(kind, "image/") {
		return ""
	}
	data, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(u.Path)))
	if err != nil {
		return ""
	}
	return inline(kind, data)
}

func inline(kind string, data []byte) string {
	return kind + ";base64," + base64.StdEncoding.EncodeToString(data)
}
