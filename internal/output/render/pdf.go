package render

import (
	"bytes"
	"time"

	"codeberg.org/go-pdf/fpdf"

	"github.com/sluice/sluice/internal/output/mime"
)

// withPDF adds the PNG as a PDF, if there is also an SVG. nbconvert would otherwise stop a LaTeX export to have
// Inkscape convert the SVG, although it has the PNG.
func withPDF(b mime.Bundle) mime.Bundle {
	if b.Data[mime.SVG] == nil || b.Data[mime.PNG] == nil || b.Data[mime.PDF] != nil {
		return b
	}
	document, format := fpdf.New("P", "pt", "A4", ""), fpdf.ImageOptions{ImageType: "png"}
	// With no date, a notebook's outputs are the same on each run.
	document.SetCreationDate(time.Unix(0, 0).UTC())
	document.SetModificationDate(time.Unix(0, 0).UTC())
	picture := document.RegisterImageOptionsReader("picture", format, bytes.NewReader(b.Data[mime.PNG]))
	if document.Err() {
		return b
	}
	size := fpdf.SizeType{Wd: picture.Width(), Ht: picture.Height()}
	if b.Width > 0 {
		size = fpdf.SizeType{Wd: float64(b.Width) * pixel.Points(), Ht: float64(b.Height) * pixel.Points()}
	}
	document.AddPageFormat("P", size)
	document.ImageOptions("picture", 0, 0, size.Wd, size.Ht, false, format, 0, "")
	var out bytes.Buffer
	if document.Output(&out) == nil {
		b.Data[mime.PDF] = out.Bytes()
	}
	return b
}
