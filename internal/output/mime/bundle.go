// Package mime holds the form in which a displayed value travels from the session to a front end.
package mime

import (
	"crypto/rand"
	"strings"
)

// The media types that Sluice produces.
const (
	Text     = "text/plain"
	HTML     = "text/html"
	Markdown = "text/markdown"
	PNG      = "image/png"
	SVG      = "image/svg+xml"
	PDF      = "application/pdf"
)

// Bundle is one value in every form that it can take.
type Bundle struct {
	// Data maps a media type to its raw content. Text is always present.
	Data map[string][]byte
	// Width and Height are the size at which to show an image, in CSS pixels, or zero for its own size.
	Width, Height int
	// Fit, if it is set, lays the text form out again for a terminal of some width.
	Fit func(width int) string `json:"-"`
	// ID names a display that can change. It is unique across processes.
	ID string
	// Update replaces what was shown under ID, and adds nothing.
	Update bool
	// Progress is set on each state of a progress display.
	Progress *Progress
}

// Text returns the text form for a terminal of some width, or of any if that is 0.
func (b Bundle) Text(width int) string {
	if b.Fit == nil || width <= 0 {
		return string(b.Data[Text])
	}
	return b.Fit(width)
}

// StandsAlone reports whether an SVG can be the source of an img element. A page should then prefer it to a PNG, since
// the browser has fonts for every script that its user reads.
func StandsAlone(svg string) bool { return strings.Contains(svg, "http://www.w3.org/2000/svg") }

// NewID returns a name for a display that can change.
func NewID() string { return rand.Text() }

// Plain returns a bundle that has only a text form.
func Plain(text string) Bundle {
	return Bundle{Data: map[string][]byte{Text: []byte(text)}}
}
