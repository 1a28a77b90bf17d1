// Package mime holds the form in which a displayed value travels from the session to a front end.
package mime

import "crypto/rand"

// The media types that Sluice produces.
const (
	Text     = "text/plain"
	HTML     = "text/html"
	Markdown = "text/markdown"
	PNG      = "image/png"
	SVG      = "image/svg+xml"
)

// Bundle is one value in every form that it can take.
type Bundle struct {
	// Data maps a media type to its raw content. Text is always present.
	Data map[string][]byte
	// Width and Height are the size at which to show an image, in CSS pixels, or zero for its own size.
	Width, Height int
	// ID names a display that can change. It is unique across processes.
	ID string
	// Update replaces what was shown under ID, and adds nothing.
	Update bool
	// Progress is set on each state of a progress display.
	Progress *Progress
}

// NewID returns a name for a display that can change.
func NewID() string { return rand.Text() }

// Plain returns a bundle that has only a text form.
func Plain(text string) Bundle {
	return Bundle{Data: map[string][]byte{Text: []byte(text)}}
}
